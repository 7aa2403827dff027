#include "pipeline/submodules.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "pipeline/git.h"

#include <string.h>

/* Appends each setting as "submodule.NAME.KEY\nVALUE". */
static bool read_settings(const struct plan *plan, const char *folder, struct strlist *settings, struct error *err)
{
    auto_free char *file = path_join(folder, ".gitmodules");
    auto_strbuf struct strbuf listing = {0};
    if (fs_is_file(file) &&
        !git_run((struct git){plan, .output = &listing}, WORDS("config", "--file", file, "--null", "--list"), err))
        return false;
    for (size_t at = 0; at < listing.length; at += strlen(listing.data + at) + 1)
        strlist_add(settings, listing.data + at);
    return true;
}

/* The value, if this is a submodule's "path". */
static const char *path_in(const char *setting)
{
    const char *key = strstr(setting, ".path\n");
    return key && text_starts(setting, "submodule.") ? key + strlen(".path\n") : NULL;
}

/* Another key of the submodule whose "path" is `path_setting`, or NULL. */
static const char *sibling(const struct strlist *settings, const char *path_setting, const char *key)
{
    auto_free char *start =
        xformat("%.*s.%s\n", (int)(strstr(path_setting, ".path\n") - path_setting), path_setting, key);
    for (size_t i = settings->count; i-- > 0;)
        if (text_starts(settings->items[i], start))
            return settings->items[i] + strlen(start);
    return NULL;
}

/* "../other" starts from the parent's address, taken as a folder. That may be "host:path". */
static char *resolve(const char *parent, const char *url)
{
    if (!text_starts(url, "./") && !text_starts(url, "../"))
        return xstrdup(url);
    const char *scheme = strstr(parent, "://");
    size_t host = strcspn(parent, ":/");
    if (scheme)
        host = (size_t)(scheme + 3 - parent) + strcspn(scheme + 3, "/");
    else
        host = parent[host] == ':' ? host + 1 : 0;
    auto_free char *joined = xformat("%s/%s", parent + host, url);
    auto_free char *normal = path_normal(joined);
    return xformat("%.*s%s", (int)host, parent, normal);
}

bool submodules_address(const struct plan *plan, const char *folder, const char *parent_url, const char *path,
                        char **url, struct error *err)
{
    auto_strlist struct strlist settings = {0};
    if (!read_settings(plan, folder, &settings, err))
        return false;
    for (size_t i = 0; i < settings.count; i++) {
        const char *setting = settings.items[i];
        if (!text_equal(path_in(setting), path) || !sibling(&settings, setting, "url"))
            continue;
        if (!text_equal(sibling(&settings, setting, "update"), "none"))
            *url = resolve(parent_url, sibling(&settings, setting, "url"));
        return true;
    }
    return error_set(err, STATUS_USAGE, ".gitmodules gives no address for it");
}

void submodules_warn_of_empty(const struct plan *plan, const char *folder)
{
    auto_error struct error unread = {0};
    auto_strlist struct strlist settings = {0};
    read_settings(plan, folder, &settings, &unread);
    for (size_t i = 0; i < settings.count; i++) {
        const char *path = path_in(settings.items[i]);
        auto_free char *place = path ? path_join(folder, path) : NULL;
        if (place && !fs_exists(place) && !text_equal(sibling(&settings, settings.items[i], "update"), "none"))
            log_warn("the submodule '%s' is empty; if the build needs it, run 'git submodule update --init "
                     "--recursive' in '%s'",
                     path, plan->spec.folder);
    }
}
