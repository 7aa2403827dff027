#include "doctor/subject.h"

#include "audit/origin.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "host/system.h"

bool subject_make(struct subject *subject, const struct recipe *recipe, const struct variant *variant, const char *path,
                  json_t *info, struct error *err)
{
    struct subject made = {recipe, *variant, path ? xstrdup(path) : NULL, json_incref(info),
                           variant_settings(recipe, variant)};
    subject_clear(subject);
    *subject = made;
    if (!json_at(subject->settings, "variables"))
        json_object_set_new(subject->settings, "variables", json_object());
    json_each (name, value, json_at(info, "variables")) {
        if (json_is_string(value))
            json_object_set(json_at(subject->settings, "variables"), name, value);
        else if (json_is_null(value))
            json_object_del(json_at(subject->settings, "variables"), name);
    }
    return runtime_needs_read(subject->settings, &subject->needs, err);
}

/* Upstream builds what it releases with the recipe's settings, but everybody's ROCm archive is another. */
static bool make_from_info(struct subject *subject, const struct recipe *recipe, const struct variant *variant,
                           const char *path, json_t *info, struct error *err)
{
    json_auto_t *settings = variant_settings(recipe, variant);
    if (!json_text(settings, "variables.gfx") || json_text(info, "variables.gfx"))
        return subject_make(subject, recipe, variant, path, info, err);
    auto_strlist struct strlist targets = {0};
    if (!origin_read_gfx(path, &targets, err))
        return false;
    auto_free char *gfx = strlist_join(&targets, ",");
    json_auto_t *seen = json_pack("{s{sn}}", "variables", "rocm_version");
    if (targets.count)
        json_set_text(json_at(seen, "variables"), "gfx", gfx);
    json_object_update(json_at(seen, "variables"), json_at(info, "variables"));
    return subject_make(subject, recipe, variant, path, seen, err);
}

bool subject_read(struct subject *subject, const struct recipe *recipe, const struct variant *variant, const char *path,
                  struct error *err)
{
    json_auto_t *info = NULL;
    return origin_read(path, &info, err) && make_from_info(subject, recipe, variant, path, info, err);
}

/* The archive of a recipe that is not at hand says enough of itself. */
static bool variant_from_info(const json_t *info, struct variant *variant)
{
    auto_error struct error unknown = {0};
    auto_free char *name = origin_archive_name(info);
    variant->target = json_text(info, "target");
    return name && platform_parse(json_text(info, "platform"), &variant->platform, &unknown);
}

bool subject_identify(struct subject *subject, struct recipe *recipe, bool keep_recipe, const char *wanted,
                      const char *path, struct error *err)
{
    if (!fs_is_file(path))
        return error_set(err, STATUS_USAGE, "there is no archive '%s'", path) ||
               error_hint(err, "name a .tar.gz, such as the path that 'xlabuild fetch' prints");
    json_auto_t *info = NULL;
    if (!origin_read(path, &info, err))
        return false;
    auto_free char *name = origin_archive_name(info) ?: xstrdup(path_basename(path));
    struct variant variant = {0};
    if (!keep_recipe && !variant_from_archive_name(recipe, name, &variant) && !variant_find_recipe(name, recipe, err))
        return false;
    bool in_recipe = variant_from_archive_name(recipe, name, &variant);
    bool known = in_recipe || variant_from_info(info, &variant);
    if (!known && !wanted)
        return error_set(err, STATUS_USAGE, "'%s' does not say what it is, by its name or by a build-info.json",
                         path) ||
               error_hint(err, "name its target too, such as cpu or cuda12");
    struct platform platform = known ? variant.platform : system_platform();
    struct variant named = variant;
    if (wanted && !(known && text_equal(wanted, variant.target)) &&
        !variant_select(recipe, wanted, &platform, &named, err))
        return false;
    if (known && (!text_equal(named.target, variant.target) || !platform_equal(&named.platform, &platform)))
        return error_set(err, STATUS_USAGE, "'%s' is for %s-%s, not for '%s'", path, platform.name, variant.target,
                         wanted);
    /* The target's name may lie in `info`, so that must be the one that the subject keeps. */
    return known && !in_recipe ? subject_make(subject, recipe, &named, path, info, err)
                               : make_from_info(subject, recipe, &named, path, info, err);
}

const char *subject_variable(const struct subject *subject, const char *name)
{
    return json_text(json_at(subject->settings, "variables"), name);
}

void subject_clear(struct subject *subject)
{
    runtime_needs_clear(&subject->needs);
    free(subject->path);
    json_decref(subject->info);
    json_decref(subject->settings);
    *subject = (struct subject){0};
}
