#include "doctor/doctor.h"
#include "base/log.h"
#include "base/secrets.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/build_command.h"
#include "cli/output.h"

#include <stdio.h>

static const char *const level_names[] = {
    [CHECK_OK] = "ok", [CHECK_SKIPPED] = "skipped", [CHECK_WARNING] = "warning", [CHECK_PROBLEM] = "problem"};

static void examine(const struct plan *plan, struct checks *checks)
{
    auto_engine struct engine engine = {0};
    auto_error struct error silent = {0};
    bool found = !plan->options->on_host && engine_find(plan->options->engine, &engine, &silent);
    if (found)
        checks_add(checks, "engine", CHECK_OK, engine_describe(&engine), NULL);
    else if (silent.message)
        checks_add_error(checks, "engine", &silent);
    doctor_cheap_checks(plan, found ? &engine : NULL, checks);
    if (found)
        doctor_check_mounts(plan, &engine, checks);
    doctor_check_gpus(plan, checks);
}

static void print_json(const struct plan *plan, const struct checks *checks, size_t problems)
{
    json_t *list = json_array();
    for (size_t i = 0; i < checks->count; i++) {
        const struct check *check = &checks->items[i];
        auto_free char *detail = secrets_hide(check->detail);
        json_array_append_new(list, json_pack("{ss ss so so}", "name", check->name, "status", level_names[check->level],
                                              "detail", json_from_text(detail), "fix", json_from_text(check->fix)));
    }
    json_auto_t *result = json_pack("{ss ss sb so}", "target", plan->variant.target, "platform",
                                    plan->variant.platform.name, "ready", !problems, "checks", list);
    output_json(result);
}

static void print_table(const struct checks *checks)
{
    auto_table struct table table = {.columns = 3};
    for (size_t i = 0; i < checks->count; i++) {
        const struct check *check = &checks->items[i];
        auto_strlist struct strlist lines = {0};
        strlist_split(&lines, check->detail, "\n");
        if (check->fix)
            strlist_addf(&lines, "fix: %s", check->fix);
        for (size_t j = 0; j < lines.count; j++)
            strlist_push(&table.cells, j ? "" : level_names[check->level], j ? "" : check->name, lines.items[j]);
    }
    output_table(&table);
}

static bool run(const struct invocation *call, struct error *err)
{
    struct build_options *options = call->args;
    auto_recipe struct recipe recipe = {0};
    auto_plan struct plan plan = {0};
    auto_checks struct checks checks = {0};
    if (!plan_for_call(call, options, &recipe, &plan, err))
        return false;
    examine(&plan, &checks);
    if (!signals_check(err))
        return false;
    size_t problems = 0;
    for (size_t i = 0; i < checks.count; i++)
        problems += checks.items[i].level == CHECK_PROBLEM;
    if (options->json)
        print_json(&plan, &checks, problems);
    else
        print_table(&checks);
    return !problems || error_set(err, STATUS_HOST, "%zu problem%s would stop the build of '%s'", problems,
                                  problems == 1 ? "" : "s", plan.slot.name);
}

static const struct option_spec options[] = {
    {.name = "host", .help = "Check for 'xlabuild build', without a container", BIND(struct build_options, on_host)},
    JSON_OPTION(struct build_options),
    {0},
};

const struct command doctor_command = {
    .name = "doctor",
    .section = "Diagnose",
    .operands = "[TARGET]",
    .summary = "Check that this machine can finish a build",
    .description =
        "Checks the engine, its mounts, emulation, memory, disks, programs and GPUs, and gives the fix for each "
        "problem. It exits 3 if one would stop the build. Pass the options that the build will have.",
    .examples = WORDS("xlabuild doctor rocm", "xlabuild doctor cpu --host --json"),
    .most_operands = 1,
    .groups = GROUPS(CONTAINER_GROUPS, {.options = options}),
    .args_size = sizeof(struct build_options),
    .defaults = &(const struct build_options){BUILD_DEFAULTS},
    .run = run,
};
