#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "recipe/variant.h"

#include <stdio.h>

struct targets_args {
    const char *recipe;
    bool json;
    bool github_matrix;
};

static void print_matrix(const struct released_variant *released, size_t count)
{
    json_auto_t *include = json_array();
    for (size_t i = 0; i < count; i++) {
        auto_free char *name = variant_name(&released[i].variant);
        const char *command = text_equal(released[i].variant.platform.os, "linux") ? "docker" : "build";
        json_array_append_new(include,
                              json_pack("{ss ss ss ss}", "target", name, "runner", released[i].runner, "command",
                                        command, "xcode", released[i].xcode ? released[i].xcode : ""));
    }
    json_auto_t *matrix = json_pack("{sO}", "include", include);
    auto_free char *line = json_dumps(matrix, JSON_COMPACT);
    puts(line);
}

static json_t *describe(const struct recipe *recipe, const char *name, const struct released_variant *released,
                        size_t count)
{
    json_auto_t *settings = variant_settings(recipe, &(struct variant){name, platform_host()});
    json_t *in_release = json_array();
    for (size_t i = 0; i < count; i++)
        if (text_equal(released[i].variant.target, name))
            json_array_append_new(in_release, json_string(released[i].variant.platform.name));
    json_t *platforms = json_at(settings, "runs_on");
    return json_pack("{ss ss so so}", "name", name, "description", json_text_or(settings, "description", ""),
                     "platforms", platforms ? json_incref(platforms) : json_array(), "released", in_release);
}

static void add_joined(struct table *table, const json_t *array, const char *if_empty)
{
    auto_strlist struct strlist texts = {0};
    json_add_texts(&texts, array);
    strlist_add_owned(&table->cells, texts.count ? strlist_join(&texts, " ") : xstrdup(if_empty));
}

static void print_table(const json_t *targets)
{
    auto_table struct table table = {.columns = 3};
    strlist_push(&table.cells, "TARGET", "WHAT", "PLATFORMS");
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        strlist_push(&table.cells, json_text(target, "name"), json_text(target, "description"));
        add_joined(&table, json_at(target, "platforms"), "any");
    }
    output_table(&table);
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct targets_args *args = call->args;
    auto_recipe struct recipe recipe = {0};
    auto_free struct released_variant *released = NULL;
    size_t count = 0;
    if (!recipe_load(args->recipe, &recipe, err) || !variant_list_released(&recipe, &released, &count, err))
        return false;
    if (args->github_matrix) {
        print_matrix(released, count);
        return true;
    }
    json_auto_t *targets = json_array();
    const char *name = NULL;
    json_t *target = NULL;
    json_object_foreach (json_at(recipe.json, "targets"), name, target)
        json_array_append_new(targets, describe(&recipe, name, released, count));
    json_auto_t *result = json_pack("{ss ss sO}", "recipe", recipe.name, "version", recipe.version, "targets", targets);
    if (args->json)
        output_json(result);
    else
        print_table(targets);
    return true;
}

static const struct option_spec options[] = {
    RECIPE_OPTION(struct targets_args),
    JSON_OPTION(struct targets_args),
    {.name = "github-matrix",
     .help = "Print the released archives as a job matrix for GitHub Actions, on one line",
     BIND(struct targets_args, github_matrix)},
    {0},
};

const struct command targets_command = {
    .name = "targets",
    .section = "Build",
    .summary = "List a recipe's targets and platforms",
    .examples = WORDS("xlabuild targets", "xlabuild targets --recipe xla-" OTHER_XLA_VERSION " --json",
                      "xlabuild targets --github-matrix"),
    .groups = GROUPS({.options = options}),
    .args_size = sizeof(struct targets_args),
    .run = run,
};
