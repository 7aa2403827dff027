#include "store/scan.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

void scan_archives(const struct store *store, struct strlist *paths, struct strlist *slots)
{
    auto_free char *root = store_output(store);
    auto_free char *pattern = xformat("*/" SLOT_ARCHIVES "/*", "*");
    fs_glob(root, pattern, paths);
    for_each (path, *paths)
        strlist_add_owned(slots, xstrndup(*path, strlen(root) + 1 + strcspn(*path + strlen(root) + 1, "/")));
}

/* A slot that was copied from another machine may have come without its record. */
bool scan_is_debug(const char *slot_folder)
{
    auto_free char *path = path_join(slot_folder, SLOT_STATE);
    json_auto_t *state = json_read_state(path);
    return state ? text_equal(json_text(state, "mode"), "dbg") : text_ends(slot_folder, "-dbg");
}

bool scan_newest_log(const struct store *store, char **newest, struct error *err)
{
    const char *folder = store->output_dir ? store->output_dir : STORE_DEFAULT_OUTPUT;
    auto_free char *any_slots = store_shared(store, "*", SHARED_SLOTS);
    char *version = strrchr(any_slots, '*');
    auto_free char *shared = xstrndup(any_slots, (size_t)(version - any_slots - 1));
    auto_free char *pattern = xformat("%s/*/" SLOT_LOG, version);
    auto_strlist struct strlist logs = {0};
    fs_glob(folder, "*/" SLOT_LOG, &logs);
    if (!store->output_dir)
        fs_glob(shared, pattern, &logs);
    int64_t newest_time = 0;
    for_each (log, logs) {
        struct stat status;
        if (stat(*log, &status) == 0 && (!*newest || fs_mtime(&status) > newest_time)) {
            newest_time = fs_mtime(&status);
            replace_text(newest, xstrdup(*log));
        }
    }
    if (*newest)
        return true;
    error_set(err, STATUS_USAGE, "there is no build log under '%s'", folder);
    return error_hint(err, "name a log, pipe one in, or give the builds' folder with --output-dir");
}
