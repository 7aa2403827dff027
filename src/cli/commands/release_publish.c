#include "base/log.h"
#include "cli/output.h"
#include "cli/release_command.h"
#include "release/publish.h"

#include <stdio.h>

struct publish_args {
    struct release_args release;
    struct publish_options publish;
};

static void report(const struct release_context *context, const struct release *release,
                   const struct checksum_list *checksums, bool as_json)
{
    json_auto_t *result = release_context_describe(context, release);
    json_t *files = json_array();
    json_object_set_new(result, "files", files);
    auto_table struct table table = {.columns = 2};
    strlist_push(&table.cells, release->draft ? "WOULD PUBLISH" : "PUBLISHED", "SHA-256");
    for (size_t i = 0; i < checksums->count; i++) {
        const struct checksum_entry *entry = &checksums->entries[i];
        strlist_push(&table.cells, entry->name, entry->sha256);
        json_array_append_new(files,
                              json_pack("{so ss}", "name", json_from_text(entry->name), "sha256", entry->sha256));
    }
    output_summary_table(&table);
    auto_free char *page = log_safe(release->page);
    if (as_json)
        output_json(result);
    else if (!release->draft)
        puts(page);
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct publish_args *args = call->args;
    auto_release_context struct release_context context = {0};
    auto_release struct release release = {0};
    auto_checksum_list struct checksum_list checksums = {0};
    if (!release_context_open(&context, &args->release, RELEASE_WRITE, err) ||
        !release_require(&context.github, &context.choice, &release, err) ||
        !publish_release(&context.github, &release, &context.recipe, &args->publish, &checksums, err))
        return false;
    report(&context, &release, &checksums, args->release.json);
    return true;
}

static const struct option_spec options[] = {
    OPTION(.name = "allow-partial", .help = "Publish although archives are missing, and delete unfinished uploads",
           BIND(struct publish_args, publish.allow_partial)),
    OPTION(.name = "latest", .value = "WHEN", .choices = WORDS("true", "false", "legacy"),
           .help = "Mark it as the latest release (default: legacy, which goes by version and date)",
           BIND(struct publish_args, publish.latest)),
    {0},
};

const struct command release_publish_command = {
    .name = "release publish",
    .section = "Release",
    .summary = "Check every asset, write checksum.txt, and publish",
    .description = "It prints the release's address. On a published release it only brings checksum.txt up to date.",
    .examples = WORDS("xlabuild release publish --repo acme/xla", "xlabuild release publish --allow-partial --dry-run"),
    .groups = GROUPS({.options = options}, {.options = dry_run_options}, RELEASE_GROUPS(named_repository_options)),
    .args_size = sizeof(struct publish_args),
    .defaults = &(const struct publish_args){.release = RELEASE_ARGS_DEFAULT, .publish.latest = "legacy"},
    .run = run,
};
