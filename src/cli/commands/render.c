#include "base/path.h"
#include "cli/build_command.h"
#include "cli/commands/render_folder.h"

#include <stdio.h>

struct render_args {
    struct build_options build;
    const char *output;
};

static bool run(const struct invocation *call, struct error *err)
{
    struct render_args *args = call->args;
    auto_recipe struct recipe recipe = {0};
    auto_plan struct plan plan = {0};
    if (!plan_for_call(call, &args->build, &recipe, &plan, err))
        return false;
    if (!args->output) {
        fputs(plan.dockerfile, stdout);
        return true;
    }
    auto_free char *folder = path_absolute(args->output);
    if (!render_folder(&plan, folder, err))
        return false;
    puts(folder);
    return true;
}

static const struct option_spec options[] = {
    OPTION(.name = "output", .letter = 'o', .value = "DIR", .help = "Write a complete build context into this folder",
           BIND(struct render_args, output)),
    {0},
};

const struct command render_command = {
    .name = "render",
    .section = "Build",
    .operands = "TARGET",
    .summary = "Print a target's Dockerfile",
    .examples = WORDS("xlabuild render cuda12", "xlabuild render rocm --rocm-version 7.2 -o context"),
    .most_operands = 1,
    .groups = GROUPS(WHAT_GROUPS, {"Tools", container_options}, {"Tools", tool_options}, {.options = options}),
    .args_size = sizeof(struct render_args),
    .run = run,
};
