/*
 * The build-info.json of a recipe's own build: one with no option, no variable,
 * and nothing taken from the machine, as the release workflow runs it.
 */
#pragma once

#include "plan/plan.h"

/* Gives the plan's revision as a full commit. */
typedef bool revision_resolver(const struct plan *plan, char **commit, struct error *err);

struct official_build {
    const struct recipe *recipe;
    struct store store; /* no part of a source folder */
    revision_resolver *resolve;
};

/* Whether that build uses no container. */
bool official_build_is_on_host(const struct recipe *recipe, const struct variant *variant);

/* A variable that `recorded` only spells in another way is taken from there. The caller releases *description. */
bool official_build_describe(const struct official_build *build, const struct variant *variant, const json_t *recorded,
                             json_t **description, struct error *err);
