/* How to get a library or a program on this machine's distribution, by the table in packages.json. */
#pragma once

#include "base/strlist.h"

/*
 * The next step for someone who lacks all of `names`: sonames, or the table's other words, such as "c++".
 * `cuda_version` completes the names of NVIDIA's packages, and may be NULL.
 */
NEVER_NULL char *packages_advice(const struct strlist *names, const char *cuda_version);
NEVER_NULL char *packages_advice_for(const char *name, const char *cuda_version);

/* A folder that the loader does not search, where a vendor's packages have put this library; or NULL. */
char *packages_find_off_path(const char *library);
