/* cmocka, after the headers that it needs. */
#pragma once

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include <stdlib.h>

/* Checks a string that the call allocated, and frees it. */
#define assert_owned_equal(call, expected) \
    do { \
        char *owned = (call); \
        assert_string_equal(owned, expected); \
        free(owned); \
    } while (0)
