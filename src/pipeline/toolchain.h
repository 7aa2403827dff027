/*
 * The key that keeps caches apart.
 *
 * Bazel does not notice a changed compiler, system header or system library, so
 * entries are filed under a digest of the tools' versions and of those files.
 * An image's id will not do: it differs on every CI run.
 */
#pragma once

#include "pipeline/runner.h"

/* Sets the runner's .toolchain, and makes its folders. An image is asked once, and its answer kept. */
bool toolchain_bind(struct runner *runner, struct error *err);
