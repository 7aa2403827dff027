/* `cache export` and `cache import`. */
#include "base/log.h"
#include "base/path.h"
#include "base/units.h"
#include "cli/build_command.h"
#include "cli/output.h"
#include "cli/release_command.h"
#include "fetch/packs.h"
#include "net/http_url.h"
#include "store/actions.h"
#include "store/cache.h"

#include <inttypes.h>
#include <stdio.h>

struct export_args {
    const char *output;
    uint64_t max_size;
    bool only_new;
    bool only_used;
    bool json;
};

struct import_args {
    struct http_settings network;
    bool json;
};

static void report(const char *did, const struct cache_tally *tally, const struct strlist *packs, bool as_json)
{
    json_auto_t *result =
        json_pack("{so sI sI sI}", "packs", json_from_list(packs), "actions", (json_int_t)tally->actions, "entries",
                  (json_int_t)tally->entries, "bytes", (json_int_t)tally->bytes);
    log_info("%s %" PRIu64 " finished actions (%s)", did, tally->actions, format_size(tally->bytes).text);
    if (as_json)
        output_json(result);
}

static bool run_export(const struct invocation *call, struct error *err)
{
    const struct export_args *args = call->args;
    if (!args->output)
        return error_set(err, STATUS_USAGE, "'cache export' needs the name of the pack to write") ||
               error_hint(err, "add -o NAME" CACHE_PACK_SUFFIX);
    if (args->max_size < MIB)
        return error_set(err, STATUS_USAGE, "--max-size: a pack needs at least 1M");
    auto_free char *cache = store_cache(&call->store);
    auto_free char *path = path_absolute(args->output);
    auto_strlist struct strlist paths = {0};
    struct cache_tally tally = {0};
    if (!cache_export(&(struct cache_export){cache, path, args->max_size, args->only_new, args->only_used}, &paths,
                      &tally, err))
        return false;
    report("exported", &tally, &paths, args->json);
    for (size_t i = 0; !args->json && i < paths.count; i++)
        puts(paths.items[i]);
    return true;
}

/* Only a build can tell which toolchain is wanted. The one that built last here is the likeliest. */
static void compare_with_last_build(const char *cache, const struct strlist *keys_before)
{
    const char *last = NULL;
    int64_t last_time = -1;
    for_each (key, *keys_before) {
        auto_free char *folder = actions_folder(cache, *key);
        if (actions_last_start(folder) > last_time) {
            last = *key;
            last_time = actions_last_start(folder);
        }
    }
    if (last)
        actions_warn_of_imports(cache, last);
}

static bool run_import(const struct invocation *call, struct error *err)
{
    const struct import_args *args = call->args;
    auto_free char *cache = store_cache(&call->store);
    auto_strlist struct strlist packs = {0};
    auto_strlist struct strlist shown = {0};
    auto_strlist struct strlist keys = {0};
    auto_lock struct lock lock = LOCK_INIT;
    struct pack_fetch fetch = {.cache = cache, .access.network = args->network};
    for_each (source, call->operands)
        packs_list(*source, &packs);
    if (!packs.count)
        return error_set(err, STATUS_USAGE, "there is no file *" CACHE_PACK_SUFFIX " in '%s'", call->operands.items[0]);
    if (!cache_share(cache, &lock, err))
        return false;
    actions_toolchains(cache, &keys);
    for_each (pack, packs) {
        if (!packs_import(&fetch, *pack, err))
            return false;
        strlist_add_owned(&shown, http_url_is_valid(*pack) ? http_url_redact(*pack) : xstrdup(*pack));
    }
    compare_with_last_build(cache, &keys);
    report("imported", &fetch.added, &shown, args->json);
    return true;
}

static const struct option_spec export_options[] = {
    OPTION(.name = "output", .letter = 'o', .value = "FILE", .help = "The pack to write",
           BIND(struct export_args, output)),
    OPTION(.name = "new", .help = "Leave out what was imported", BIND(struct export_args, only_new)),
    OPTION(.name = "used", .help = "Leave out what the last build neither made nor took from the cache",
           BIND(struct export_args, only_used)),
    OPTION(.name = "max-size", .value = "SIZE",
           .help = "Go on in NAME.2" CACHE_PACK_SUFFIX " before a file passes this size (default: just under 2G)",
           BIND(struct export_args, max_size)),
    CACHE_DIR_OPTION,
    JSON_OPTION(struct export_args),
    {0},
};

static const struct option_spec import_options[] = {CACHE_DIR_OPTION, JSON_OPTION(struct import_args), {0}};

const struct command cache_export_command = {
    .name = "cache export",
    .section = "Build",
    .summary = "Write the cache's finished actions as a pack, for another machine",
    .description = "A pack is a tar compressed with zstd, small enough for a release. Prints the path of each file "
                   "that it writes.",
    .examples = WORDS("xlabuild cache export -o all" CACHE_PACK_SUFFIX,
                      "xlabuild cache export --new -o shard-3" CACHE_PACK_SUFFIX),
    .groups = GROUPS({.options = export_options}),
    .args_size = sizeof(struct export_args),
    .defaults = &(const struct export_args){.max_size = 2 * GIB - 1},
    .run = run_export,
};

const struct command cache_import_command = {
    .name = "cache import",
    .section = "Build",
    .operands = "PACK...",
    .summary = "Verify packs, and add their finished actions to the cache",
    .description =
        "A PACK is a file, a folder of them or a URL. One that is cut or altered gives status 5, and changes nothing. "
        "A pack's code ends up in your archives, so import only those of someone you trust.",
    .examples = WORDS("xlabuild cache import shard-*" CACHE_PACK_SUFFIX),
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .groups = GROUPS({.options = import_options}, {"Network", network_options, offsetof(struct import_args, network)}),
    .args_size = sizeof(struct import_args),
    .defaults = &(const struct import_args){.network.retries = HTTP_DEFAULT_RETRIES},
    .run = run_import,
};
