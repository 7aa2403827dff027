#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/output.h"
#include "cli/release_command.h"
#include "release/draft.h"

#include <stdio.h>

enum { LONGEST_NOTES = 125000 };

struct draft_args {
    struct release_args release;
    struct draft_details details;
    const char *notes_file;
};

static bool read_notes(const char *path, struct strbuf *notes, struct error *err)
{
    if (!fs_read_text(path, MIB, notes, err))
        return error_status(err, STATUS_USAGE);
    size_t characters = 0;
    for (size_t i = 0; i < notes->length; i++)
        characters += (notes->data[i] & 0xC0) != 0x80;
    return characters <= LONGEST_NOTES ||
           error_set(err, STATUS_USAGE, "'%s' has %zu characters, and GitHub takes %d at most", path, characters,
                     LONGEST_NOTES);
}

static bool differs(const char *wanted, const struct release *release, const char *key)
{
    return wanted && release->id && !text_equal(wanted, json_text(release->json, key));
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct draft_args *args = call->args;
    auto_strbuf struct strbuf notes = {0};
    if (args->notes_file && !read_notes(args->notes_file, &notes, err))
        return false;
    struct draft_details details = args->details;
    details.notes = notes.data;

    auto_release_context struct release_context context = {0};
    auto_release struct release release = {0};
    if (!release_context_open(&context, &args->release, RELEASE_WRITE, err) ||
        !draft_ensure(&context.github, &context.choice, &details, &release, err))
        return false;
    if (release.id && !release.draft)
        log_warn("'%s' is published already", release.tag);
    if (differs(details.title, &release, "name") || differs(details.notes, &release, "body"))
        log_warn("the release exists, and keeps its title and notes; edit them at %s", release.page);
    json_auto_t *result = release_context_describe(&context, &release);
    if (args->release.json)
        output_json(result);
    else if (release.id)
        printf("%" JSON_INTEGER_FORMAT "\n", release.id);
    return true;
}

static const struct option_spec options[] = {
    OPTION(.name = "title", .value = "TEXT", .help = "The title (default: the tag)",
           BIND(struct draft_args, details.title)),
    OPTION(.name = "notes-file", .value = "FILE", .help = "The notes, in Markdown",
           BIND(struct draft_args, notes_file)),
    OPTION(.name = "commit", .value = "REF",
           .help = "Where to make the tag if it does not exist (default: the default branch)",
           BIND(struct draft_args, details.commit)),
    OPTION(.name = "prerelease", .help = "Mark it as a prerelease", BIND(struct draft_args, details.prerelease)),
    {0},
};

const struct command release_draft_command = {
    .name = "release draft",
    .section = "Release",
    .summary = "Make a draft release, unless the tag has one, and print its id",
    .description = "A release that exists keeps its title and notes. The token comes from GITHUB_TOKEN or GH_TOKEN.",
    .examples = WORDS("xlabuild release draft --repo acme/xla", "xlabuild release draft --notes-file NOTES.md"),
    .groups = GROUPS({.options = dry_run_options}, RELEASE_GROUPS(named_repository_options),
                     {.title = "For a new draft", .options = options}),
    .args_size = sizeof(struct draft_args),
    .defaults = &(const struct draft_args){.release = RELEASE_ARGS_DEFAULT},
    .run = run,
};
