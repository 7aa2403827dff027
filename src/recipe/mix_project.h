/* The recipe for the Mix project around the current folder, by the version of the package "xla" that it has locked. */
#pragma once

#include "recipe/recipe.h"

/*
 * Gives what to pass to recipe_load in place of `choice`, which may be NULL too. A recipe
 * that `choice` or xlabuild.json names needs no project, and
 * is refused if it builds EXLA's archive at another version. Errors have STATUS_USAGE.
 */
bool mix_project_choose(const char *choice, char **chosen, struct error *err);
