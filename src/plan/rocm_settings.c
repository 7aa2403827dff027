#include "plan/rocm_settings.h"

#include "base/log.h"
#include "base/text.h"
#include "plan/rocm_cards.h"
#include "recipe/rocm_sonames.h"
#include "recipe/version_range.h"

#include <string.h>

enum origin { FROM_RECIPE, FROM_USER, FROM_HOST };

static bool choose_version(const json_t *variables, const struct gpu_options *options,
                           const struct rocm_install *install, char **version, enum origin *origin, struct error *err)
{
    const char *chosen = options->rocm_version ? options->rocm_version : options->rocm_variable;
    *origin = chosen ? FROM_USER : install->version ? FROM_HOST : FROM_RECIPE;
    if (!chosen)
        chosen = install->version ? install->version : json_text(variables, "rocm_version");
    return version_read("ROCm", chosen, version, err) ||
           (!options->rocm_version && *origin == FROM_USER && error_context(err, "ROCM_VERSION"));
}

/* An image can hold only a version that AMD's repository has. The last of those may load with a later one. */
static bool suit_image(const json_t *rules, const struct rocm_install *install, char **version, enum origin origin,
                       struct error *err)
{
    const char *last = json_text(rules, "last_packaged");
    if (!last || version_compare(*version, last) <= 0 || !version_in_range(*version, rules))
        return true;
    if (origin != FROM_HOST) {
        log_warn("the image's repository ends at ROCm %s, so it cannot install %s; an archive for %s loads with any "
                 "ROCm whose libraries have the same names",
                 last, *version, last);
        return true;
    }
    auto_free char *why = NULL;
    enum rocm_fit fit = rocm_sonames_compare(rules, last, install, &why);
    if (fit == ROCM_DIFFERS)
        return error_set(
                   err, STATUS_USAGE,
                   "the image's repository ends at ROCm %s, and an archive for that will not load with this machine's "
                   "%s: %s",
                   last, install->version, why) ||
               error_hint(err, "use this machine's ROCm with 'xlabuild build', or build for another machine with "
                               "--rocm-version");
    if (fit == ROCM_LOADS)
        log_info("the image's repository ends at ROCm %s, so building with that: this machine's %s has libraries of "
                 "the same names",
                 last, install->version);
    else
        log_warn("the image's repository ends at ROCm %s, so building with that; '%s' has no libraries to tell whether "
                 "it will load with this machine's %s",
                 last, install->root, install->version);
    return version_read("ROCm", last, version, err);
}

/* The recipe's version gives way to a card that needs a later one. Any other has been decided already. */
static bool suit_card(const struct rocm_card *card, char **version, enum origin origin, struct error *err)
{
    const char *oldest = json_text_or(card->rules, "oldest", "0");
    const char *best = json_text_or(card->rules, "best_from", oldest);
    if (version_compare(*version, best) >= 0)
        return true;
    if (origin == FROM_RECIPE) {
        auto_free char *dotted = xformat("%s%s", best, strchr(best, '.') ? "" : ".0");
        return version_read("ROCm", dotted, version, err);
    }
    auto_free char *series = version_series(oldest);
    if (version_compare(*version, series) < 0)
        return error_set(err, STATUS_USAGE, "%s needs ROCm %s or later, not %s", card->gfx, oldest, *version);
    log_warn("%s may not work before ROCm %s, and this is %s", card->gfx, best, *version);
    return true;
}

static bool check_version(const struct rocm_cards *cards, const json_t *rules, char **version, enum origin origin,
                          struct error *err)
{
    bool suits = true;
    for (size_t i = 0; suits && i < cards->count; i++)
        suits = !cards->items[i].target || suit_card(&cards->items[i], version, origin, err);
    if (suits && version_check("ROCm", *version, rules, err))
        return true;
    if (origin == FROM_HOST)
        return error_hint(err, "that is this machine's ROCm: replace it, or build for another with --rocm-version");
    return error_hint(err, "choose another version with --rocm-version");
}

static bool check_host_has(const struct rocm_install *install, const char *version, struct error *err)
{
    auto_free char *wanted = version_series(version);
    auto_free char *installed = install->version ? version_series(install->version) : NULL;
    if (!installed || text_equal(installed, wanted))
        return true;
    error_set(err, STATUS_USAGE, "a build without a container uses the ROCm %s in '%s', not %s", install->version,
              install->root, wanted);
    return error_hint(err, "point ROCM_PATH at that version, or use 'xlabuild docker'");
}

/* The recipe's list is known to compile with the recipe's version. An earlier compiler may not know its new cards. */
static void trim_recipes_list(json_t *variables, const json_t *rules, const char *version)
{
    if (!json_text(variables, "gfx") || version_compare(version, json_text(variables, "rocm_version")) >= 0)
        return;
    auto_strlist struct strlist kept = {0};
    auto_strlist struct strlist all = strlist_pieces(json_text(variables, "gfx"), ",");
    for (size_t i = 0; i < all.count; i++) {
        const json_t *card = json_object_get(json_at(rules, "cards"), all.items[i]);
        const char *oldest = json_text_or(card, "oldest", "0");
        if (version_compare(version, json_text_or(card, "compiles_from", oldest)) < 0) {
            log_info("leaving out %s, which ROCm %s does not support", all.items[i], version);
            continue;
        }
        if (version_compare(version, oldest) < 0)
            log_info("%s compiles with ROCm %s, but needs %s or later to run", all.items[i], version, oldest);
        strlist_add(&kept, all.items[i]);
    }
    auto_free char *list = strlist_join(&kept, ",");
    if (kept.count)
        json_set_text(variables, "gfx", list);
}

/* AMD's repository calls 6.4.0 "6.4", yet installs it in /opt/rocm-6.4.0. */
static void store_version(json_t *variables, const char *version, const char *hosts_root)
{
    auto_free char *release = text_ends(version, ".0") ? version_series(version) : xstrdup(version);
    auto_free char *packaged = xformat("/opt/rocm-%s", version);
    json_set_text(variables, "rocm_version", release);
    const char *real_path = hosts_root ? hosts_root : packaged;
    if (hosts_root || !json_text(variables, "rocm_path"))
        json_set_text(variables, "rocm_path", real_path);
    if (json_text(variables, "rocm_real_path"))
        json_set_text(variables, "rocm_real_path", real_path);
}

static bool set_version(json_t *variables, const json_t *rules, const struct rocm_cards *cards,
                        const struct rocm_install *install, const struct gpu_options *options, struct error *err)
{
    auto_free char *version = NULL;
    enum origin origin = FROM_RECIPE;
    if (!choose_version(variables, options, install, &version, &origin, err))
        return false;
    if (origin == FROM_HOST)
        log_info("found ROCm %s in '%s'", install->version, install->root);
    if ((!options->on_host && !suit_image(rules, install, &version, origin, err)) ||
        !check_version(cards, rules, &version, origin, err) ||
        (options->on_host && !check_host_has(install, version, err)))
        return false;
    if (origin == FROM_RECIPE)
        log_info("found no ROCm here, so building for %s; --rocm-version chooses another", version);
    else if (origin == FROM_USER && cards->detected && cards->count && !rocm_loads(rules, version, install))
        log_warn("an archive for ROCm %s will not load with this machine's ROCm %s", version, install->version);
    if (!cards->count)
        trim_recipes_list(variables, rules, version);
    store_version(variables, version, options->on_host ? install->root : NULL);
    return true;
}

bool rocm_settings_apply(json_t *variables, const json_t *rules, const struct gpu_options *options,
                         const struct host_facts *host, struct strlist *run_env, struct error *err)
{
    bool has_cards = json_text(variables, "gfx");
    bool has_version = json_text(variables, "rocm_version");
    if (!has_cards && !has_version)
        return true;

    auto_free struct rocm_cards *cards = xcalloc(1, sizeof *cards);
    if ((has_cards && !rocm_cards_choose(json_at(rules, "cards"), options->gfx, host, cards, err)) ||
        (has_version && !set_version(variables, rules, cards, &host->rocm, options, err)))
        return false;
    if (cards->count) {
        auto_free char *targets = rocm_cards_targets(cards);
        json_set_text(variables, "gfx", targets);
        rocm_cards_environment(cards, run_env);
    }
    return true;
}
