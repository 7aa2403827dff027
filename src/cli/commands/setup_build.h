/* The build that `setup` starts when no archive fits: `docker`, or `build` where no engine answers. */
#pragma once

#include "doctor/runtime.h"
#include "store/layout.h"

/* "about 4 hours with 4 jobs", by the recipe's figure. */
NEVER_NULL char *setup_build_estimate(const json_t *settings, int jobs);

/*
 * Builds for this machine's cards, with the options that the environment gives those commands. It first says how
 * long that takes. If this machine could not run the result, it builds nothing, and leaves the problems in `checks`.
 */
bool setup_build(const struct recipe *recipe, const struct variant *variant, const struct store *store,
                 struct runtime_host *host, struct checks *checks, struct subject *built, struct error *err);
