/*
 * One commit of a git repository, through a bare repository in the cache.
 *
 * A commit counts as fetched only once a ref names it, which git does last.
 * Failures to reach the repository have STATUS_NETWORK.
 */
#pragma once

#include "plan/plan.h"

/* The plan's revision as a full commit. A tag or branch costs a question to the repository. */
bool git_source_resolve(const struct plan *plan, char **commit, struct error *err);

/*
 * Fetches the commit unless the cache has it, and writes its files into the empty folder `to`. So it does
 * for each submodule. One that cannot be fetched stays empty, with a warning, and is appended to `missing`.
 */
bool git_source_checkout(const struct plan *plan, const char *commit, const char *to, struct strlist *missing,
                         struct error *err);
