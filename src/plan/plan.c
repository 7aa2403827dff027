#include "plan/plan.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/process.h"
#include "base/secrets.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/units.h"
#include "engine/container.h"
#include "plan/dockerfile.h"
#include "plan/settings.h"
#include "plan/user_flags.h"
#include "store/layout.h"

static bool starting_platform(const struct build_options *options, struct platform *platform, struct error *err)
{
    if (!platform_wanted(platform, err))
        return false;
    const char *arch = options->arch ? platform_arch(options->arch) : platform->arch;
    if (!arch) {
        error_set(err, STATUS_USAGE, "--arch: unknown processor '%s'", options->arch);
        return error_hint(err, "choose from: x86_64, aarch64");
    }
    if (!options->on_host && !env_text("XLA_TARGET_PLATFORM")) {
        *platform = platform_linux(arch);
        return true;
    }
    auto_free char *name = xformat("%s-%s-%s", arch, platform->os, platform->abi ? platform->abi : "");
    return platform_parse(name, platform, err);
}

static bool check_platform(const struct plan *plan, struct error *err)
{
    const struct platform *platform = &plan->variant.platform;
    const char *arch = plan->options->arch;
    if (arch && !text_equal(platform_arch(arch), platform->arch))
        return error_set(err, STATUS_USAGE, "--arch %s contradicts the target's platform, %s", arch, platform->name);
    if (!variant_is_buildable(plan->recipe, &plan->variant)) {
        error_set(err, STATUS_USAGE, "'%s' cannot be built for %s", plan->variant.target, platform->name);
        return error_hint(err, "'xlabuild targets' lists each target's platforms");
    }
    struct platform runs = plan->options->on_host ? platform_host() : platform_linux(platform->arch);
    if (platform_equal(&runs, platform))
        return true;
    error_set(err, STATUS_HOST, "cannot build for %s %s", platform->name,
              plan->options->on_host ? "on this host" : "in a container");
    if (text_equal(platform->abi, "gnu"))
        return error_hint(err, "use 'xlabuild docker %s-%s'", platform->name, plan->variant.target);
    return error_hint(err, "run 'xlabuild build' on a machine of that kind");
}

static bool collect_flags(struct plan *plan, struct error *err)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_at(plan->settings, "bazel.flags"), name, value)
        json_add_texts(&plan->flags, value);
    strlist_addf(&plan->flags, "--compilation_mode=%s", plan->mode);

    for (size_t i = 0; i < plan->flags.count; i++)
        secrets_add(secrets_in_setting(plan->flags.items[i]));

    json_object_foreach (json_at(plan->settings, "contents.libraries"), name, value)
        strlist_add_once(&plan->labels, json_string_value(value));
    if (json_text(plan->settings, "contents.headers"))
        strlist_add(&plan->labels, json_text(plan->settings, "contents.headers"));

    const char *engine_flags = plan->options->on_host ? NULL : env_text("XLA_DOCKER_FLAGS");
    if (engine_flags && !shell_split(engine_flags, &plan->engine_flags, err))
        return error_context(err, "XLA_DOCKER_FLAGS");
    for (size_t i = 0; i < plan->engine_flags.count; i++)
        secrets_add(secrets_in_setting(plan->engine_flags.items[i]));
    return user_flags_collect(plan->options->bazel_flags, &plan->flags, &plan->user_flags, err);
}

/* The target, and whatever else would make two builds collide. */
static char *slot_name(const struct plan *plan)
{
    auto_strlist struct strlist parts = {0};
    const char *rocm = json_text(plan->settings, "variables.rocm_version");
    if (!text_equal(plan->recipe->name, RECIPE_DEFAULT))
        strlist_add(&parts, plan->recipe->name);
    strlist_add(&parts, plan->variant.target);
    if (rocm && text_only(rocm, TEXT_ALNUM "._"))
        strlist_add(&parts, rocm);
    if (!text_equal(plan->variant.platform.arch, platform_host().arch))
        strlist_add(&parts, plan->variant.platform.arch);
    if (!text_equal(plan->mode, "opt"))
        strlist_add(&parts, plan->mode);
    return strlist_join(&parts, "-");
}

static void choose_paths(struct plan *plan)
{
    const struct build_options *options = plan->options;
    auto_free char *name = variant_archive_name(plan->recipe, &plan->variant);
    bool upstream_cache = options->on_host && !options->output_dir;
    auto_free char *slots =
        upstream_cache ? recipe_cache_folder(plan->recipe, "slots") : recipe_output_root(options->output_dir);
    plan->slot = slot_name(plan);
    plan->slot_folder = path_join(slots, plan->slot);
    auto_free char *archives = upstream_cache ? recipe_cache_folder(plan->recipe, "build")
                                              : xformat("%s/cache/%s/build", plan->slot_folder, plan->recipe->version);
    plan->archive = path_join(archives, name);
    plan->cache = cache_root(options->cache_dir);
    plan->work = xformat("%s/" CACHE_WORK "/%s%s", plan->cache, plan->slot, options->on_host ? ".host" : "");
}

bool plan_downloads_bazel(const struct plan *plan)
{
    return !plan->options->bazel && json_text(plan->settings, "bazel.url");
}

char *plan_bazel_release(const struct plan *plan)
{
    json_auto_t *variables = settings_variables(plan);
    return xformat("%s-%s", json_text_or(variables, "bazel_version", ""), json_text(variables, "bazel_platform"));
}

static bool choose_bazel(struct plan *plan, struct error *err)
{
    const char *typed = plan->options->bazel;
    if (plan_downloads_bazel(plan)) {
        if (!json_text(plan->settings, "bazel.version"))
            return error_set(err, STATUS_USAGE, "%s: 'bazel.url' needs 'bazel.version'", plan->recipe->origin);
        auto_free char *release = plan_bazel_release(plan);
        plan->bazel = xformat("%s/" CACHE_DOWNLOADS "/bazel-%s/bazel", plan->cache, release);
    } else if (typed) {
        auto_free char *file = path_absolute(typed);
        plan->bazel = process_find(fs_is_file(file) ? file : typed);
        if (!plan->bazel)
            return error_set(err, STATUS_USAGE, "--bazel: '%s' is not a program that can be run", typed);
    }
    return true;
}

static bool check_mounts(const struct plan *plan, struct error *err)
{
    if (!container_check_path(plan->work, err))
        return error_hint(err, "choose another folder with --cache-dir");
    return !plan->bazel || container_check_path(plan->bazel, err) || error_context(err, "--bazel");
}

/* The work folder is emptied for every build. Someone who edited the workspace in `shell` may well name it. */
static bool check_survives(const struct plan *plan, const char *input, struct error *err)
{
    auto_free char *work = realpath(plan->work, NULL);
    auto_free char *real = input ? realpath(input, NULL) : NULL;
    if (!work || !real || !path_is_under(real, work))
        return true;
    error_set(err, STATUS_USAGE, "'%s' lies in the work folder, which this build would empty", input);
    return error_hint(err, "copy it out of '%s' first", plan->cache);
}

/* A cache inside the source is left out of the copy, but only under the name by which the source reaches it. */
static bool check_source_apart(const struct plan *plan, const char *source, struct error *err)
{
    auto_free char *real_cache = realpath(plan->cache, NULL);
    auto_free char *real_source = source ? realpath(source, NULL) : NULL;
    if (!real_cache || !real_source || !path_is_under(real_cache, real_source) ||
        (path_is_under(plan->cache, source) && !text_equal(real_cache, real_source)))
        return true;
    error_set(err, STATUS_USAGE, "the source '%s' would be copied into itself, because it holds the cache", source);
    return error_hint(err, "choose another folder with --cache-dir");
}

static bool check_all_survive(const struct plan *plan, json_t *value, struct error *err)
{
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member)
        if (!check_all_survive(plan, member, err))
            return false;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!check_all_survive(plan, json_array_get(value, i), err))
            return false;
    return check_survives(plan, json_string_value(value), err);
}

static bool check_inputs_survive(const struct plan *plan, struct error *err)
{
    for (const char *const *key = WORDS("patches", "files", "repository_patches"); *key; key++)
        if (!check_all_survive(plan, json_at(plan->settings, *key), err))
            return false;
    const char *source = json_text(plan->settings, "source.folder");
    return check_survives(plan, source, err) && check_source_apart(plan, source, err);
}

bool plan_make(const struct recipe *recipe, const struct build_options *options, const char *operand, struct plan *plan,
               struct error *err)
{
    *plan = (struct plan){.recipe = recipe, .options = options, .mode = options->mode ? options->mode : "opt"};
    struct platform platform;
    if (!starting_platform(options, &platform, err) ||
        !variant_select(recipe, operand, &platform, &plan->variant, err) || !check_platform(plan, err))
        return false;
    bool resolved = settings_resolve(plan, err);
    choose_paths(plan);
    return resolved && collect_flags(plan, err) && remote_read(options, &plan->remote, err) &&
           check_inputs_survive(plan, err) && choose_bazel(plan, err) &&
           (options->on_host || (check_mounts(plan, err) && dockerfile_plan(plan, err)));
}

uint64_t plan_need(const struct plan *plan, const char *name)
{
    uint64_t bytes = 0;
    return parse_size(json_text_or(json_at(plan->settings, "needs"), name, ""), &bytes) ? bytes : 0;
}

void plan_clear(struct plan *plan)
{
    struct strlist *lists[] = {&plan->flags, &plan->user_flags, &plan->labels, &plan->engine_flags, &plan->run_env};
    char *texts[] = {plan->dockerfile, plan->dockerfile_without_ca, plan->image,   plan->bazel,
                     plan->slot,       plan->slot_folder,           plan->archive, plan->cache,
                     plan->work};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strlist_clear(lists[i]);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    remote_clear(&plan->remote);
    json_decref(plan->settings);
    *plan = (struct plan){0};
}
