#include "release/official_build.h"

#include "base/log.h"
#include "base/text.h"
#include "plan/dockerfile.h"
#include "plan/inputs.h"

static char *sorted_list(const char *list)
{
    auto_strlist struct strlist words = strlist_pieces(list, ",");
    strlist_sort(&words);
    return strlist_join(&words, ",");
}

bool official_build_is_on_host(const struct recipe *recipe, const struct variant *variant)
{
    json_auto_t *settings = variant_settings(recipe, variant);
    return !text_equal(variant->platform.abi, "gnu") || !json_text(settings, "image.base");
}

bool official_build_describe(const struct official_build *build, const struct variant *variant, const json_t *recorded,
                             json_t **description, struct error *err)
{
    json_auto_t *settings = variant_settings(build->recipe, variant);
    struct build_options options = {
        .store = build->store, .dry_run = true, .on_host = official_build_is_on_host(build->recipe, variant)};
    /* --gfx sorts its list. */
    auto_free char *cards = sorted_list(json_text_or(settings, "variables.gfx", ""));
    if (text_equal(cards, json_text(recorded, "variables.gfx")) &&
        !text_equal(cards, json_text(settings, "variables.gfx")))
        options.gpu.gfx = cards;

    auto_plan struct plan plan = {0};
    enum log_level level = log_set_level(LOG_QUIET);
    bool planned = plan_make(build->recipe, &options, variant, &(struct host_facts){variant->platform}, &plan, err);
    log_set_level(level);
    auto_free char *commit = NULL;
    auto_inputs struct inputs inputs = {0};
    if (!planned || (!options.on_host && !dockerfile_plan(&plan, err)) ||
        (plan.spec.git && !build->resolve(&plan, &commit, err)) ||
        !inputs_read(&plan, commit, options.on_host ? "" : NULL, &inputs, err))
        return false;
    *description = json_incref(inputs.description);
    return true;
}
