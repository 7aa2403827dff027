/* Changing the pins in a recipe's own file. */
#pragma once

#include "base/error.h"

/*
 * Sets source.revision, and bazel.version unless it is NULL. Where the file
 * already states them, nothing else in it changes. Otherwise it is laid out afresh.
 */
bool recipe_repin(const char *path, const char *revision, const char *bazel_version, struct error *err);
