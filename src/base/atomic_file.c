#include "base/atomic_file.h"

#include "base/fs.h"
#include "base/keep.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool atomic_file_open(struct atomic_file *file, const char *path, mode_t mode, struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(err, STATUS_USAGE, "cannot replace '%s': it is not an ordinary file", path) ||
               error_hint(err, "name a file to write");
    /* The rename would replace the link /dev/stdout itself. */
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && fs_is_open_as(path, STDOUT_FILENO))
        return error_set(err, STATUS_USAGE, "cannot replace '%s': it is standard output", path) ||
               error_hint(err, "name a file to write");
    auto_free char *sibling = path_sibling(path, ".tmp");
    auto_free char *doing = xformat("writing '%s'", path);
    if (!lock_acquire(&file->sibling, sibling, LOCK_EXCLUSIVE, doing, err))
        return false;
    file->fd = file->sibling.fd;
    file->path = xstrdup(path);
    if (ftruncate(file->fd, 0) != 0)
        return error_errno(err, "cannot write '%s'", path);
    /* Some filesystems keep no modes, which matters only for a private file. */
    return fchmod(file->fd, mode) == 0 || (mode & S_IROTH) || error_errno(err, "cannot protect '%s'", path);
}

static bool sync_bytes(const struct atomic_file *file, struct error *err)
{
    return fsync(file->fd) == 0 || errno == EINVAL || error_errno(err, "cannot write '%s'", file->path);
}

static bool take_name(struct atomic_file *file, struct error *err)
{
    if (!fs_rename(file->sibling.path, file->path, err))
        return false;
    auto_free char *parent = path_dirname(file->path);
    auto_close int folder = open(parent, O_RDONLY | O_CLOEXEC);
    if (folder >= 0)
        fsync(folder);
    atomic_file_abandon(file);
    return true;
}

bool atomic_file_commit(struct atomic_file *file, struct error *err)
{
    return sync_bytes(file, err) && take_name(file, err);
}

bool atomic_file_commit_sparing(struct atomic_file *file, bool (*is_ours)(const char *path), const char *why,
                                struct error *err)
{
    if (!sync_bytes(file, err))
        return false;
    struct stat status;
    bool foreign = stat(file->path, &status) == 0 && status.st_size > 0 && !is_ours(file->path);
    return (!foreign || keep_aside(file->path, why, NULL, err)) && take_name(file, err);
}

void atomic_file_abandon(struct atomic_file *file)
{
    lock_remove(&file->sibling);
    replace_text(&file->path, NULL);
    file->fd = -1;
}

bool atomic_file_write(const char *path, const void *bytes, size_t size, mode_t mode, struct error *err)
{
    auto_atomic_file struct atomic_file file = ATOMIC_FILE_INIT;
    return atomic_file_open(&file, path, mode, err) && fs_write_all(file.fd, bytes, size, path, err) &&
           atomic_file_commit(&file, err);
}

bool atomic_file_copy(const char *from, const char *to, mode_t mode, struct error *err)
{
    auto_close int source = -1;
    auto_atomic_file struct atomic_file copy = ATOMIC_FILE_INIT;
    return fs_open(from, &source, err) && atomic_file_open(&copy, to, mode, err) &&
           fs_copy_fd(source, copy.fd, to, err) && atomic_file_commit(&copy, err);
}
