/* The first half of planning: the recipe's settings with the user's choices folded in. */
#pragma once

#include "plan/plan.h"

/* Needs the plan's recipe, options and variant, and fills in its .settings and .run_env. */
bool settings_resolve(struct plan *plan, struct error *err);

/* The recipe's variables with the built-in ones. The caller releases it. */
NEVER_NULL json_t *settings_variables(const struct plan *plan);
