#include "audit/symbol_name.h"

#include "base/text.h"

#include <string.h>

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
