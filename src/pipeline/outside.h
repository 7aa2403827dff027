/*
 * Inputs that lie outside the fingerprint, so that only Bazel can tell whether they changed.
 *
 * They are known by a path that leaves the workspace: in a flag, in a link, or in a WORKSPACE,
 * MODULE.bazel or bazelrc file at the top. In a container there are none unless
 * XLA_DOCKER_FLAGS mounts something, because such a path leads into the image.
 *
 * Each function gives the first that it finds, as words for a message, or NULL.
 */
#pragma once

#include "plan/inputs.h"

/* In the flags and in a source folder. */
char *outside_in_inputs(const struct plan *plan, const struct inputs *inputs);

/* In the prepared workspace, which also shows what a commit, the patches and the recipe's files bring. */
char *outside_in_workspace(const struct plan *plan);
