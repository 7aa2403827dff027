/*
 * The build-info.json of a recipe's own build: one with no option, no variable,
 * and nothing taken from the machine, as the release workflow runs it.
 *
 * plan_make will not do, because it plans for this machine and this environment.
 */
#pragma once

#include "plan/plan.h"

/* Gives the plan's revision as a full commit. */
typedef bool revision_resolver(const struct plan *plan, char **commit, struct error *err);

struct official_build {
    const struct recipe *recipe;
    const char *output_dir; /* --output-dir, or NULL; it is no part of a source folder */
    revision_resolver *resolve;
};

/* A variable that `recorded` only spells in another way is taken from there. The caller releases *description. */
bool official_build_describe(const struct official_build *build, const struct variant *variant, const json_t *recorded,
                             json_t **description, struct error *err);
