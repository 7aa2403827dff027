/* Writing a recipe out whole, with the built-in files that it names, for editing. */
#pragma once

#include "recipe/recipe.h"

/*
 * Writes RECIPE_LOCAL_FILE and its files into `folder`, and appends their paths
 * to `written`. If one of them exists with other contents, nothing is written and
 * the error has STATUS_USAGE.
 */
bool recipe_export(const struct recipe *recipe, const char *folder, struct strlist *written, struct error *err);
