/* Which symbols no dependency on this machine defines, and which dependency should have. */
#include "audit/checks.h"
#include "audit/loader.h"
#include "audit/packages.h"
#include "audit/symbol_name.h"
#include "base/text.h"

#include <string.h>

enum { MOST_REQUIRED_SYMBOLS = 100000 };

struct search {
    const struct packed_library *library;
    json_t *unresolved; /* by symbol: the dependency that its version names, or null */
    json_t *families;   /* by the family of an unresolved symbol: how many of it each object exports */
    const char *object; /* the one being read */
};

/* What a library's symbols share: a C++ namespace, or the "nccl" of ncclMemFree. NULL for the standard library's. */
static char *family_of(const char *symbol)
{
    if (text_starts(symbol, "_Z"))
        return symbol_scope(symbol);
    size_t lead = strspn(symbol, "_");
    size_t length = strspn(symbol + lead, "abcdefghijklmnopqrstuvwxyz");
    return length >= 2 ? xstrndup(symbol, lead + length) : NULL;
}

static void note_required(void *context, const char *name, enum symbol_role role)
{
    struct search *search = context;
    if (role == SYMBOL_REQUIRED && json_object_size(search->unresolved) < MOST_REQUIRED_SYMBOLS &&
        !symbol_comes_from_erlang(search->library, name))
        json_object_set_new_nocheck(search->unresolved, name, json_null());
}

static void note_tie(void *context, const char *name, const char *dependency)
{
    struct search *search = context;
    if (json_object_get(search->unresolved, name))
        json_object_set_new_nocheck(search->unresolved, name, json_string_nocheck(dependency));
}

static void note_exported(void *context, const char *name, enum symbol_role role)
{
    struct search *search = context;
    if (role != SYMBOL_REQUIRED)
        json_object_del(search->unresolved, name);
}

static void count_family(void *context, const char *name, enum symbol_role role)
{
    struct search *search = context;
    auto_free char *family = role == SYMBOL_EXPORTED ? family_of(name) : NULL;
    json_t *counts = family ? json_object_get(search->families, family) : NULL;
    if (counts)
        json_object_set_new_nocheck(counts, search->object,
                                    json_integer(json_integer_value(json_object_get(counts, search->object)) + 1));
}

static bool read_object(const struct loaded_object *object, const struct library_query *query, struct error *err)
{
    auto_library_facts struct library_facts facts = {0};
    return object->packed ? library_read_fd(object->packed->fd, query, &facts, err)
                          : library_read_file(object->path, query, &facts, err);
}

static bool count_families(const struct load_map *map, struct search *search, struct error *err)
{
    json_each (symbol, tie, search->unresolved) {
        auto_free char *family = json_is_null(tie) ? family_of(symbol) : NULL;
        if (family)
            json_object_set_new_nocheck(search->families, family, json_object());
    }
    for (size_t i = 1; json_object_size(search->families) && i < map->count; i++) {
        search->object = map->objects[i].needed;
        if (!read_object(&map->objects[i], &(struct library_query){.visit = count_family, .context = search}, err))
            return false;
    }
    return true;
}

/* The dependency that a symbol's version names, or else the one with the most of its family, or else of its name. */
static const struct loaded_object *likely_owner(const struct load_map *map, const struct search *search,
                                                const char *symbol)
{
    const char *owner = json_string_value(json_object_get(search->unresolved, symbol));
    auto_free char *family = owner ? NULL : family_of(symbol);
    json_int_t most = 0;
    json_each (object, count, family ? json_object_get(search->families, family) : NULL) {
        if (json_integer_value(count) > most) {
            most = json_integer_value(count);
            owner = object;
        }
    }
    auto_free char *namesake = family ? xformat("lib%s", family) : NULL;
    for (size_t i = 1; !owner && namesake && i < map->count; i++)
        if (text_starts(map->objects[i].needed, namesake))
            return &map->objects[i];
    return owner ? load_map_find(map, owner) : NULL;
}

static void report(const struct audit_check *check, const struct loaded_object *owner, const struct strlist *symbols)
{
    auto_free char *names = symbols_name_some(symbols, symbols->count);
    if (!owner) {
        findings_add(check->findings, FINDING_ERROR, "host-symbol", check->library->name,
                     "needs %s, which none of its dependencies here defines", names);
        findings_fix(check->findings, "link it again, with the library that defines them");
        return;
    }
    findings_add(check->findings, FINDING_ERROR, "host-symbol", check->library->name,
                 "needs %s, which %s should define, but %s does not", names, owner->needed, owner->path);
    if (owner->packed || owner->by_own_path) {
        findings_fix(check->findings, "it was compiled against another %s: compile it again against this one%s",
                     owner->needed,
                     check->library->is_nif ? ", as with 'EXLA_FORCE_REBUILD=true mix deps.compile exla'" : "");
        return;
    }
    auto_free char *advice =
        packages_advice_for(owner->needed, json_text(check->contents->build_info, "variables.cuda_version"));
    findings_fix(check->findings, "get a newer %s: %s", owner->needed, advice);
}

bool check_symbols(const struct audit_check *check, const struct load_map *map, const struct loaded_object *user,
                   struct error *err)
{
    json_auto_t *unresolved = json_object();
    json_auto_t *families = json_object();
    struct search search = {check->library, unresolved, families};
    if (!read_object(user, &(struct library_query){.visit = note_required, .tie = note_tie, .context = &search}, err))
        return false;
    for (size_t i = 0; json_object_size(unresolved) && i < map->count; i++)
        if (&map->objects[i] != user &&
            !read_object(&map->objects[i], &(struct library_query){.visit = note_exported, .context = &search}, err))
            return false;
    if (!count_families(map, &search, err))
        return false;

    /* The list at 0 is for the symbols of no known owner. */
    auto_free struct strlist *by_owner = xcalloc(map->count, sizeof *by_owner);
    json_each (symbol, tie, unresolved) {
        const struct loaded_object *owner = likely_owner(map, &search, symbol);
        strlist_add(&by_owner[owner && owner != user ? owner - map->objects : 0], symbol);
    }
    struct packed_library named = *check->library;
    named.name = user->path;
    for (size_t i = 0; i < map->count; i++) {
        if (by_owner[i].count)
            report(&(struct audit_check){check->policy, check->contents, &named, check->findings},
                   i ? &map->objects[i] : NULL, &by_owner[i]);
        strlist_clear(&by_owner[i]);
    }
    return true;
}
