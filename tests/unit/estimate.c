/* The time left, on made-up builds whose truth is known. */
#include "unit.h"

#include "base/strbuf.h"
#include "bazel/estimate.h"

enum { LIGHT = 400, HEAVY = 100, ALL = LIGHT + HEAVY };

/* A light object takes a second, and a heavy one ten. The first `cached` take no time. */
static double after(int done, int cached, int kept, bool weighed)
{
    auto_strbuf struct strbuf weights = {0};
    for (int i = ALL - 1; i >= 0; i--)
        strbuf_addf(&weights, "%d %d.o\n", i < LIGHT ? 0 : 900, i);
    CLEANUP(estimate_clear) struct estimate estimate = {0};
    if (weighed)
        estimate_set_weights(&estimate, weights.data);
    double now = 0;
    for (int i = kept; i < done; i++) {
        auto_free char *object = xformat("%d.o", i);
        now += i < cached ? 0.01 : i < LIGHT ? 1 : 10;
        estimate_add(&estimate, object, now);
    }
    return estimate_left(&estimate, (uint64_t)(ALL - done), now);
}

static void the_heavy_objects_are_foreseen(void **state)
{
    (void)state;
    assert_in_range(after(300, 0, 0, true), 1050, 1150);
    assert_in_range(after(300, 0, 0, false), 190, 210);
}

static void there_is_none_without_a_basis(void **state)
{
    (void)state;
    assert_true(after(5, 0, 0, true) == 0);
    assert_true(after(60, 0, 0, true) == 0);
    assert_true(after(390, 390, 0, true) == 0);
}

static void earlier_work_does_not_count(void **state)
{
    (void)state;
    assert_in_range(after(450, 350, 0, true), 450, 550);
    assert_in_range(after(450, 0, 420, true), 450, 550);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_heavy_objects_are_foreseen),
        cmocka_unit_test(there_is_none_without_a_basis),
        cmocka_unit_test(earlier_work_does_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
