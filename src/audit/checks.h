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

struct load_map;
struct loaded_object;
/* The part of check_host that looks up what one object needs, in a map where everything was found. */
bool check_symbols(const struct audit_check *check, const struct load_map *map, const struct loaded_object *user,
                   struct error *err);
/* Whether the Erlang VM that loads this library defines the symbol. */
bool symbol_comes_from_erlang(const struct packed_library *library, const char *symbol);
