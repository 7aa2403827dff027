/* Auditing an archive by the rules that a recipe gives its name. */
#pragma once

#include "audit/policy.h"
#include "recipe/recipe.h"

/*
 * Fills in the policy for an archive's file name. If `recipe` has no archive of
 * that name, this returns false, and the policy holds only the platform that the
 * name seems to state.
 */
bool audit_policy_for(const struct recipe *recipe, const char *name, struct audit_policy *policy);

/* Start from {0}. */
struct audit_gate {
    const char *name;   /* to judge it by; NULL means the path's last component */
    bool soft_ceilings; /* glibc and libstdc++ versions above the recipe's only warn */
};

/* Audits an archive and logs each finding. Fails with STATUS_CHECK if any is an error. `gate` may be NULL. */
bool audit_with_recipe(const struct recipe *recipe, const char *path, const struct audit_gate *gate, struct error *err);
