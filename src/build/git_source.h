/*
 * One commit of a git repository, through a bare repository in the cache.
 *
 * A commit counts as fetched only once a ref names it, which git does last.
 * Failures to reach the repository have STATUS_NETWORK.
 */
#pragma once

#include "recipe/plan.h"

/* The plan's revision as a full commit. A tag or branch costs a question to the repository. */
bool git_source_resolve(const struct plan *plan, char **commit, struct error *err);

/* Fetches the commit unless the cache has it, and writes its files into the empty folder `to`. */
bool git_source_checkout(const struct plan *plan, const char *commit, const char *to, struct error *err);

/* Applies a patch, given as a resource, at the top of `folder`: wholly or not at all. Fails with STATUS_BUILD. */
bool git_apply(const struct plan *plan, const char *patch, const char *folder, struct error *err);
