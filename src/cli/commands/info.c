#include "base/text.h"
#include "cli/build_command.h"
#include "cli/config.h"
#include "cli/output.h"
#include "pipeline/workspace.h"

#include <stdio.h>

/* Where the last build's patched source is: a container's on Linux, unless XLA_BUILD asks for the host's. */
static bool source_dir(const struct recipe *recipe, struct build_options *options, const struct variant *variant,
                       char **value, struct error *err)
{
    auto_free char *name = variant_name(variant);
    auto_plan struct plan plan = {0};
    options->on_host = !text_equal(variant->platform.abi, "gnu") || config_wants_build();
    if (!plan_operand(recipe, options, name, &plan, err))
        return false;
    *value = workspace_path(&plan);
    return true;
}

static bool look_up(const struct invocation *call, const struct recipe *recipe, char **value, struct error *err)
{
    const char *key = call->operands.items[0];
    if (text_equal(key, "version"))
        *value = xstrdup(recipe->version);
    else if (text_equal(key, "release_tag"))
        *value = recipe_tag(recipe);
    else if (text_equal(key, "build_archive_dir"))
        *value = store_shared(&call->store, recipe->version, SHARED_BUILD);
    if (*value)
        return true;

    struct platform platform;
    struct variant variant;
    if (!config_platform(&platform, err) || !config_variant(recipe, call->operands.items[1], &platform, &variant, err))
        return false;
    if (text_equal(key, "source_dir"))
        return source_dir(recipe, call->args, &variant, value, err);
    *value = text_equal(key, "target") ? xstrdup(variant.target) : variant_archive_name(recipe, &variant);
    return true;
}

static bool run(const struct invocation *call, struct error *err)
{
    struct build_options *options = call->args;
    complete_options(call, options);
    auto_recipe struct recipe recipe = {0};
    auto_free char *value = NULL;
    if (!recipe_load(options->recipe, &recipe, err) || !look_up(call, &recipe, &value, err))
        return false;
    json_auto_t *result = json_pack("{so}", call->operands.items[0], json_from_text(value));
    if (options->json)
        output_json(result);
    else
        puts(value);
    return true;
}

static const struct option_spec options[] = {
    RECIPE_OPTION(struct build_options),
    CACHE_DIR_OPTION,
    JSON_OPTION(struct build_options),
    {0},
};

const struct command info_command = {
    .name = "info",
    .section = "Use",
    .operands = "KEY [TARGET]",
    .summary = "Print one fact, for scripts",
    .description =
        "KEY is archive_filename, release_tag, build_archive_dir (where 'build' puts archives), source_dir (the "
        "patched source of the last build), version or target.",
    .examples = WORDS("xlabuild info archive_filename", "xlabuild info archive_filename aarch64-linux-gnu-cuda12",
                      "xlabuild info release_tag"),
    .operand_choices = WORDS("archive_filename", "release_tag", "build_archive_dir", "source_dir", "version", "target"),
    .least_operands = 1,
    .most_operands = 2,
    .groups = GROUPS({.options = options}),
    .args_size = sizeof(struct build_options),
    .run = run,
};
