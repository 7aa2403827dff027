/*
 * The writable copy of the source that Bazel runs in.
 *
 * It is made afresh for every build, so nothing of an earlier or interrupted
 * one survives. A folder given as the source is only read.
 */
#pragma once

#include "recipe/plan.h"

NEVER_NULL char *workspace_path(const struct plan *plan);

/* Empties the work folder, and leaves in it a home folder and the files for --ca-cert. */
bool workspace_reset(const struct plan *plan, struct error *err);

/* Writes the source as it comes. `commit` is NULL for a folder. */
bool workspace_add_source(const struct plan *plan, const char *commit, struct error *err);

/* Applies a JSON array of patches to `folder`, in order. */
bool workspace_patch(const struct plan *plan, const json_t *patches, const char *folder, struct error *err);

/* Copies in the recipe's files. */
bool workspace_add_files(const struct plan *plan, struct error *err);
