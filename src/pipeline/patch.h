/* Applying a patch with git, however an editor or a shell saved it. */
#pragma once

#include "plan/plan.h"

/*
 * Applies a patch, given as a resource, at the top of `folder`: wholly or not at all.
 * A refusal has STATUS_BUILD, and says whether the patch or the source is the cause.
 */
bool patch_apply(const struct plan *plan, const char *patch, const char *folder, struct error *err);
