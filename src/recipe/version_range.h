/* A toolkit's version as the user types it, and a recipe's range for it. Errors have STATUS_USAGE. */
#pragma once

#include "base/json.h"

/* Reads "6.4" or "6.4.1", and gives it three parts. `name` is the product's, for the message. */
bool version_read(const char *name, const char *typed, char **version, struct error *err);

/* "6.4" of "6.4.1". */
NEVER_NULL char *version_series(const char *version);

/* Whether the version is at least the range's "oldest" and below its "before". Either may be absent. */
bool version_in_range(const char *version, const json_t *range);

/* "12.8 or later", "before 13", or both. */
NEVER_NULL char *version_range_text(const json_t *range);

/* Refuses a version outside the range, and warns of a series after the range's "newest". */
bool version_check(const char *name, const char *version, const json_t *range, struct error *err);
