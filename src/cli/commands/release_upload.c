#include "archive/reader.h"
#include "base/actions.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/release_command.h"
#include "pipeline/git_source.h"
#include "recipe/audit_policy.h"
#include "recipe/variant.h"
#include "release/departures.h"
#include "release/upload.h"

struct upload_args {
    struct release_args release;
    const char *output_dir;
    bool clobber;
    bool no_audit;
    bool strict;
};

static bool is_named_like_an_archive(const struct recipe *recipe, const char *name)
{
    const char *rest = text_after(name, recipe->archive);
    return rest && *rest == '-' && text_ends(name, ".tar.gz");
}

static bool audit_file(const struct recipe *recipe, const struct upload_file *file, struct error *err)
{
    struct variant variant;
    if (variant_from_archive_name(recipe, file->name, &variant))
        return audit_with_recipe(recipe, file->path, NULL, err);
    if (!text_ends(file->name, ".tar.gz"))
        return true;
    if (!is_named_like_an_archive(recipe, file->name))
        return archive_verify(file->path, NULL, err);
    error_set(err, STATUS_CHECK, "it is not an archive of the recipe '%s'", recipe->name);
    return error_hint(err, "choose its recipe with --recipe, or upload it anyway with --no-audit");
}

static bool audit_files(const struct recipe *recipe, const struct upload *upload, struct error *err)
{
    for (size_t i = 0; i < upload->count; i++) {
        if (!audit_file(recipe, &upload->files[i], err)) {
            error_context(err, "refusing to upload '%s'", upload->files[i].name);
            return error_hint(err, "build it again, or upload it anyway with --no-audit");
        }
    }
    return true;
}

static bool check_origin(const struct official_build *build, const struct upload_file *file, bool strict,
                         struct error *err)
{
    struct variant variant;
    auto_strlist struct strlist departures = {0};
    if (variant_from_archive_name(build->recipe, file->name, &variant)) {
        if (!departures_find(build, &variant, file->path, &departures, err))
            return false;
    } else if (is_named_like_an_archive(build->recipe, file->name)) {
        strlist_add(&departures, "the recipe has no archive of that name");
    }
    if (!departures.count)
        return true;
    auto_free char *lines = strlist_join(&departures, "\n  ");
    auto_free char *problem = xformat("is not what the recipe '%s' releases:\n  %s", build->recipe->name, lines);
    if (!strict) {
        log_warn("'%s' %s", file->name, problem);
        return true;
    }
    error_set(err, STATUS_CHECK, "it %s", problem);
    return error_hint(err, "build it from the recipe alone, put those settings in the recipe, or leave out --strict");
}

static bool check_origins(const struct recipe *recipe, const struct upload *upload, const struct upload_args *args,
                          struct error *err)
{
    struct official_build build = {.recipe = recipe, .output_dir = args->output_dir, .resolve = git_source_resolve};
    for (size_t i = 0; i < upload->count; i++)
        if (!check_origin(&build, &upload->files[i], args->strict, err))
            return error_context(err, "refusing to upload '%s'", upload->files[i].name);
    return true;
}

static const char *outcome_name(enum asset_outcome outcome, bool dry_run)
{
    if (outcome == ASSET_UNCHANGED)
        return "unchanged";
    if (outcome == ASSET_REPLACED)
        return dry_run ? "would replace" : "replaced";
    return dry_run ? "would upload" : "uploaded";
}

static void report(const struct release_context *context, const struct upload *upload, bool as_json)
{
    json_auto_t *result = release_context_describe(context, &upload->release);
    json_t *files = json_array();
    json_object_set_new(result, "files", files);
    auto_table struct table table = {.columns = 4};
    strlist_push(&table.cells, "FILE", "SIZE", "RESULT", "SHA-256");
    for (size_t i = 0; i < upload->count; i++) {
        const struct upload_file *file = &upload->files[i];
        const char *outcome = outcome_name(file->outcome, context->github.dry_run);
        struct short_text size = format_size(file->size);
        strlist_push(&table.cells, file->name, size.text, outcome, file->sha256);
        json_array_append_new(files, json_pack("{ss sI ss ss}", "name", file->name, "size", (json_int_t)file->size,
                                               "sha256", file->sha256, "result", outcome));
    }
    release_report(result, &table, as_json);
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct upload_args *args = call->args;
    auto_release_context struct release_context context = {0};
    if (!release_context_open(&context, &args->release, RELEASE_WRITE, err))
        return false;
    auto_free char *output_root = recipe_output_root(args->output_dir);
    auto_strlist struct strlist paths = {0};
    strlist_add_list(&paths, &call->operands);
    if (!paths.count && !upload_find_archives(&context.recipe, output_root, &paths, err))
        return false;

    auto_upload struct upload upload = {0};
    if (!upload_prepare(&upload, &paths, err) || (!args->no_audit && !audit_files(&context.recipe, &upload, err)))
        return false;
    if ((args->strict || !args->no_audit) && !check_origins(&context.recipe, &upload, args, err))
        return false;
    actions_fold("Upload");
    if (!upload_run(&upload, &context.github, &context.choice, args->clobber, err))
        return false;
    actions_fold(NULL);
    report(&context, &upload, args->release.json);
    return true;
}

static const struct option_spec options[] = {
    {.name = "clobber", .help = "Replace an asset whose content differs", BIND(struct upload_args, clobber)},
    {.name = "no-audit", .help = "Upload archives without checking them first", BIND(struct upload_args, no_audit)},
    {.name = "strict",
     .help = "Refuse an archive that is not exactly what the recipe releases, in place of warning",
     BIND(struct upload_args, strict)},
    OUTPUT_DIR_OPTION(struct upload_args),
    {0},
};

const struct command release_upload_command = {
    .name = "release upload",
    .section = "Release",
    .operands = "[FILE...]",
    .summary = "Upload files to a release, each with its checksum",
    .description = "Without FILE it takes the recipe's archives from the output folder. It makes the draft if there is "
                   "none, skips what is there already, and mends what an earlier run left unfinished.",
    .examples = WORDS("xlabuild release upload --repo acme/xla", "xlabuild release upload --dry-run",
                      "xlabuild release upload --clobber xla_extension-0.10.0-x86_64-linux-gnu-rocm.tar.gz"),
    .most_operands = ANY_NUMBER,
    .groups = GROUPS({.options = options}, {.options = dry_run_options}, RELEASE_GROUPS(named_repository_options)),
    .args_size = sizeof(struct upload_args),
    .defaults = &(const struct upload_args){.release = RELEASE_ARGS_DEFAULT},
    .run = run,
};
