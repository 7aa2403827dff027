#include "audit/symbol_name.h"

#include "audit/findings.h"
#include "base/text.h"

#include <string.h>

/* The C++ runtime's demangler, which only C++ headers declare. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

/* Each back-reference can multiply a name's length, so a few hundred bytes can demangle to gigabytes. */
enum { MOST_BACK_REFERENCES = 32 };

/* The Itanium ABI writes a::b::f as _ZN1a1b1f, then E, template arguments or an ABI tag. */
bool symbol_is(const char *symbol, const char *wanted)
{
    if (!strchr(wanted, ':'))
        return text_equal(symbol, wanted);
    const char *next = text_after(symbol, "_ZN");
    if (!next)
        return false;
    next += *next == 'K';

    for (bool first = true; *next >= '1' && *next <= '9'; first = false) {
        char *part = NULL;
        size_t length = strtoul(next, &part, 10);
        if (!*wanted || strnlen(part, length) < length)
            return false;
        if (length == strcspn(wanted, ":") && strncmp(part, wanted, length) == 0)
            wanted += length + strspn(wanted + length, ":");
        else if (first)
            return false;
        next = part + length;
    }
    return !*wanted;
}

char *symbol_scope(const char *symbol)
{
    const char *next = text_after(symbol, "_Z");
    if (!next)
        return NULL;
    /* A thunk's offsets; or the mark of a vtable, type information, a thread-local wrapper or a guard variable. */
    if (text_starts(next, "Th") || text_starts(next, "Tv"))
        next += 2 + strspn(next + 2, TEXT_DIGITS "n_");
    else if ((*next == 'T' || *next == 'G') && next[1])
        next += 2;
    /* Inside a function or a namespace, and qualifiers. */
    next += strspn(next, "ZNPrVKRO");
    if (*next < '1' || *next > '9')
        return NULL;
    char *name = NULL;
    size_t length = strtoul(next, &name, 10);
    return strnlen(name, length) < length || text_starts(name, "__") ? NULL : xstrndup(name, length);
}

static size_t count_back_references(const char *symbol)
{
    size_t count = 0;
    for (const char *mark = strpbrk(symbol, "ST"); mark; mark = strpbrk(mark + 1, "ST"))
        count += mark[1 + strspn(mark + 1, TEXT_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_';
    return count;
}

static char *demangled(const char *symbol)
{
    int status = 0;
    bool safe = text_starts(symbol, "_Z") && count_back_references(symbol) <= MOST_BACK_REFERENCES;
    char *plain = safe ? __cxa_demangle(symbol, NULL, NULL, &status) : NULL;
    return plain ? plain : xstrdup(symbol);
}

char *symbols_name_some(const struct strlist *symbols, size_t total)
{
    auto_strlist struct strlist shown = {0};
    for (size_t i = 0; i < symbols->count && i < FINDINGS_MOST_NAMED; i++)
        strlist_add_owned(&shown, demangled(symbols->items[i]));
    return findings_name_some(&shown, total);
}
