#include "build/exports.h"

#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "build/downloads.h"
#include "build/headers.h"

#include <string.h>
#include <unistd.h>

/* The path under bazel-bin of the file `name` in a label's package. */
static char *output_path(const char *label, const char *name)
{
    const char *package = strstr(label, "//") + 2;
    int repository = label[0] == '@' ? (int)(package - label) - 3 : 0;
    auto_free char *path = xformat("./%s%.*s/%.*s/%s", repository ? "external/" : "", repository, label + 1,
                                   (int)strcspn(package, ":"), package, name);
    return path_normal(path);
}

void exports_script(const struct runner *runner, struct strbuf *script)
{
    auto_places struct places seen = {0};
    runner_places(runner, &seen);
    const char *name = NULL;
    json_t *label = NULL;
    json_object_foreach (json_at(runner->plan->settings, "contents.libraries"), name, label) {
        auto_free char *from = output_path(json_string_value(label), name);
        auto_free char *to = xformat("%s/" WORK_LIBRARY_PREFIX "%s", seen.work, name);
        script_add_words(script, WORDS("export_file", from, to));
    }
    const char *headers = json_text(runner->plan->settings, "contents.headers");
    if (!headers)
        return;
    auto_free char *list_name = xformat("%s.txt", strchr(headers, ':') + 1);
    auto_free char *from = output_path(headers, list_name);
    auto_free char *list = path_join(seen.work, WORK_HEADER_LIST);
    auto_free char *tar = path_join(seen.work, WORK_HEADERS);
    script_add_words(script, WORDS("export_file", from, list));
    script_add_words(script, WORDS("export_headers", list, tar));
}

static bool plain_file(const struct plan *plan, const char *name, char **path, struct error *err)
{
    struct stat status;
    *path = path_join(plan->work, name);
    return (lstat(*path, &status) == 0 && S_ISREG(status.st_mode)) ||
           error_set(err, STATUS_BUILD, "the build left no ordinary file at '%s'", *path);
}

bool exports_library(const struct plan *plan, const char *name, char **path, struct error *err)
{
    auto_free char *file = xformat(WORK_LIBRARY_PREFIX "%s", name);
    return plain_file(plan, file, path, err);
}

static bool list_headers(const struct plan *plan, struct pack_list *list, struct error *err)
{
    auto_free char *names = NULL;
    auto_free char *tar = NULL;
    auto_free char *folder = xformat("%s/include", plan->recipe->archive);
    return plain_file(plan, WORK_HEADER_LIST, &names, err) && plain_file(plan, WORK_HEADERS, &tar, err) &&
           headers_list(names, tar, json_at(plan->settings, "contents.header_rules"), folder, list, err);
}

bool exports_list(const struct plan *plan, struct pack_list *list, struct error *err)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_at(plan->settings, "contents.libraries"), name, value) {
        auto_free char *path = NULL;
        auto_free char *place = xformat("%s/lib/%s", plan->recipe->archive, name);
        if (!exports_library(plan, name, &path, err) || !pack_list_add_file(list, place, path, true, err))
            return false;
    }
    json_object_foreach (json_at(plan->settings, "contents.downloads"), name, value) {
        auto_free char *path = downloads_content_path(plan, value);
        auto_free char *place = path_join(plan->recipe->archive, name);
        if (json_text(value, "member")) {
            auto_free char *file = steal(path);
            if (!plain_file(plan, path_basename(file), &path, err))
                return false;
        }
        if (!pack_list_add_file(list, place, path, text_starts(name, "lib/"), err))
            return false;
    }
    return !json_text(plan->settings, "contents.headers") || list_headers(plan, list, err);
}

void exports_keep_profile(const struct plan *plan)
{
    auto_error struct error ignored = {0};
    auto_free char *profile = NULL;
    auto_free char *kept = path_join(plan->slot_folder, WORK_PROFILE);
    if (plain_file(plan, WORK_PROFILE, &profile, &ignored))
        atomic_file_copy(profile, kept, 0644, &ignored);
}

void exports_discard(const struct plan *plan)
{
    auto_strlist struct strlist paths = {0};
    for (const char *const *pattern = WORDS(WORK_LIBRARY_PREFIX "*", WORK_HEADERS, "download-*"); *pattern; pattern++)
        fs_glob(plan->work, *pattern, &paths);
    for (size_t i = 0; i < paths.count; i++)
        unlink(paths.items[i]);
}
