#include "release/official_build.h"

#include "base/path.h"
#include "base/text.h"
#include "plan/cuda_settings.h"
#include "plan/dockerfile.h"
#include "plan/inputs.h"
#include "plan/settings.h"
#include "recipe/resource.h"
#include "recipe/template.h"
#include "store/layout.h"

static char *sorted_list(const char *list)
{
    auto_strlist struct strlist words = {0};
    strlist_split(&words, list, ",");
    strlist_sort(&words);
    return strlist_join(&words, ",");
}

/* --gfx sorts its list, 6.4.0 becomes 6.4, and a ROCm path that the recipe leaves open follows from the version. */
static void adopt_rocm_spellings(json_t *variables, const json_t *recorded)
{
    auto_free char *our_cards = sorted_list(json_text_or(variables, "gfx", ""));
    auto_free char *their_cards = sorted_list(json_text_or(recorded, "gfx", ""));
    if (*our_cards && text_equal(our_cards, their_cards))
        json_object_set(variables, "gfx", json_at(recorded, "gfx"));
    const char *version = json_text(variables, "rocm_version");
    if (!version)
        return;
    if (version_compare(version, json_text_or(recorded, "rocm_version", "0")) == 0)
        json_object_set(variables, "rocm_version", json_at(recorded, "rocm_version"));
    if (!json_text(variables, "rocm_path"))
        json_set_text(variables, "rocm_path", json_text_or(recorded, "rocm_path", ""));
    /* It follows from the version, which is compared. */
    if (json_text(variables, "rocm_real_path") && json_text(recorded, "rocm_real_path"))
        json_object_set(variables, "rocm_real_path", json_at(recorded, "rocm_real_path"));
}

static bool resolve_settings(struct plan *plan, const json_t *recorded, struct error *err)
{
    plan->settings = variant_settings(plan->recipe, &plan->variant);
    if (!json_at(plan->settings, "variables"))
        json_object_set_new(plan->settings, "variables", json_object());
    json_t *own = json_at(plan->settings, "variables");
    adopt_rocm_spellings(own, json_at(recorded, "variables"));
    if (!cuda_settings_apply(own, json_at(plan->settings, "cuda"), &plan->options->gpu, err))
        return false;

    json_auto_t *variables = settings_variables(plan);
    json_set_text(variables, "home", PLAN_HOME);
    for (const char *const *path = WORDS("image.base", "contents.downloads", "bazel.environment", "bazel.flags"); *path;
         path++)
        if (!template_render_json(json_at(plan->settings, *path), variables, err))
            return false;
    const char *group = NULL;
    json_t *flags = NULL;
    json_object_foreach (json_at(plan->settings, "bazel.flags"), group, flags)
        json_add_texts(&plan->flags, flags);
    strlist_addf(&plan->flags, "--compilation_mode=%s", plan->mode);
    return true;
}

/* They are never made. They only say what a source folder leaves out. */
static void choose_paths(struct plan *plan, const char *output_dir)
{
    auto_free char *root = recipe_output_root(output_dir);
    plan->slot_folder = path_join(root, plan->variant.target);
    plan->archive = path_join(plan->slot_folder, plan->recipe->archive);
    plan->cache = cache_root(NULL);
    plan->work = xformat("%s/" CACHE_WORK "/%s", plan->cache, plan->variant.target);
}

/* A folder is hashed here, because inputs_read would use a part of the cache that needs a build's lock. */
static bool describe_source(const struct official_build *build, const struct plan *plan, json_t *source,
                            struct error *err)
{
    const char *folder = json_text(plan->settings, "source.folder");
    if (folder) {
        auto_strlist struct strlist ignored = {0};
        char hex[SHA256_HEX_SIZE];
        inputs_ignored_paths(plan, &ignored);
        if (!resource_hash(folder, &ignored, hex, err))
            return false;
        json_set_text(source, "folder", hex);
        return true;
    }
    if (!json_text(plan->settings, "source.git") || !json_text(plan->settings, "source.revision"))
        return error_set(err, STATUS_USAGE, "source: expected either 'git' and 'revision', or 'folder'");
    auto_free char *commit = NULL;
    if (!build->resolve(plan, &commit, err))
        return false;
    json_set_text(source, "revision", commit);
    return true;
}

bool official_build_describe(const struct official_build *build, const struct variant *variant, const json_t *recorded,
                             json_t **description, struct error *err)
{
    struct build_options options = {.output_dir = build->output_dir};
    auto_plan struct plan plan = {.recipe = build->recipe, .options = &options, .variant = *variant, .mode = "opt"};
    choose_paths(&plan, build->output_dir);
    if (!resolve_settings(&plan, recorded, err))
        return false;
    options.on_host = !text_equal(variant->platform.abi, "gnu") || !json_text(plan.settings, "image.base");
    if (!options.on_host && !dockerfile_plan(&plan, err))
        return false;

    json_auto_t *source = json_object();
    auto_inputs struct inputs inputs = {0};
    if (!describe_source(build, &plan, source, err) ||
        !inputs_read(&plan, json_text_or(source, "revision", ""), options.on_host ? "" : NULL, &inputs, err))
        return false;
    json_object_set(inputs.description, "source", source);
    *description = json_incref(inputs.description);
    return true;
}
