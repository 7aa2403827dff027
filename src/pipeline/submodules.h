/* What a source's .gitmodules says. */
#pragma once

#include "plan/plan.h"

/*
 * Sets *url to the address of the submodule at `path` in `folder`, which came from `parent_url`.
 * It stays NULL for one that is marked "update = none", which git leaves empty too.
 */
bool submodules_address(const struct plan *plan, const char *folder, const char *parent_url, const char *path,
                        char **url, struct error *err);

/* Warns of each submodule that has no files in the workspace `folder`. */
void submodules_warn_of_empty(const struct plan *plan, const char *folder);
