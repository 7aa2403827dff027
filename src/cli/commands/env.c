#include "base/shell.h"
#include "base/text.h"
#include "cli/build_command.h"
#include "cli/config.h"
#include "cli/output.h"
#include "host/gpu.h"
#include "recipe/version_range.h"
#include "store/built.h"

#include <stdio.h>
#include <string.h>

struct env_args {
    const char *recipe;
    const char *mode;
    const char *rocm_version;
    const char *shell;
    bool json;
};

static bool select_variant(const struct recipe *recipe, const char *operand, struct variant *variant, struct error *err)
{
    struct platform wanted;
    if (!config_platform(&wanted, err) || !config_variant(recipe, operand, &wanted, variant, err))
        return false;
    if (platform_equal(&wanted, &variant->platform))
        return true;
    error_set(err, STATUS_HOST, "an archive for %s will not load on %s", variant->platform.name, wanted.name);
    return error_hint(err, "copy it to such a machine; to cross-compile here, set XLA_TARGET_PLATFORM=%s",
                      variant->platform.name);
}

/* A null value is a variable to unset. */
static json_t *variables_for(const struct variant *variant, const struct built_archive *archive, const char *path,
                             const struct rocm_install *rocm)
{
    /* EXLA would take XLA_BUILD over the path, and start a build of its own. */
    json_t *variables = json_pack("{sn ss}", "XLA_BUILD", "XLA_TARGET", variant->target);
    json_object_set_new(variables, "XLA_ARCHIVE_PATH", json_string_nocheck(path));

    if (json_text(archive->state, "rocm_version") && rocm->root)
        json_object_set_new(variables, "ROCM_PATH", json_string_nocheck(rocm->root));
    auto_strlist struct strlist lines = {0};
    json_add_texts(&lines, json_at(archive->state, "run_env"));
    for (size_t i = 0; i < lines.count; i++) {
        char *end = lines.items[i] + strspn(lines.items[i], TEXT_ALNUM "_");
        if (*end != '=' || end == lines.items[i])
            continue;
        *end = '\0';
        json_set_text(variables, lines.items[i], end + 1);
    }
    return variables;
}

/* Unlike sh, fish reads escapes between single quotes. */
static char *fish_quote(const char *value)
{
    auto_free char *doubled = text_replace(value, "\\", "\\\\");
    auto_free char *escaped = text_replace(doubled, "'", "\\'");
    return xformat("'%s'", escaped);
}

/* With semicolons, so that the lines also work when a shell joins them, as an unquoted $(...) does. */
static void print_lines(json_t *variables, bool fish)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (variables, name, value) {
        const char *text = json_string_value(value);
        auto_free char *quoted = text ? (fish ? fish_quote : shell_quote)(text) : NULL;
        if (!text)
            printf(fish ? "set -e %s;\n" : "unset %s;\n", name);
        else
            printf(fish ? "set -gx %s %s;\n" : "export %s=%s;\n", name, quoted);
    }
}

static void print_json(json_t *variables)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_auto_t *valid = json_object();
    json_object_foreach (variables, name, value)
        json_set_text(valid, name, json_string_value(value));
    output_json(valid);
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct env_args *args = call->args;
    auto_recipe struct recipe recipe = {0};
    struct variant variant;
    auto_free char *rocm_version = NULL;
    if (!recipe_load(args->recipe, &recipe, err) || !select_variant(&recipe, optional_operand(call), &variant, err))
        return false;
    json_auto_t *settings = variant_settings(&recipe, &variant);
    if (args->rocm_version && json_text(settings, "variables.rocm_version") &&
        !version_read("ROCm", args->rocm_version, &rocm_version, err))
        return false;

    auto_rocm_install struct rocm_install rocm = {0};
    gpu_find_rocm(config_variable("ROCM_PATH"), &rocm);
    struct built_query query = {&recipe, &variant, args->mode, rocm_version, &rocm, &call->store};
    auto_built_archive struct built_archive archive = {0};
    auto_free char *path = NULL;
    if (!built_find(&query, &archive, err) || !built_content_path(&archive, &path, err))
        return false;
    json_auto_t *variables = variables_for(&variant, &archive, path, &rocm);
    if (args->json)
        print_json(variables);
    else
        print_lines(variables, text_equal(args->shell, "fish"));
    return true;
}

static const struct option_spec options[] = {
    RECIPE_OPTION(struct env_args),
    OUTPUT_DIR_OPTION,
    {.name = "mode",
     .value = "MODE",
     .env = "XLABUILD_MODE",
     .env_alias = "BUILD_MODE",
     .choices = WORDS("opt", "dbg"),
     .help = "The build's compilation mode",
     BIND(struct env_args, mode)},
    {.name = "rocm-version",
     .value = "V",
     .env = "XLABUILD_ROCM_VERSION",
     .env_alias = "ROCM_VERSION",
     .help = "The build's ROCm version (default: the last build that this machine's ROCm can load)",
     BIND(struct env_args, rocm_version)},
    {.name = "shell",
     .value = "SHELL",
     .choices = WORDS("sh", "bash", "zsh", "fish"),
     .help = "The shell that reads the lines",
     BIND(struct env_args, shell)},
    JSON_OPTION(struct env_args),
    {0},
};

const struct command env_command = {
    .name = "env",
    .section = "Use",
    .operands = "[TARGET]",
    .summary = "Print the shell lines that point EXLA at a built archive",
    .description = "EXLA notices a new archive only by its path, so the path holds the archive's checksum. It lies in "
                   "by-content/ beside the build's log, and stays when the archive is built again. For ROCm the lines "
                   "also set what the cards need.",
    .examples = WORDS("xlabuild env rocm  # to apply it: eval \"$(xlabuild env rocm)\"",
                      "xlabuild env cpu --shell fish  # and pipe that into 'source'"),
    .most_operands = 1,
    .groups = GROUPS({.options = options}),
    .args_size = sizeof(struct env_args),
    .defaults = &(const struct env_args){.mode = "opt"},
    .run = run,
};
