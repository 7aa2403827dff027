#include "archive/pack_folder.h"
#include "base/log.h"
#include "base/path.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/config.h"
#include "cli/output.h"

#include <inttypes.h>
#include <stdio.h>

struct pack_args {
    const char *output;
    int jobs;
    bool json;
};

static void print_result(const char *path, const struct pack_result *result, bool as_json)
{
    json_auto_t *json = json_pack("{so ss sI sI sI}", "path", json_from_text(path), "sha256", result->sha256, "size",
                                  (json_int_t)result->size, "files", (json_int_t)result->files, "unpacked_size",
                                  (json_int_t)result->unpacked_size);
    log_info("packed %" PRIu64 " file%s, %s, into %s with SHA-256 %s", result->files, result->files == 1 ? "" : "s",
             format_size(result->unpacked_size).text, format_size(result->size).text, result->sha256);
    if (as_json)
        output_json(json);
    else
        puts(path);
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct pack_args *args = call->args;
    if (!args->output)
        return error_set(err, STATUS_USAGE, "pack needs the name of the archive to write") ||
               error_hint(err, "add -o FILE.tar.gz");
    auto_free char *path = path_absolute(args->output);
    auto_pack_list struct pack_list list = {0};
    struct pack_result result;
    if (!pack_list_add_folder(&list, call->operands.items[0], path, err) ||
        !pack_time(config_variable("SOURCE_DATE_EPOCH"), &list.mtime, err) ||
        !pack_write_sparing(&list, path, args->jobs, &result, err))
        return false;
    print_result(path, &result, args->json);
    return true;
}

static const struct option_spec options[] = {
    OPTION(.name = "output", .letter = 'o', .value = "FILE", .help = "The archive to write",
           BIND(struct pack_args, output)),
    OPTION(.name = "jobs", .letter = 'j', .value = "N", .env = "XLABUILD_JOBS", .least = 1,
           .help = "Threads to compress with (default: one for each processor)", BIND(struct pack_args, jobs)),
    JSON_OPTION(struct pack_args),
    {0},
};

const struct command pack_command = {
    .name = "pack",
    .section = "Archives",
    .operands = "DIR",
    .summary = "Pack a folder into a reproducible .tar.gz",
    .description = "The last component of DIR becomes the archive's root. Links are stored as copies. Order, owners, "
                   "modes and times are fixed, and SOURCE_DATE_EPOCH sets the time. The bytes are the same for any "
                   "number of threads. Prints the archive's path.",
    .examples = WORDS("xlabuild pack out/xla_extension -o xla_extension.tar.gz",
                      "xlabuild pack out/xla_extension -o xla_extension.tar.gz --json  # with its SHA-256"),
    .least_operands = 1,
    .most_operands = 1,
    .groups = GROUPS({.options = options}),
    .args_size = sizeof(struct pack_args),
    .run = run,
};
