/*
 * Which of a recipe's labels do not resolve in a source: those that it builds for
 * any target, and those that its own BUILD files name in any branch of a select.
 */
#pragma once

#include "pipeline/build.h"

/*
 * Asks Bazel, after build_prepare. Appends to the array `lost` an object for each,
 * with "label", Bazel's "reason" and the "candidates" that have the same name.
 * Fails with STATUS_BUILD if Bazel cannot load the recipe's own packages.
 */
bool lost_labels_find(struct build *build, json_t *lost, struct error *err);
