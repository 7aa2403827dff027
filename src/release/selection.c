#include "release/selection.h"

#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "plan/dockerfile.h"
#include "recipe/resource.h"
#include "release/official_build.h"

#include <string.h>

static const struct {
    const char *platform;
    const char *runner;
} hosted_runners[] = {
    {"x86_64-linux-gnu", "ubuntu-24.04"},
    {"aarch64-linux-gnu", "ubuntu-24.04-arm"},
    {"x86_64-darwin", "macos-15-intel"},
    {"aarch64-darwin", "macos-15"},
};

struct chosen {
    LIST_OF(struct variant);
};

static void chosen_clear(struct chosen *chosen)
{
    free(chosen->items);
}

static void choose(struct chosen *chosen, const struct variant *variant)
{
    for (size_t i = 0; i < chosen->count; i++)
        if (text_equal(chosen->items[i].target, variant->target) &&
            platform_equal(&chosen->items[i].platform, &variant->platform))
            return;
    *list_push(chosen) = *variant;
}

static bool takes_cards(const struct recipe *recipe, const struct variant *variant)
{
    json_auto_t *settings = variant_settings(recipe, variant);
    return json_text(settings, "variables.gfx") || json_text(settings, "variables.rocm_version");
}

static bool choose_all(const struct recipe *recipe, const struct selection *selection, struct chosen *chosen,
                       struct error *err)
{
    struct platform usual = platform_linux("x86_64");
    auto_free struct released_variant *released = NULL;
    size_t count = 0;
    if (!variant_list_released(recipe, &released, &count, err))
        return false;
    auto_free char *lower = text_lower(xstrdup(selection->targets ?: ""));
    auto_strlist struct strlist names = strlist_pieces(lower, ", \t\r\n");
    if (!names.count && (selection->gfx || selection->rocm_version)) {
        json_each (name, target, json_at(recipe->json, "targets"))
            if (takes_cards(recipe, &(struct variant){name, usual}))
                strlist_add(&names, name);
    }
    for (size_t i = 0; !names.count && i < count; i++)
        choose(chosen, &released[i].variant);
    for (size_t n = 0; n < names.count; n++) {
        struct variant variant;
        if (!variant_select(recipe, names.items[n], &usual, &variant, err))
            return false;
        bool is_released = false;
        for (size_t i = 0; i < count; i++) {
            if (text_equal(released[i].variant.target, names.items[n])) {
                choose(chosen, &released[i].variant);
                is_released = true;
            }
        }
        if (!is_released)
            choose(chosen, &variant);
    }
    if (chosen->count)
        return true;
    error_set(err, STATUS_USAGE, "the recipe '%s' lists no archive to release", recipe->name);
    return error_hint(err, "name the targets, or list them under \"release.platforms\" in the recipe");
}

static json_t *object_under(json_t *parent, const char *key)
{
    if (!json_is_object(json_object_get(parent, key)))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

static bool add_to_release(const struct recipe *recipe, const struct variant *variant, json_t *platforms,
                           struct error *err)
{
    const char *name = variant->platform.name;
    json_t *entry = object_under(platforms, name);
    if (!json_at(entry, "targets"))
        json_object_set_new(entry, "targets", json_array());
    json_array_append_new(json_at(entry, "targets"), json_string(variant->target));
    if (json_text(json_object_get(json_at(recipe->json, "release.platforms"), name), "runner"))
        return true;
    for (size_t i = 0; i < COUNT_OF(hosted_runners); i++)
        if (text_equal(hosted_runners[i].platform, name))
            json_set_text(entry, "runner", hosted_runners[i].runner);
    if (json_text(entry, "runner"))
        return true;
    error_set(err, STATUS_USAGE, "GitHub has no runner for %s", name);
    return error_hint(err, "name one of your own as \"release.platforms.%s.runner\" in the recipe", name);
}

/* The plan has turned each card into the target that it runs, and has moved to a ROCm that knows them. */
static void record_cards(const struct plan *plan, json_t *change)
{
    json_t *scope = change;
    for (const char *const *key =
             WORDS("targets", plan->variant.target, "platforms", plan->variant.platform.name, "variables");
         *key; key++)
        scope = object_under(scope, *key);
    for (const char *const *name = WORDS("gfx", "rocm_version"); *name; name++)
        if (plan_variable(plan, *name))
            json_set_text(scope, *name, plan_variable(plan, *name));
}

static bool plan_one(const struct recipe *recipe, const struct variant *variant, const struct gpu_options *gpu,
                     json_t *change, struct strlist *run_env, struct error *err)
{
    struct build_options options = {
        .dry_run = true, .on_host = official_build_is_on_host(recipe, variant), .gpu = *gpu};
    auto_plan struct plan plan = {0};
    enum log_level level = log_set_level(LOG_QUIET);
    bool planned = plan_make(recipe, &options, variant, &(struct host_facts){variant->platform}, &plan, err);
    log_set_level(level);
    if (!planned || (!options.on_host && !dockerfile_plan(&plan, err)))
        return false;
    if ((gpu->gfx || gpu->rocm_version) && takes_cards(recipe, variant))
        record_cards(&plan, change);
    for (size_t i = 0; run_env && i < plan.run_env.count; i++)
        strlist_add_once(run_env, plan.run_env.items[i]);
    return true;
}

/* As "extends" takes it. */
static char *reference_to(const struct recipe *recipe)
{
    const char *name = path_basename(recipe->origin);
    return text_starts(recipe->origin, RESOURCE_BUILTIN) ? xstrndup(name, strlen(name) - strlen(".json"))
                                                         : xstrdup(recipe->origin);
}

bool selection_apply(struct recipe *recipe, const struct selection *selection, json_t **change, struct strlist *run_env,
                     struct error *err)
{
    CLEANUP(chosen_clear) struct chosen chosen = {0};
    if (!choose_all(recipe, selection, &chosen, err))
        return false;
    json_auto_t *own = json_object();
    json_t *platforms = object_under(object_under(own, "release"), "platforms");
    json_each (name, entry, json_at(recipe->json, "release.platforms"))
        json_object_set_new(platforms, name, json_null());

    struct gpu_options gpu = {.gfx = selection->gfx, .rocm_version = selection->rocm_version};
    json_auto_t *variables = json_object();
    for (const struct variant *variant = chosen.items; variant < chosen.items + chosen.count; variant++) {
        json_auto_t *settings = variant_settings(recipe, variant);
        json_object_update(variables, json_at(settings, "variables"));
        if (!plan_one(recipe, variant, &gpu, own, run_env, err) || !add_to_release(recipe, variant, platforms, err))
            return false;
    }
    if (!gpu_options_check_used(variables, &gpu, err))
        return false;

    auto_free char *parent = reference_to(recipe);
    *change = json_pack("{si so}", "format", 1, "extends", json_from_text(parent));
    json_object_update(*change, own);
    json_merge(recipe->json, own);
    return true;
}
