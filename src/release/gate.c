#include "release/gate.h"

#include "archive/reader.h"
#include "base/log.h"
#include "base/text.h"
#include "recipe/audit_policy.h"
#include "release/departures.h"

static bool is_named_like_an_archive(const struct recipe *recipe, const char *name)
{
    const char *rest = text_after(name, recipe->archive);
    return rest && *rest == '-' && text_ends(name, ".tar.gz");
}

static bool audit_file(const struct recipe *recipe, const struct upload_file *file, struct error *err)
{
    struct variant variant;
    if (variant_from_archive_name(recipe, file->name, &variant))
        return audit_with_recipe(recipe, file->path, NULL, err);
    if (!text_ends(file->name, ".tar.gz"))
        return true;
    if (!is_named_like_an_archive(recipe, file->name))
        return archive_verify(file->path, NULL, err);
    error_set(err, STATUS_CHECK, "it is not an archive of the recipe '%s'", recipe->name);
    return error_hint(err, "choose its recipe with --recipe, or upload it anyway with --no-audit");
}

bool gate_audit(const struct recipe *recipe, const struct upload *upload, struct error *err)
{
    for (size_t i = 0; i < upload->count; i++) {
        if (!audit_file(recipe, &upload->files[i], err))
            return error_context(err, "refusing to upload '%s'", upload->files[i].name) ||
                   error_hint(err, "build it again, or upload it anyway with --no-audit");
    }
    return true;
}

static bool check_origin(const struct official_build *build, const struct upload_file *file, bool strict,
                         struct error *err)
{
    struct variant variant;
    auto_strlist struct strlist departures = {0};
    if (variant_from_archive_name(build->recipe, file->name, &variant)) {
        if (!departures_find(build, &variant, file->path, &departures, err))
            return false;
    } else if (is_named_like_an_archive(build->recipe, file->name)) {
        strlist_add(&departures, "the recipe has no archive of that name");
    }
    if (!departures.count)
        return true;
    auto_free char *lines = strlist_join(&departures, "\n  ");
    auto_free char *problem = xformat("is not what the recipe '%s' releases:\n  %s", build->recipe->name, lines);
    if (!strict) {
        log_warn("'%s' %s", file->name, problem);
        return true;
    }
    error_set(err, STATUS_CHECK, "it %s", problem);
    return error_hint(err, "build it from the recipe alone, put those settings in the recipe, or leave out --strict");
}

bool gate_origins(const struct official_build *build, const struct upload *upload, bool strict, struct error *err)
{
    for (size_t i = 0; i < upload->count; i++)
        if (!check_origin(build, &upload->files[i], strict, err))
            return error_context(err, "refusing to upload '%s'", upload->files[i].name);
    return true;
}
