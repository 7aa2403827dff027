#include "archive/extract.h"
#include "archive/checksum.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "store/scan.h"

#include <stdio.h>
#include <string.h>

struct extract_args {
    const char *directory;
    const char *sha256;
    const char *checksums;
    bool json;
};

/* Three lists of the same length. An empty checksum is none. */
struct work {
    struct strlist archives;
    struct strlist destinations;
    struct strlist checksums;
};

static void work_clear(struct work *work)
{
    strlist_clear(&work->archives);
    strlist_clear(&work->destinations);
    strlist_clear(&work->checksums);
}

static char *folder_for(const char *parent, const char *archive)
{
    const char *name = path_basename(archive);
    size_t suffix = text_ends(name, ".tar.gz") ? strlen(".tar.gz") : text_ends(name, ".tgz") ? strlen(".tgz") : 0;
    auto_free char *stem = xstrndup(name, strlen(name) - suffix);
    return path_join(parent, path_stays_inside(stem) ? stem : name);
}

/* Each goes to a folder named after its slot; a slot that holds several gets one for each. */
static bool list_built(const struct store *store, const char *directory, struct work *work, struct error *err)
{
    auto_strlist struct strlist found = {0};
    auto_strlist struct strlist found_in = {0};
    auto_strlist struct strlist slots = {0};
    scan_archives(store, &found, &found_in);
    for (size_t i = 0; i < found.count; i++) {
        if (text_ends(found.items[i], ".tar.gz")) {
            strlist_add(&work->archives, found.items[i]);
            strlist_add(&slots, path_basename(found_in.items[i]));
        }
    }
    for (size_t i = 0; i < slots.count; i++) {
        auto_free char *folder = path_join(directory, slots.items[i]);
        bool shared =
            (i > 0 && text_equal(slots.items[i - 1], slots.items[i])) || text_equal(slots.items[i + 1], slots.items[i]);
        strlist_add_owned(&work->destinations, shared ? folder_for(folder, work->archives.items[i]) : steal(folder));
    }
    if (slots.count)
        return true;
    auto_free char *root = store_output(store);
    error_set(err, STATUS_USAGE, "there are no built archives under '%s'", root);
    return error_hint(err, "name an archive, or build one with 'xlabuild docker cpu'");
}

static bool list_named(const struct strlist *operands, const char *directory, struct work *work, struct error *err)
{
    for (size_t i = 0; i < operands->count; i++) {
        const char *archive = operands->items[i];
        auto_free char *folder = operands->count == 1 ? xstrdup(directory) : folder_for(directory, archive);
        if (strlist_has(&work->destinations, folder))
            return error_set(err, STATUS_USAGE, "two archives would be unpacked in '%s'", folder) ||
                   error_hint(err, "extract them one at a time, each with its own -C");
        strlist_add(&work->archives, archive);
        strlist_add(&work->destinations, folder);
    }
    return true;
}

static bool take_one_checksum(const struct extract_args *args, struct work *work, struct error *err)
{
    char hex[SHA256_HEX_SIZE];
    if (args->checksums || work->archives.count > 1)
        return error_set(err, STATUS_USAGE, "--sha256 is for one archive, and cannot go with --checksums") ||
               error_hint(err, "for several archives, give --checksums FILE alone");
    if (!sha256_parse(args->sha256, hex))
        return error_set(err, STATUS_USAGE, "--sha256: '%s' is not a SHA-256", args->sha256) ||
               error_hint(err, "give 64 hex digits, or a file of checksums with --checksums");
    strlist_add(&work->checksums, hex);
    return true;
}

static bool list_checksums(const struct extract_args *args, struct work *work, struct error *err)
{
    if (args->sha256)
        return take_one_checksum(args, work, err);
    auto_checksum_list struct checksum_list list = {0};
    if (args->checksums && !checksum_list_read(args->checksums, &list, err))
        return false;
    for (size_t i = 0; i < work->archives.count; i++) {
        const char *checksum = args->checksums ? checksum_list_find(&list, work->archives.items[i]) : "";
        if (!checksum)
            return error_set(err, STATUS_CHECK, "'%s' has no checksum for '%s'", args->checksums,
                             path_basename(work->archives.items[i])) ||
                   error_hint(err, "use the list from the same release, and keep the archive's name");
        strlist_add(&work->checksums, checksum);
    }
    return true;
}

static bool extract_one(const struct work *work, size_t index, json_t *results, struct error *err)
{
    const char *archive = work->archives.items[index];
    const char *checksum = *work->checksums.items[index] ? work->checksums.items[index] : NULL;
    auto_extract_result struct extract_result result = {0};
    if (!archive_extract(archive, checksum, work->destinations.items[index], &result, err))
        return false;
    log_info("%s '%s'%s", result.unchanged ? "already extracted" : "extracted", archive,
             checksum ? ", whose checksum is right" : "");
    if (results)
        json_array_append_new(results, json_pack("{so so ss sb sb so}", "archive", json_from_text(archive), "path",
                                                 json_from_text(result.folder), "sha256", result.sha256, "verified",
                                                 checksum != NULL, "unchanged", result.unchanged, "kept",
                                                 json_from_text(result.kept)));
    else
        puts(result.folder);
    return true;
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct extract_args *args = call->args;
    if (!args->directory)
        return error_set(err, STATUS_USAGE, "extract needs a folder to unpack in") ||
               error_hint(err, "add -C DIR; the archive's top folder there is replaced");
    auto_free char *directory = path_absolute(args->directory);
    CLEANUP(work_clear) struct work work = {0};
    if (!(call->operands.count ? list_named(&call->operands, directory, &work, err)
                               : list_built(&call->store, directory, &work, err)) ||
        !list_checksums(args, &work, err))
        return false;

    json_auto_t *results = args->json ? json_array() : NULL;
    for (size_t i = 0; i < work.archives.count; i++)
        if (!extract_one(&work, i, results, err))
            return false;
    json_auto_t *whole = results ? json_pack("{sO}", "archives", results) : NULL;
    if (whole)
        output_json(whole);
    return true;
}

static const struct option_spec options[] = {
    OPTION(.name = "directory", .letter = 'C', .value = "DIR", .help = "The folder to unpack in (required)",
           BIND(struct extract_args, directory)),
    OPTION(.name = "sha256", .value = "HEX", .help = "The checksum that the archive must have",
           BIND(struct extract_args, sha256)),
    OPTION(.name = "checksums", .value = "FILE",
           .help = "A list that must have each archive's checksum, such as a release's checksum.txt",
           BIND(struct extract_args, checksums)),
    OUTPUT_DIR_OPTION,
    JSON_OPTION(struct extract_args),
    {0},
};

const struct command extract_command = {
    .name = "extract",
    .section = "Archives",
    .operands = "[ARCHIVE...]",
    .summary = "Verify and unpack archives, whole or not at all",
    .description = "Replaces the archive's top folder in DIR, once the checksum and the gzip trailer are right, and "
                   "touches nothing else there. Files in it that xlabuild did not unpack are kept in TOP.kept. "
                   "A folder that already holds the same contents is left alone. Several "
                   "archives each get a folder in DIR. Without any, it unpacks all that were built. Prints each "
                   "unpacked folder.",
    .examples = WORDS("xlabuild extract " EXAMPLE_ARCHIVE("cpu") " -C cache",
                      "xlabuild extract *.tar.gz -C unpacked --checksums checksum.txt",
                      "xlabuild extract -C unpacked  # all of builds/output"),
    .most_operands = ANY_NUMBER,
    .groups = GROUPS({.options = options}),
    .args_size = sizeof(struct extract_args),
    .run = run,
};
