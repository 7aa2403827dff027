/* Plans from plain values: the recipe is a string, and no path in them exists. */
#include "unit.h"

#include "base/log.h"
#include "plan/plan.h"

static const char recipe_text[] =
    "{\"source\": {\"git\": \"/no/repository\", \"revision\": \"main\"},"
    " \"bazel\": {\"version\": \"7.7.0\", \"url\": \"/no/{{bazel_platform}}\", \"flags\": {\"gpu\": "
    "[\"--gfx={{gfx}}\"]}},"
    " \"contents\": {\"libraries\": {\"liba.so\": \"//a:liba.so\"}}, \"needs\": {\"disk\": \"2G\"},"
    " \"targets\": {\"rocm\": {\"variables\": {\"gfx\": \"gfx900\", \"rocm_version\": \"6.4\"}}}}";

static bool make(const struct build_options *options, const char *arch, struct plan *plan, struct error *err)
{
    static struct recipe recipe = {.name = "own", .version = "1.0", .archive = "a"};
    static char root[] = "/no/rocm";
    static char version[] = "7.1.1";
    if (!recipe.json)
        recipe.json = json_loads(recipe_text, 0, NULL);
    struct host_facts host = {platform_linux("x86_64"), {{1, "gfx1100"}}, 1, {root, version}};
    return plan_make(&recipe, options, &(struct variant){"rocm", platform_linux(arch)}, &host, plan, err);
}

static void a_plan_follows_from_its_arguments(void **state)
{
    (void)state;
    auto_error struct error err = {0};
    auto_plan struct plan plan = {0};
    struct build_options options = {.store = {"/no/cache", "/no/output"}, .mode = "dbg", .variables.git_rev = "v2"};
    setenv("OPENXLA_GIT_REV", "from-the-environment", 1);
    assert_true(make(&options, "aarch64", &plan, &err));
    assert_string_equal(plan.spec.revision, "v2");
    assert_string_equal(plan.spec.bazel.url, "/no/linux-arm64");
    assert_int_equal(plan.spec.needs.disk, (uint64_t)2 << 30);
    assert_owned_equal(strlist_join(&plan.flags, " "), "--gfx=gfx1100 --compilation_mode=dbg");
    assert_string_equal(plan.builder.name, "aarch64-linux-gnu");
    assert_string_equal(plan.bazel, "/no/cache/downloads/bazel-7.7.0-linux-arm64/bazel");
    assert_string_equal(plan.slot.archive,
                        "/no/output/own-rocm-7.1.1-aarch64-dbg/cache/1.0/build/a-1.0-aarch64-linux-gnu-rocm.tar.gz");
}

static void a_host_compiles_only_for_itself(void **state)
{
    (void)state;
    auto_error struct error err = {0};
    auto_plan struct plan plan = {0};
    struct build_options options = {.store = {"/no/cache", NULL, "/no/xla"}, .on_host = true};
    assert_true(make(&options, "x86_64", &plan, &err));
    assert_string_equal(plan.slot.archive, "/no/xla/1.0/build/a-1.0-x86_64-linux-gnu-rocm.tar.gz");
    assert_string_equal(plan_variable(&plan, "rocm_path"), "/no/rocm");
    plan_clear(&plan);
    assert_false(make(&options, "aarch64", &plan, &err));
    assert_int_equal(err.status, STATUS_HOST);
}

int main(void)
{
    log_set_level(LOG_QUIET);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_follows_from_its_arguments),
        cmocka_unit_test(a_host_compiles_only_for_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
