/* A recipe's released archives as the jobs of GitHub Actions. */
#pragma once

#include "recipe/recipe.h"

enum { MATRIX_NO_SHARDS = -1, MATRIX_CHOOSE_SHARDS = 0 };

/*
 * Gives {"include": [...]}, which the caller releases. Each job has "target", "runner", "command" and "xcode".
 * With shards there is a job for each share of each archive, which also has "shard" and "shards".
 */
bool matrix_make(const struct recipe *recipe, int shards, json_t **matrix, struct error *err);
