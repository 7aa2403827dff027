/* Keeping credentials out of what is shown or logged. */
#pragma once

#include "base/memory.h"

/* From now on secrets_hide masks this value. NULL and very short values are ignored. */
void secrets_add(const char *value);

/* In "NAME=VALUE" or "--flag=NAME=VALUE", the VALUE if what precedes it says that it is secret; else NULL. */
const char *secrets_in_setting(const char *word);

/* `text` with each known secret, and the "user:password" of each URL, as "***". */
NEVER_NULL char *secrets_hide(const char *text);
