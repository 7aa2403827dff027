#include "audit/export_set.h"

#include "audit/symbol_name.h"

enum { MOST_NAMES = 1 << 22, MOST_SCOPES = 1 << 14 };

/* FNV-1a. */
static uint64_t hash_of(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3;
    return hash;
}

void export_set_add(struct export_set *set, const char *name, bool weak)
{
    if (set->count == MOST_NAMES)
        return;
    set->hashes = xgrow(set->hashes, &set->capacity, set->count + 1, sizeof *set->hashes);
    set->hashes[set->count++] = hash_of(name);

    auto_free char *scope = weak ? NULL : symbol_scope(name);
    set->scopes = set->scopes ? set->scopes : json_object();
    if (scope && json_object_size(set->scopes) < MOST_SCOPES)
        json_object_set_new_nocheck(set->scopes, scope, json_null());
}

static int by_value(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) - (*(const uint64_t *)left < *(const uint64_t *)right);
}

void export_set_seal(struct export_set *set)
{
    if (set->count)
        qsort(set->hashes, set->count, sizeof *set->hashes, by_value);
}

bool export_set_may_have(const struct export_set *set, const char *name)
{
    uint64_t hash = hash_of(name);
    return set->count == MOST_NAMES || (set->count && bsearch(&hash, set->hashes, set->count, sizeof hash, by_value));
}

bool export_set_has_scope(const struct export_set *set, const char *scope)
{
    return json_object_get(set->scopes, scope) != NULL;
}

void export_set_clear(struct export_set *set)
{
    free(set->hashes);
    json_decref(set->scopes);
    *set = (struct export_set){0};
}
