/* Words as a POSIX shell writes them. Nothing here runs a shell or expands anything. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/* `word`, quoted if need be so that a shell reads it back as it is. */
NEVER_NULL char *shell_quote(const char *word);
/* A command line that can be pasted. */
NEVER_NULL char *shell_join(const struct strlist *words);

/* Splits a variable such as BUILD_FLAGS at white space, obeying quotes and backslashes. */
bool shell_split(const char *text, struct strlist *words, struct error *err);
