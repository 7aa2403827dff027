/* What an archive must satisfy. recipe/audit_policy.h fills this in from a recipe. */
#pragma once

#include "base/json.h"
#include "host/platform.h"

/* Start from {0}, which asks only that the libraries be whole and have no executable stack. */
struct audit_policy {
    char *recipe; /* its name; NULL when no recipe knows the archive */
    char *version;
    char *target;
    char *top;                /* the archive's only top folder, or NULL for any */
    struct platform platform; /* .arch is NULL for any */
    struct strlist built;     /* the libraries that the recipe builds, as paths in the archive */
    struct strlist bundled;   /* the other files that it adds */
    json_t *rules;            /* the recipe's "audit" object */
    char *gfx;                /* the targets expected unless build-info.json names others, or NULL */
    bool soft_ceilings;       /* a version above its ceiling is only a warning */
    bool host;                /* also check that the libraries would load on this machine */
};

void audit_policy_clear(struct audit_policy *policy);
#define auto_audit_policy CLEANUP(audit_policy_clear)

/* Appends the strings of a rule that holds named groups of them. */
void audit_policy_list(const struct audit_policy *policy, const char *rule, struct strlist *list);
