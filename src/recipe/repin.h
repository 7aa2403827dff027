/* Changing the pins in a recipe's own file. */
#pragma once

#include "base/error.h"

/*
 * Sets source.revision, and bazel.version unless it is NULL. Where the file
 * already states them, its layout stays. Otherwise it is laid out afresh. It is
 * written as UTF-8, with the line ends that it had.
 */
bool recipe_repin(const char *path, const char *revision, const char *bazel_version, struct error *err);
