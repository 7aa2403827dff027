/* How much of the machine a build may use. `engine` is NULL for a build on the host. */
#pragma once

#include "engine/engine.h"
#include "plan/plan.h"

/* The memory that the build will see: the engine's machine or VM, within --memory. */
uint64_t resources_memory(const struct plan *plan, const struct engine *engine);

/* The user's choice, or else as many jobs as the processors and the recipe's figure for one job allow. */
int resources_jobs(const struct plan *plan, const struct engine *engine);

/* Fails with STATUS_HOST when the disk of `path` has less than --min-free left. */
bool resources_check_disk(const struct plan *plan, const char *path, struct error *err);

/* Whether a line of a program's output says that a disk is full. The log may have had no room for it. */
bool resources_line_reports_full_disk(const char *line);

/* After something failed: fails with STATUS_HOST, naming the disks, if one is full now or was `reported` to be. */
bool resources_check_after_failure(const struct plan *plan, const struct engine *engine, bool reported,
                                   struct error *err);
