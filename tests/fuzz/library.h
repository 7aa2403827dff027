/* Reads an input as a library, if its first byte is one of `starts`: so each target keeps to its own format. */
#pragma once

#include "audit/symbol_name.h"
#include "binfmt/library.h"
#include "fuzz.h"
#include "input_file.h"

#include <string.h>

static void look_at_symbol(void *context, const char *name, enum symbol_role role)
{
    (void)context;
    (void)role;
    symbol_is(name, "kit::Open");
    free(symbol_scope(name));
}

static int fuzz_library(const uint8_t *data, size_t size, const char *starts)
{
    if (size == 0 || !strchr(starts, data[0]))
        return 0;
    auto_library_facts struct library_facts facts = {0};
    auto_error struct error err = {0};
    bool understood =
        library_read_fd(input_file(data, size), &(struct library_query){"aarch64", look_at_symbol}, &facts, &err);
    if (understood ? !facts.arch || !facts.os : err.status != STATUS_CHECK)
        abort();
    free(symbols_name_some(&facts.unbound, facts.unbound.count));
    return 0;
}
