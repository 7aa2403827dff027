#include "base/log.h"
#include "base/path.h"
#include "cli/command.h"
#include "cli/output.h"
#include "recipe/export.h"

#include <stdio.h>

struct init_args {
    const char *recipe;
    bool json;
};

static bool run(const struct invocation *call, struct error *err)
{
    const struct init_args *args = call->args;
    auto_free char *folder = path_absolute(call->operands.count ? call->operands.items[0] : ".");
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

static const struct option_spec options[] = {
    {.name = "recipe",
     .value = "NAME|FILE",
     .help = "The recipe to start from (default: " RECIPE_DEFAULT ")",
     BIND(struct init_args, recipe)},
    JSON_OPTION(struct init_args),
    {0},
};

const struct command init_command = {
    .name = "init",
    .section = "Maintain",
    .operands = "[DIR]",
    .summary = "Write out a built-in recipe with its files, for editing",
    .description = "Writes " RECIPE_LOCAL_FILE ", the extension, the patches and the Dockerfile fragments into DIR, "
                   "or the current folder. It never replaces a file.",
    .examples = WORDS("xlabuild init my-xla", "xlabuild init --recipe pjrt"),
    .most_operands = 1,
    .groups = GROUPS({.options = options}),
    .args_size = sizeof(struct init_args),
    .run = run,
};
