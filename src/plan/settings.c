#include "plan/settings.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "recipe/header_map.h"
#include "recipe/template.h"

#include <string.h>

static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

static bool existing_path(const char *option, const char *typed, bool folder, json_t **value, struct error *err)
{
    auto_free char *path = path_absolute(typed);
    if (!(folder ? fs_is_folder(path) : fs_is_file(path)))
        return error_set(err, STATUS_USAGE, "%s: there is no %s '%s'", option, folder ? "folder" : "file", path);
    *value = json_string(path);
    return *value || error_set(err, STATUS_USAGE, "%s: the path '%s' is not UTF-8", option, path);
}

static bool fold_git(json_t *source, struct error *err)
{
    const char *url = env_text("OPENXLA_GIT_REPO");
    const char *revision = env_text("OPENXLA_GIT_REV");
    if (url && url[0] == '-')
        return error_set(err, STATUS_USAGE, "OPENXLA_GIT_REPO: expected a git URL or path, found '%s'", url);
    if (url)
        json_set_text(source, "git", url);
    auto_free char *trimmed = revision ? text_trimmed(revision) : NULL;
    if (trimmed && (!text_only(trimmed, TEXT_ALNUM "_./+-") || trimmed[0] == '-'))
        return error_set(err, STATUS_USAGE, "OPENXLA_GIT_REV: expected a commit, tag or branch, found '%s'", revision);
    if (trimmed)
        json_set_text(source, "revision", trimmed);
    return true;
}

static bool fold_source(struct plan *plan, struct error *err)
{
    json_t *source = json_at(plan->settings, "source");
    if (plan->options->source) {
        json_t *folder = NULL;
        if (!existing_path("--source", plan->options->source, true, &folder, err))
            return false;
        json_object_clear(source);
        json_object_set_new(source, "folder", folder);
    }
    bool from_git = json_text(source, "git") && json_text(source, "revision");
    if (from_git == (json_text(source, "folder") != NULL)) {
        error_set(err, STATUS_USAGE, "%s: source: expected either 'git' and 'revision', or 'folder'",
                  plan->recipe->origin);
        return error_hint(err, "remove an inherited key by setting it to null");
    }
    if (from_git && !fold_git(source, err))
        return false;
    for (const char *const *name = WORDS("OPENXLA_GIT_REPO", "OPENXLA_GIT_REV"); !from_git && *name; name++)
        if (env_text(*name))
            log_warn("%s is ignored, because the source is the folder '%s'", *name, json_text(source, "folder"));

    for (size_t i = 0; i < plan->options->patches.count; i++) {
        json_t *patch = NULL;
        if (!existing_path("--patch", plan->options->patches.items[i], false, &patch, err))
            return false;
        json_array_append_new(member(plan->settings, "patches", json_array), patch);
    }
    return true;
}

json_t *settings_variables(const struct plan *plan)
{
    const struct platform *platform = &plan->variant.platform;
    auto_free char *bazel_platform =
        xformat("%s-%s", platform->os, text_equal(platform->arch, "aarch64") ? "arm64" : platform->arch);
    json_t *variables =
        json_pack("{ss ss ss ss ss ss}", "arch", platform->arch, "engine_arch", platform_engine_arch(platform),
                  "platform", platform->name, "target", plan->variant.target, "version", plan->recipe->version,
                  "bazel_platform", bazel_platform);
    json_object_set(variables, "bazel_version", json_at(plan->settings, "bazel.version"));
    json_object_update_missing(variables, json_at(plan->settings, "variables"));
    return variables;
}

static bool fill_templates(struct plan *plan, struct error *err)
{
    static const char *const templates[] = {"image.base",        "contents.downloads", "bazel.url",
                                            "bazel.environment", "needs.toolchain",    "bazel.flags"};
    json_auto_t *variables = settings_variables(plan);
    for (size_t i = 0; i < COUNT_OF(templates); i++) {
        if (text_equal(templates[i], "bazel.flags"))
            json_set_text(variables, "home", PLAN_HOME);
        if (!template_render_json(json_at(plan->settings, templates[i]), variables, err))
            return error_context(err, "%s: %s", plan->recipe->origin, templates[i]);
    }
    return true;
}

static bool fold_base_image(struct plan *plan, struct error *err)
{
    const char *base = plan->options->base_image;
    if (!base)
        return true;
    if (!text_only(base, TEXT_ALNUM "_.:/@-") || !strchr(TEXT_ALNUM, base[0])) {
        error_set(err, STATUS_USAGE, "--base-image: '%s' is not an image's name", base);
        return error_hint(err, "write it in full, such as docker.io/library/ubuntu:22.04");
    }
    json_set_text(member(plan->settings, "image", json_object), "base", base);
    return true;
}

/* Bazel names one ".lo" if it is always linked. */
static bool is_static_library(const char *name)
{
    return name && (text_ends(name, ".a") || text_ends(name, ".lo"));
}

static bool check_contents(const struct plan *plan, struct error *err)
{
    const json_t *contents = json_at(plan->settings, "contents");
    if (!json_object_size(json_at(contents, "libraries")))
        return error_set(err, STATUS_USAGE, "missing key 'contents.libraries': name at least one library to build");
    const char *name = NULL;
    json_t *label = NULL;
    json_object_foreach (json_at(contents, "libraries"), name, label) {
        if (!is_static_library(name) && !is_static_library(json_string_value(label)))
            continue;
        error_set(err, STATUS_USAGE, "contents.libraries.%s: a static library cannot go into an archive", name);
        return error_hint(err, "name a cc_binary with 'linkshared = True' that has it among its deps");
    }
    json_t *download = NULL;
    json_object_foreach (json_at(contents, "downloads"), name, download)
        if (!json_text(download, "url") || !json_text(download, "sha256"))
            return error_set(err, STATUS_USAGE, "contents.downloads.%s: expected both 'url' and 'sha256'", name);
    auto_header_map struct header_map map = {0};
    return header_map_compile(json_at(contents, "header_rules"), &map, err);
}

static bool check_likeness(const struct plan *plan, struct error *err)
{
    const json_t *targets = json_at(plan->recipe->json, "targets");
    const char *name = plan->variant.target;
    for (size_t steps = 0; name; steps++) {
        if (!json_object_get(targets, name) || steps > json_object_size(targets))
            return error_set(err, STATUS_USAGE, "targets.%s: 'like' leads to '%s', which is %s", plan->variant.target,
                             name, json_object_get(targets, name) ? "in a circle" : "no target");
        name = json_text(json_object_get(targets, name), "like");
    }
    return true;
}

bool settings_resolve(struct plan *plan, struct error *err)
{
    plan->settings = variant_settings(plan->recipe, &plan->variant);
    member(plan->settings, "variables", json_object);
    struct gpu_options gpu = plan->options->gpu;
    gpu.on_host = plan->options->on_host;
    /* The GPU's first, because they name the slot even if the rest fails. */
    if (!gpu_settings_apply(plan->settings, &gpu, &plan->run_env, err) || !fold_source(plan, err) ||
        !fill_templates(plan, err) || !fold_base_image(plan, err))
        return false;
    return (check_likeness(plan, err) && check_contents(plan, err)) || error_context(err, "%s", plan->recipe->origin);
}
