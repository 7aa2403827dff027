#include "base/log.h"
#include "base/path.h"
#include "cli/command.h"
#include "cli/commands/init_ci.h"
#include "cli/output.h"
#include "recipe/export.h"

#include <stdio.h>

struct init_args {
    const char *recipe;
    bool json;
    bool ci;
    struct caller caller;
};

static bool write_recipe(const struct init_args *args, const char *folder, struct error *err)
{
    auto_free char *path = path_join(folder, RECIPE_LOCAL_FILE);
    auto_recipe struct recipe recipe = {0};
    auto_strlist struct strlist written = {0};
    if (!recipe_load(args->recipe ? args->recipe : RECIPE_DEFAULT, &recipe, err) ||
        !recipe_export(&recipe, folder, &written, err))
        return false;
    log_info("wrote the recipe '%s' and %zu files for it; xlabuild uses it when run in that folder", recipe.name,
             written.count - 1);
    json_auto_t *result = json_pack("{so so}", "recipe", json_from_text(path), "files", json_from_list(&written));
    if (args->json)
        output_json(result);
    else
        puts(path);
    return true;
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct init_args *args = call->args;
    const struct caller *caller = &args->caller;
    const struct selection *selection = &caller->selection;
    auto_free char *folder = path_absolute(call->operands.count ? call->operands.items[0] : ".");
    if (args->ci)
        return init_ci(folder, args->recipe, *caller, args->json, err);
    if (caller->uses || caller->shards || selection->targets || selection->gfx || selection->rocm_version)
        return error_set(err, STATUS_USAGE,
                         "--targets, --gfx, --rocm-version, --shards and --uses describe a workflow") ||
               error_hint(err, "add --ci to write one");
    return write_recipe(args, folder, err);
}

static const struct option_spec options[] = {
    OPTION(.name = "recipe", .value = "NAME|FILE",
           .help = "The recipe to start from, or with --ci to release (default: " RECIPE_DEFAULT ")",
           BIND(struct init_args, recipe)),
    JSON_OPTION(struct init_args),
    {0},
};

static const struct option_spec ci_options[] = {
    OPTION(.name = "ci", .help = "Write a GitHub workflow that releases the recipe", BIND(struct init_args, ci)),
    OPTION(.name = "targets", .value = "LIST", .help = "Release these in place of the recipe's list",
           BIND(struct init_args, caller.selection.targets)),
    OPTION(.name = "gfx", .value = "LIST", .help = "Release ROCm for these AMD GPU targets",
           BIND(struct init_args, caller.selection.gfx)),
    OPTION(.name = "rocm-version", .value = "V",
           .help = "Release ROCm for this version (default with --gfx: this machine's, else the recipe's)",
           BIND(struct init_args, caller.selection.rocm_version)),
    OPTION(.name = "shards", .value = "N", .least = 1, .most = 256,
           .help = "Jobs that share the compiles of each archive (default: 4 to 16)",
           BIND(struct init_args, caller.shards)),
    OPTION(.name = "uses", .value = "OWNER/NAME@REF",
           .help = "The xlabuild that the workflow calls (default: this one's release)",
           BIND(struct init_args, caller.uses)),
    {0},
};

const struct command init_command = {
    .name = "init",
    .section = "Maintain",
    .operands = "[DIR]",
    .summary = "Write out a recipe to edit, or a workflow that releases one",
    .description = "Writes " RECIPE_LOCAL_FILE ", the extension, the patches and the Dockerfile fragments into DIR, "
                   "or the current folder. With --ci it writes only " CALLER_PATH ", at the top of DIR's repository. "
                   "It never replaces a file.",
    .examples = WORDS("xlabuild init my-xla", "xlabuild init --recipe pjrt", "xlabuild init --ci",
                      "xlabuild init --ci --gfx gfx1100"),
    .most_operands = 1,
    .groups = GROUPS({.options = options}, {.title = "A release workflow", .options = ci_options}),
    .args_size = sizeof(struct init_args),
    .run = run,
};
