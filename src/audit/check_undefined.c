/*
 * A linker lets a shared library keep symbols that nothing defines, so a forgotten
 * dependency shows only on loading. The dependencies are not at hand here. But the
 * system's runtime gives each of its symbols a version, and defines no C++ names of others.
 */
#include "audit/checks.h"
#include "audit/symbol_name.h"
#include "base/text.h"

#include <fnmatch.h>

static bool is_runtime(const char *needed)
{
    for (const char *const *pattern =
             WORDS("libc.so*", "libc.musl-*", "libm.so.*", "libdl.so.*", "libpthread.so.*", "librt.so.*",
                   "libutil.so.*", "ld-linux*", "libstdc++.so.*", "libgcc_s.so.*", "/usr/lib/*", "/System/*");
         *pattern; pattern++)
        if (fnmatch(*pattern, needed, 0) == 0)
            return true;
    return false;
}

/* Whether it loads, at any remove, a library that is neither the runtime nor readable in the archive. */
static bool loads_unknown(const struct contents *contents, const struct packed_library *library, bool seen[])
{
    if (seen[library - contents->libraries])
        return false;
    seen[library - contents->libraries] = true;
    for (size_t i = 0; i < library->facts.needed.count; i++) {
        const char *needed = library->facts.needed.items[i];
        const struct packed_library *packed = contents_find_needed(contents, library, needed);
        if (packed ? packed->damage || loads_unknown(contents, packed, seen) : !is_runtime(needed))
            return true;
    }
    return false;
}

bool symbol_comes_from_erlang(const struct packed_library *library, const char *symbol)
{
    return library->is_nif && (text_starts(symbol, "enif_") || text_starts(symbol, "erl_"));
}

static bool is_in_archive(const struct contents *contents, const char *symbol)
{
    for (size_t i = 0; i < contents->library_count; i++)
        if (export_set_may_have(&contents->libraries[i].exports, symbol))
            return true;
    return false;
}

/* Whether the recipe expects the library itself to export something from this namespace. */
static bool is_promised(const struct audit_policy *policy, const char *scope)
{
    auto_free char *prefix = xformat("%s::", scope);
    const json_t *symbols = json_at(policy->rules, "symbols");
    for (size_t i = 0; i < json_array_size(symbols); i++)
        if (text_starts(json_string_value(json_array_get(symbols, i)), prefix))
            return true;
    return false;
}

static void report(const struct audit_check *check, enum severity severity, struct strlist *symbols)
{
    if (!symbols->count)
        return;
    strlist_sort(symbols);
    auto_free char *names = symbols_name_some(symbols, symbols->count);
    findings_add(check->findings, severity, "undefined-symbol", check->library->name,
                 severity == FINDING_ERROR ? "will not load: it needs %s, which neither it nor a dependency defines"
                                           : "may not load: it needs %s, which no dependency is known to define",
                 names);
    findings_fix(check->findings, "add what defines them to the library's deps; or declare them weak, if the program "
                                  "that loads the library defines them");
}

void check_undefined(const struct audit_check *check)
{
    const struct library_facts *facts = &check->library->facts;
    bool seen[CONTENTS_MAX_LIBRARIES] = {0};
    bool all_known = !loads_unknown(check->contents, check->library, seen);
    /* musl has no versions, so its symbols look like forgotten ones. */
    bool runtime_is_marked = facts->format == LIBRARY_MACHO || strlist_has(&facts->needed, "libc.so.6");
    auto_strlist struct strlist certain = {0};
    auto_strlist struct strlist likely = {0};
    for (size_t i = 0; i < facts->unbound.count; i++) {
        const char *symbol = facts->unbound.items[i];
        auto_free char *scope = symbol_scope(symbol);
        if (is_in_archive(check->contents, symbol) || symbol_comes_from_erlang(check->library, symbol))
            continue;
        /* dyld may put off a lookup until the first call, so on macOS nothing is certain. */
        if (scope && (all_known || is_promised(check->policy, scope)))
            strlist_add(facts->format == LIBRARY_ELF ? &certain : &likely, symbol);
        else if (scope ? export_set_has_scope(&check->library->exports, scope) : all_known && runtime_is_marked)
            strlist_add(&likely, symbol);
    }
    report(check, FINDING_ERROR, &certain);
    report(check, FINDING_WARNING, &likely);
}
