/*
 * Passing a name from one asset to another.
 *
 * GitHub cannot do that in one step. So the holder is renamed aside, not deleted,
 * and gets the name back at once if the other does not take it. No pause and no
 * signal but SIGKILL comes between those requests.
 */
#pragma once

#include "github/asset.h"

/*
 * One attempt, on `call`. `holder` has the name, or is aside already, or has an id of 0.
 * After a failure, *vacant says whether it may have been left aside with nothing in its place.
 */
bool swap_in(struct github *github, struct github_call *call, const char *name, const struct asset *holder,
             const struct asset *spare, bool *vacant, struct error *err);

/* Gives `name` back to an asset that an unfinished swap left aside. */
bool swap_back(struct github *github, const struct asset *aside, const char *name, struct error *err);
