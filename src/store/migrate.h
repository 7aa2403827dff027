/*
 * Taking over caches that are filed under a digest of the tools' versions alone.
 *
 * Images that differ in a header share such a folder, and its entries do not say
 * whose they are. So it is taken over only when its records show that no other
 * image, and no build on the host, has used it. Otherwise it is left for pruning.
 */
#pragma once

#include "pipeline/runner.h"

/* Renames that folder to the runner's key, if there is none of that key yet. `versions` is what the image said. */
bool toolchain_migrate(const struct runner *runner, const char *versions, struct error *err);

/* Sets the runner's .silo. Bazel files actions under it, so those that were taken over still need their former key. */
void toolchain_choose_silo(struct runner *runner);
