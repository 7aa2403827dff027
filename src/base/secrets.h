/* Keeping credentials out of what is shown or logged. */
#pragma once

#include "base/memory.h"

/* From now on secrets_hide masks this value. NULL and very short values are ignored. */
void secrets_add(const char *value);

/* `text` with each known secret, and the "user:password" of each URL, as "***". */
NEVER_NULL char *secrets_hide(const char *text);
