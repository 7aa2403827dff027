/* The checks behind audit.h. */
#pragma once

#include "audit/audit.h"

/* One audit, and the library at hand, which is whole and no link. */
struct audit_check {
    const struct audit_policy *policy;
    const struct contents *contents;
    const struct packed_library *library;
    struct findings *findings;
};

/* False when the library is for another platform, so that nothing else about it matters. */
bool check_platform(const struct audit_check *check);
/* What stops any library from loading. */
void check_loadable(const struct audit_check *check);
/* What is expected of a library that the recipe builds under the path `name`. */
void check_expectations(const struct audit_check *check, const char *name);
/* Symbols that a library needs, and that nothing it loads can be expected to define. */
void check_undefined(const struct audit_check *check);
void check_ceilings(const struct audit_check *check);
bool check_host(const struct audit_check *check, struct error *err);
