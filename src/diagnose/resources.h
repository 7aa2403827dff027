/* How much of the machine a build may use. `engine` is NULL for a build on the host. */
#pragma once

#include "engine/engine.h"
#include "recipe/plan.h"

/* The memory that the build will see: the engine's machine or VM, within --memory. */
uint64_t resources_memory(const struct plan *plan, const struct engine *engine);

/* The user's choice, or else as many jobs as the processors and the recipe's figure for one job allow. */
int resources_jobs(const struct plan *plan, const struct engine *engine);

/* Fails with STATUS_HOST when the disk of `path` has less than --min-free left. */
bool resources_check_disk(const struct plan *plan, const char *path, struct error *err);
