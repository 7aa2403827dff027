/* How an archive departs from what its recipe releases, going by its build-info.json. */
#pragma once

#include "release/official_build.h"

/*
 * Appends a phrase for each departure, and for whatever stands in the way of telling.
 * An archive that has the recipe's pinned checksum has none. Fails only if it cannot be read.
 */
bool departures_find(const struct official_build *build, const struct variant *variant, const char *path,
                     struct strlist *departures, struct error *err);
