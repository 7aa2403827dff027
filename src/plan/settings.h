/* The first half of planning: the recipe's settings with the user's choices folded in. */
#pragma once

#include "plan/plan.h"

/* Needs the plan's recipe, options and platforms, and fills in its .stated and .run_env. */
bool settings_resolve(struct plan *plan, const struct host_facts *host, struct error *err);

/* The recipe's variables with the built-in ones. The caller releases it. */
NEVER_NULL json_t *settings_variables(const struct plan *plan);
