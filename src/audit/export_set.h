/* The names that a library exports, in eight bytes each, so that it need not stay at hand. */
#pragma once

#include "base/json.h"

#include <stdint.h>

/* Start from {0}. Add every name, seal, then ask. */
struct export_set {
    uint64_t *hashes;
    size_t count;
    size_t capacity;
    json_t *scopes; /* an object, used as a set */
};

void export_set_add(struct export_set *set, const char *name, bool weak);
void export_set_seal(struct export_set *set);

/* A set that met its limit of some millions may have any name. */
bool export_set_may_have(const struct export_set *set, const char *name);
/* Whether a name that is not weak has this symbol_scope. */
bool export_set_has_scope(const struct export_set *set, const char *scope);

void export_set_clear(struct export_set *set);
