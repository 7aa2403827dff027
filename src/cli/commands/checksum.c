#include "archive/checksum_check.h"
#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/release_command.h"
#include "release/inventory.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct checksum_args {
    struct release_args release;
    const char *check;
    const char *output;
    bool ignore_missing;
    bool allow_partial;
};

static json_t *describe(const struct checksum_entry *entry)
{
    return json_pack("{so ss}", "name", json_from_text(entry->name), "sha256", entry->sha256);
}

static bool list_standard_input(const char *output, struct checksum_list *list, struct error *err)
{
    if ((fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY)
        return error_set(err, STATUS_FAILURE, "cannot read standard input: it is closed");
    if (output && fs_is_open_as(output, STDIN_FILENO))
        return error_set(err, STATUS_USAGE, "cannot replace '%s': it is standard input", output) ||
               error_hint(err, "give -o another name, such as '%s" CHECKSUM_SIDECAR_SUFFIX "'", output);
    char sha256[SHA256_HEX_SIZE];
    if (!sha256_file("/dev/stdin", sha256, err))
        return false;
    checksum_list_add(list, "-", sha256);
    return true;
}

/* `*` also matches the list of the run before, or the one that the shell has just made for `>`. */
static bool list_file(const char *path, const char *output, struct checksum_list *list, struct error *err)
{
    bool is_output = output ? fs_same_file(path, output) : fs_is_open_as(path, STDOUT_FILENO);
    if (is_output && output && !checksum_file_is_list(output))
        return error_set(err, STATUS_USAGE, "cannot replace '%s': it is one of the files to checksum", output) ||
               error_hint(err, "give -o another name, such as '%s" CHECKSUM_SIDECAR_SUFFIX "'", output);
    char sha256[SHA256_HEX_SIZE];
    if (is_output)
        log_detail("leaving '%s' out of its own list", path);
    else if (sha256_file(path, sha256, err))
        checksum_list_add(list, path, sha256);
    else
        return false;
    return true;
}

static bool list_files(const struct strlist *paths, const char *output, struct checksum_list *list, struct error *err)
{
    if (!paths->count && !isatty(STDIN_FILENO))
        return list_standard_input(output, list, err);
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (!(text_equal(path, "-") ? list_standard_input(output, list, err) : list_file(path, output, list, err)))
            return false;
    }
    if (list->count)
        return true;
    error_set(err, STATUS_USAGE, "nothing to checksum%s", paths->count ? " but the list itself" : "");
    return error_hint(err, "name files, a list with --check, or a release with --repo or --tag");
}

static bool list_release(const struct checksum_args *args, struct checksum_list *list, struct error *err)
{
    auto_release_context struct release_context context = {0};
    if (!release_context_choose(&context, &args->release, err))
        return false;
    const char *repository = args->release.repo;
    repository = repository ? repository : json_text(context.recipe.json, "release.repository");
    if (!repository)
        return error_set(err, STATUS_USAGE, "the recipe '%s' names no repository", context.recipe.name) ||
               error_hint(err, "give --repo OWNER/NAME");
    auto_release struct release release = {0};
    auto_inventory struct inventory inventory = {0};
    if (!github_open(&context.github, &context.access, repository, err) ||
        !release_require(&context.github, &context.choice, &release, err) ||
        !inventory_take(&inventory, &context.github, &release, &context.recipe, true, err))
        return false;
    unsigned tolerated = args->allow_partial ? VERDICTS_OF_PARTIAL_RELEASE : VERDICT_BIT(VERDICT_NO_CHECKSUM);
    if (!inventory_check(&inventory, tolerated, err))
        return error_hint(err, "list the rest with --allow-partial");
    return inventory_checksums(&inventory, list, err);
}

static bool save_list(const char *path, const struct strbuf *text, struct error *err)
{
    auto_atomic_file struct atomic_file file = ATOMIC_FILE_INIT;
    return atomic_file_open(&file, path, 0644, err) && fs_write_all(file.fd, text->data, text->length, path, err) &&
           atomic_file_commit_sparing(&file, checksum_file_is_bare_list, "holds more than checksums", err);
}

static bool write_list(const struct checksum_args *args, const struct checksum_list *list, struct error *err)
{
    auto_strbuf struct strbuf text = {0};
    checksum_list_format(list, &text);
    if (args->output && !save_list(args->output, &text, err))
        return false;
    json_auto_t *files = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(files, describe(&list->entries[i]));
    json_auto_t *result = json_pack("{sO}", "files", files);
    if (args->release.json)
        output_json(result);
    else if (!args->output)
        fputs(text.data, stdout);
    return true;
}

/* Gives sha256sum's word for the result. Only a signal is a failure. */
static bool check_file(const struct checksum_entry *entry, const char **result, struct error *err)
{
    char found[SHA256_HEX_SIZE];
    if (sha256_file(entry->name, found, err)) {
        *result = text_equal(found, entry->sha256) ? "OK" : "FAILED";
        return true;
    }
    if (err->status >= STATUS_SIGNAL)
        return false;
    log_warn("%s", err->message);
    error_clear(err);
    *result = "FAILED open or read";
    return true;
}

static bool check_files(const struct checksum_args *args, const struct strlist *only, struct error *err)
{
    auto_checksum_list struct checksum_list expected = {0};
    if (!checksum_list_expected(args->check, only, &expected, err))
        return false;
    json_auto_t *files = json_array();
    size_t failed = 0;
    for (size_t i = 0; i < expected.count; i++) {
        const struct checksum_entry *entry = &expected.entries[i];
        const char *result = NULL;
        if (args->ignore_missing && !fs_exists(entry->name))
            continue;
        if (!check_file(entry, &result, err))
            return false;
        failed += !text_equal(result, "OK");
        json_t *file = describe(entry);
        json_object_set_new(file, "ok", json_boolean(text_equal(result, "OK")));
        json_array_append_new(files, file);
        auto_free char *one_line = text_replace(entry->name, "\n", "\\n");
        auto_free char *shown = log_safe(one_line);
        if (!args->release.json)
            printf("%s: %s\n", shown, result);
    }
    json_auto_t *report = json_pack("{sO}", "files", files);
    if (args->release.json)
        output_json(report);
    if (!json_array_size(files))
        return error_set(err, STATUS_CHECK, "none of the files in '%s' is here", args->check);
    return !failed || error_set(err, STATUS_CHECK, "%zu of %zu files failed the check against '%s'", failed,
                                json_array_size(files), args->check);
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct checksum_args *args = call->args;
    bool of_release = args->release.repo || args->release.tag || args->release.release_id;
    if (of_release && (args->check || call->operands.count))
        return error_set(err, STATUS_USAGE, "give either files or a release (--repo, --tag, --release-id), not both");
    if (args->check && args->output)
        return error_set(err, STATUS_USAGE, "--check writes no list, so it takes no --output");
    if (args->check)
        return check_files(args, &call->operands, err);
    auto_checksum_list struct checksum_list list = {0};
    return (of_release ? list_release(args, &list, err) : list_files(&call->operands, args->output, &list, err)) &&
           write_list(args, &list, err);
}

static const struct option_spec options[] = {
    OPTION(.name = "check", .letter = 'c', .value = "FILE",
           .help = "Verify the files in this list, or only those named", BIND(struct checksum_args, check)),
    OPTION(.name = "ignore-missing", .help = "With --check, pass over files that are not here",
           BIND(struct checksum_args, ignore_missing)),
    OPTION(.name = "output", .letter = 'o', .value = "FILE", .help = "Write the list to this file",
           BIND(struct checksum_args, output)),
    OPTION(.name = "allow-partial", .help = "List a release although archives are missing",
           BIND(struct checksum_args, allow_partial)),
    {0},
};

const struct command checksum_command = {
    .name = "checksum",
    .section = "Archives",
    .operands = "[FILE...]",
    .summary = "Print or verify SHA-256 checksums, as sha256sum does",
    .description = "Given --repo, --tag or --release-id in place of files, it prints that release's checksum.txt.",
    .examples = WORDS("xlabuild checksum *.tar.gz", "xlabuild checksum --check checksum.txt --ignore-missing",
                      "xlabuild checksum --repo acme/xla -o checksum.txt"),
    .most_operands = ANY_NUMBER,
    .groups = GROUPS({.options = options}, RELEASE_GROUPS(default_repository_options)),
    .args_size = sizeof(struct checksum_args),
    .defaults = &(const struct checksum_args){.release = RELEASE_ARGS_DEFAULT},
    .run = run,
};
