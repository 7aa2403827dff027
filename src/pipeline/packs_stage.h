/* The stage "packs": importing --cache-from and the shared cache. A pack that cannot be had only makes the build
 * slower. */
#pragma once

#include "pipeline/build.h"

bool packs_stage_wanted(const struct plan *plan);
bool packs_stage_run(struct build *build, struct error *err);
