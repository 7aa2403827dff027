#include "archive/checksum_check.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

static bool locate(const char *name, const char *list_path, char **path, struct error *err)
{
    if (!*name && !text_ends(list_path, CHECKSUM_SIDECAR_SUFFIX))
        return error_set(err, STATUS_USAGE, "'%s' has a checksum without a file name", list_path) ||
               error_hint(err, "name the file: xlabuild checksum --check LIST FILE");
    if (!*name) {
        *path = xstrndup(list_path, strlen(list_path) - strlen(CHECKSUM_SIDECAR_SUFFIX));
        return true;
    }
    auto_free char *folder = path_dirname(list_path);
    auto_free char *beside = path_join(folder, name);
    *path = !fs_exists(name) && fs_exists(beside) ? steal(beside) : xstrdup(name);
    return true;
}

bool checksum_list_expected(const char *list_path, const struct strlist *only, struct checksum_list *expected,
                            struct error *err)
{
    auto_checksum_list struct checksum_list list = {0};
    if (!checksum_list_read(list_path, &list, err))
        return false;
    for (size_t i = 0; i < only->count; i++) {
        const char *sha256 = checksum_list_find(&list, only->items[i]);
        if (!sha256)
            return error_set(err, STATUS_CHECK, "'%s' has no checksum for '%s'", list_path, only->items[i]);
        checksum_list_add(expected, only->items[i], sha256);
    }
    for (size_t i = 0; !only->count && i < list.count; i++) {
        auto_free char *path = NULL;
        if (!locate(list.entries[i].name, list_path, &path, err))
            return false;
        checksum_list_add(expected, path, list.entries[i].sha256);
    }
    return true;
}
