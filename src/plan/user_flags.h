/* The Bazel flags that a user adds: BUILD_FLAGS, then those after "--". */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/*
 * Appends them, and registers the credentials in them as secrets. A recipe's
 * --repo_env would beat a user's --action_env of the same name, so where
 * `recipe_flags` has one, the user's value is passed both ways.
 */
bool user_flags_collect(const char *variable, const struct strlist *given, const struct strlist *recipe_flags,
                        struct strlist *flags, struct error *err);

/* Appends those that can change what is built: not the remote, event, resource and display flags. */
void user_flags_significant(const struct strlist *flags, struct strlist *significant);

/* Whether it holds an absolute path. */
bool user_flag_names_a_file(const char *flag);

#define FLAG_NOT_RECORDED "(not recorded)"

/* A flag as an archive may record it, without a value that looks like a path or a secret. */
NEVER_NULL char *user_flag_for_record(const char *flag);
