/* Reads an input as a library, if its first byte is one of `starts`: so each target keeps to its own format. */
#pragma once

#include "audit/library.h"
#include "audit/symbol_name.h"
#include "fuzz.h"

#include <string.h>

static void look_at_symbol(void *context, const char *name, enum symbol_role role)
{
    (void)context;
    (void)role;
    symbol_is(name, "kit::Open");
}

static int fuzz_library(const uint8_t *data, size_t size, const char *starts)
{
    if (size == 0 || !strchr(starts, data[0]))
        return 0;
    auto_image struct image image = {.bytes = data, .size = size};
    auto_library_facts struct library_facts facts = {0};
    auto_error struct error err = {0};
    bool understood = library_read(&image, &(struct library_query){"aarch64", look_at_symbol}, &facts, &err);
    if (understood ? !facts.arch || !facts.os : err.status != STATUS_CHECK)
        abort();
    return 0;
}
