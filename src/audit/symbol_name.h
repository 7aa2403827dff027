/* Finding a C or C++ function among a library's symbols, without a demangler. */
#pragma once

#include <stdbool.h>

/*
 * Whether `symbol` is the function `wanted`: a C name, or a qualified C++ name
 * such as "absl::InitializeLog". Any overload counts, and the symbol may have
 * further namespaces in the middle, as Abseil's versioned inline one is.
 */
bool symbol_is(const char *symbol, const char *wanted);
