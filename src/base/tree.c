#include "base/tree.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/signals.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

static bool walk_folder(const char *root, const char *under, tree_visitor *visit, void *context, struct error *err)
{
    auto_free char *folder = path_join(root, under);
    auto_strlist struct strlist names = {0};
    if (!signals_check(err) || !fs_list(folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        auto_free char *name = path_join(under, names.items[i]);
        auto_free char *path = path_join(root, name);
        struct tree_entry entry = {.path = path, .name = name};
        if (lstat(path, &entry.status) != 0) {
            if (errno == ENOENT)
                continue;
            return error_errno(err, "cannot read '%s'", path);
        }
        if (!visit(&entry, context, err))
            return false;
        if (S_ISDIR(entry.status.st_mode) && !entry.skip && !walk_folder(root, name, visit, context, err))
            return false;
    }
    return true;
}

bool tree_walk(const char *root, tree_visitor *visit, void *context, struct error *err)
{
    return walk_folder(root, "", visit, context, err);
}

bool tree_remove(const char *path, struct error *err)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || error_errno(err, "cannot remove '%s'", path);
    if (!S_ISDIR(status.st_mode))
        return unlink(path) == 0 || errno == ENOENT || error_errno(err, "cannot remove '%s'", path);

    if ((status.st_mode & S_IRWXU) != S_IRWXU)
        chmod(path, S_IRWXU);
    auto_strlist struct strlist names = {0};
    if (!fs_list(path, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        auto_free char *child = path_join(path, names.items[i]);
        if (!tree_remove(child, err))
            return false;
    }
    return rmdir(path) == 0 || errno == ENOENT || error_errno(err, "cannot remove '%s'", path);
}

char *tree_link_text(const char *path)
{
    char text[PATH_MAX];
    ssize_t length = readlink(path, text, sizeof text);
    return length < 0 ? NULL : xstrndup(text, (size_t)length);
}

bool tree_copy_entry(const struct tree_entry *entry, const char *to, struct error *err)
{
    mode_t mode = entry->status.st_mode;
    if (S_ISDIR(mode))
        return fs_make_folders(to, err);
    if (S_ISREG(mode))
        return fs_copy(entry->path, to, mode & S_IXUSR ? 0755 : 0644, err);
    if (!S_ISLNK(mode))
        return true;
    auto_free char *text = tree_link_text(entry->path);
    if (!text)
        return error_errno(err, "cannot read the link '%s'", entry->path);
    return tree_remove(to, err) && fs_make_parent(to, err) &&
           (symlink(text, to) == 0 || error_errno(err, "cannot make the link '%s'", to));
}

static bool add_size(struct tree_entry *entry, void *context, struct error *err)
{
    (void)err;
    *(uint64_t *)context += (uint64_t)entry->status.st_blocks * 512;
    entry->skip = S_ISDIR(entry->status.st_mode) && access(entry->path, R_OK | X_OK) != 0;
    return true;
}

uint64_t tree_size(const char *root)
{
    auto_error struct error ignored = {0};
    uint64_t total = 0;
    tree_walk(root, add_size, &total, &ignored);
    return total;
}
