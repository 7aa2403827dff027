#include "pipeline/packs_stage.h"

#include "base/log.h"
#include "base/units.h"
#include "fetch/packs.h"

#include <inttypes.h>

enum { RETRIES = 3 };

bool packs_stage_wanted(const struct plan *plan)
{
    return !plan->options->analyze_only && (plan->options->cache_from.count || plan->shared_cache);
}

static bool tolerate(struct error *err)
{
    if (error_is_stop(err))
        return false;
    log_warn("%s; going on without it", err->message);
    error_clear(err);
    return true;
}

bool packs_stage_run(struct build *build, struct error *err)
{
    const struct plan *plan = build->plan;
    const struct build_options *options = plan->options;
    if (options->no_disk_cache || plan->remote.executor) {
        log_warn("no pack is imported, because this build uses no disk cache");
        return true;
    }
    struct pack_fetch fetch = {
        .cache = plan->slot.cache,
        .toolchain = build->runner.toolchain,
        .access = {options->variables.github_api,
                   options->variables.github_token,
                   "the token for GitHub",
                   {options->ca_cert, RETRIES}},
        .offline = options->offline,
    };
    auto_strlist struct strlist packs = {0};
    for_each (source, options->cache_from)
        packs_list(*source, &packs);
    for_each (pack, packs)
        if (!packs_import(&fetch, *pack, err) && !tolerate(err))
            return false;
    if (plan->shared_cache && !packs_import_released(&fetch, plan->shared_cache, plan->recipe, &plan->variant, err) &&
        !error_context(err, "the shared cache of '%s'", plan->shared_cache) && !tolerate(err))
        return false;
    build->imported = fetch.added.actions;
    log_info("imported %" PRIu64 " finished actions (%s)", fetch.added.actions, format_size(fetch.added.bytes).text);
    return true;
}
