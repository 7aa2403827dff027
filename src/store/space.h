/* Whether the disks of a build have room. `engine` is NULL for a build on the host. */
#pragma once

#include "engine/engine.h"
#include "store/slot.h"

/* Fails with STATUS_HOST when the disk of `path` has less than --min-free left. */
bool space_check(const char *path, uint64_t min_free, struct error *err);

/* Whether a line of a program's output says that a disk is full. The log may have had no room for it. */
bool space_line_reports_full_disk(const char *line);

/* After something failed: fails with STATUS_HOST, naming the disks, if one is full now or was `reported` to be. */
bool space_check_after_failure(const struct slot *slot, const struct engine *engine, bool reported, struct error *err);
