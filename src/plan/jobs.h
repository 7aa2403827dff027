/* How much of the machine a build may use. `engine` is NULL for a build on the host. */
#pragma once

#include "engine/engine.h"
#include "plan/plan.h"

/* The memory that the build will see: the engine's machine or VM, within --memory. */
uint64_t jobs_memory(const struct plan *plan, const struct engine *engine);

/* The user's choice, or else as many jobs as the processors and the recipe's figure for one job allow. */
int jobs_choose(const struct plan *plan, const struct engine *engine);
