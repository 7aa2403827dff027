/*
 * A release of some of a recipe's archives, or of one for other cards.
 *
 * The choice becomes a small recipe that extends the first. Building, --strict, the
 * status and the checksums then all read that recipe, and agree on what is meant.
 */
#pragma once

#include "recipe/variant.h"

/* A NULL member was not given. */
struct selection {
    const char *targets; /* between commas or spaces */
    const char *gfx;
    const char *rocm_version;
};

/*
 * Changes `recipe` so that it releases what is selected, and gives that change as a recipe, which the caller releases.
 *
 * A plain target means each platform on which the recipe releases it, or else x86_64 Linux. Without targets, a GPU
 * setting selects every ROCm target. Each archive is planned, so that what cannot be built is refused now.
 * `run_env` gains what the cards need at run time, and may be NULL.
 */
bool selection_apply(struct recipe *recipe, const struct selection *selection, json_t **change, struct strlist *run_env,
                     struct error *err);
