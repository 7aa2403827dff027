#include "audit/symbol_name.h"
#include "unit.h"

static void finds_a_function(void **unused)
{
    (void)unused;
    assert_true(symbol_is("GetPjrtApi", "GetPjrtApi"));
    assert_true(symbol_is("_ZN4demo8GreetingB5cxx11Ev", "demo::Greeting"));
    assert_true(symbol_is("_ZN4absl12lts_2025081413InitializeLogEv", "absl::InitializeLog"));
    assert_true(symbol_is("_ZNK3xla5Shape8ToStringEb", "xla::Shape::ToString"));
}

static void passes_over_lookalikes(void **unused)
{
    (void)unused;
    assert_false(symbol_is("GetPjrtApi2", "GetPjrtApi"));
    assert_false(symbol_is("_ZN4demo9GreetingsEv", "demo::Greeting"));
    assert_false(symbol_is("_ZN5other4demo8GreetingEv", "demo::Greeting"));
    assert_false(symbol_is("_ZN4demo8Greeting5innerEv", "demo::Greeting"));
    assert_false(symbol_is("_ZN4demo3UseENS_8GreetingE", "demo::Greeting"));
    assert_false(symbol_is("_ZZN4demo8GreetingEvE5local", "demo::Greeting"));
    assert_false(symbol_is("_ZN4demo99999999999999999999999Greeting", "demo::Greeting"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_a_function), cmocka_unit_test(passes_over_lookalikes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
