/* The names of C and C++ symbols. Only those that are shown go through a demangler. */
#pragma once

#include "base/strlist.h"

/*
 * Whether `symbol` is the function `wanted`: a C name, or a qualified C++ name
 * such as "absl::InitializeLog". Any overload counts, and the symbol may have
 * further namespaces in the middle, as Abseil's versioned inline one is.
 */
bool symbol_is(const char *symbol, const char *wanted);

/*
 * The outermost name in a C++ symbol: "xla" for xla::Shape::rank() or its vtable, "f" for f(int).
 * NULL for C, an operator, and the standard library or the compiler's runtime.
 */
char *symbol_scope(const char *symbol);

/* As findings_name_some, with C++ names demangled. */
NEVER_NULL char *symbols_name_some(const struct strlist *symbols, size_t total);
