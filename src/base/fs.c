#include "base/fs.h"

#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

enum { CHUNK_SIZE = 64 * 1024 };

void fs_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

bool fs_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool fs_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool fs_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_file_of(const char *path, const struct stat *other)
{
    struct stat status;
    return S_ISREG(other->st_mode) && stat(path, &status) == 0 && status.st_dev == other->st_dev &&
           status.st_ino == other->st_ino;
}

bool fs_same_file(const char *left, const char *right)
{
    struct stat status;
    return stat(right, &status) == 0 && is_file_of(left, &status);
}

bool fs_is_open_as(const char *path, int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && is_file_of(path, &status);
}

bool fs_open(const char *path, int *fd, struct error *err)
{
    struct stat status;
    *fd = open(path, O_RDONLY | O_CLOEXEC);
    if (*fd >= 0 && fstat(*fd, &status) == 0 && S_ISDIR(status.st_mode)) {
        fs_close(fd);
        errno = EISDIR;
    }
    return *fd >= 0 || error_errno(err, "cannot read '%s'", path);
}

bool fs_read_some(int fd, void *buffer, size_t size, size_t *got, const char *name, struct error *err)
{
    for (*got = 0; *got < size;) {
        if (!signals_check(err))
            return false;
        ssize_t count = read(fd, (char *)buffer + *got, size - *got);
        if (count == 0)
            break;
        if (count > 0)
            *got += (size_t)count;
        else if (errno != EINTR)
            return error_errno(err, "cannot read '%s'", name);
    }
    return true;
}

bool fs_write_all(int fd, const void *bytes, size_t size, const char *name, struct error *err)
{
    for (size_t done = 0; done < size;) {
        if (!signals_check(err))
            return false;
        ssize_t count = write(fd, (const char *)bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return error_errno(err, "cannot write '%s'", name);
    }
    return true;
}

bool fs_copy_fd(int from, int to, const char *name, struct error *err)
{
    char chunk[CHUNK_SIZE];
    for (size_t got = sizeof chunk; got == sizeof chunk;)
        if (!fs_read_some(from, chunk, sizeof chunk, &got, name, err) || !fs_write_all(to, chunk, got, name, err))
            return false;
    return true;
}

bool fs_read(const char *path, size_t limit, struct strbuf *out, struct error *err)
{
    auto_close int fd = -1;
    if (!fs_open(path, &fd, err))
        return false;
    char chunk[CHUNK_SIZE];
    for (size_t total = 0, got = sizeof chunk; got == sizeof chunk;) {
        if (!fs_read_some(fd, chunk, sizeof chunk, &got, path, err))
            return false;
        total += got;
        if (total > limit)
            return error_set(err, STATUS_USAGE, "'%s' is over the limit of %s", path, format_size(limit).text) ||
                   error_hint(err, "check that this is the file you meant");
        strbuf_add_bytes(out, chunk, got);
    }
    return true;
}

bool fs_read_text(const char *path, size_t limit, struct strbuf *out, struct error *err)
{
    auto_strbuf struct strbuf raw = {0};
    return fs_read(path, limit, &raw, err) &&
           (text_decode(strbuf_text(&raw), raw.length, out, err) || error_context(err, "cannot read '%s'", path));
}

char *fs_read_line(const char *path)
{
    auto_error struct error ignored = {0};
    auto_strbuf struct strbuf text = {0};
    return fs_read(path, CHUNK_SIZE, &text, &ignored) ? text_trimmed(strbuf_text(&text)) : NULL;
}

/* Unlinks first, so that it never writes through a link that stood there. */
static bool create_fresh(const char *path, mode_t mode, int *fd, struct error *err)
{
    unlink(path);
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    *fd = open(path, flags, mode);
    if (*fd < 0 && errno == ENOENT) {
        if (!fs_make_parent(path, err))
            return false;
        *fd = open(path, flags, mode);
    }
    return *fd >= 0 || error_errno(err, "cannot write '%s'", path);
}

/* A network filesystem may report a full disk only now. */
static bool close_written(int *fd, const char *path, struct error *err)
{
    int result = close(*fd);
    *fd = -1;
    return result == 0 || errno == EINTR || error_errno(err, "cannot write '%s'", path);
}

bool fs_write(const char *path, const void *bytes, size_t size, mode_t mode, struct error *err)
{
    auto_close int fd = -1;
    return create_fresh(path, mode, &fd, err) && fs_write_all(fd, bytes, size, path, err) &&
           close_written(&fd, path, err);
}

bool fs_make_folders(const char *path, struct error *err)
{
    if (fs_is_folder(path))
        return true;
    auto_free char *partial = xformat("%s/", path);
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int cause = mkdir(partial, 0777) == 0 ? 0 : errno;
        if (cause && !fs_is_folder(partial)) {
            errno = cause == EEXIST ? ENOTDIR : cause;
            return error_errno(err, "cannot make the folder '%s'", partial);
        }
        *slash = '/';
    }
    return true;
}

bool fs_make_parent(const char *path, struct error *err)
{
    auto_free char *parent = path_dirname(path);
    return fs_make_folders(parent, err);
}

bool fs_rename(const char *from, const char *to, struct error *err)
{
    return rename(from, to) == 0 || error_errno(err, "cannot move '%s' to '%s'", from, to);
}

bool fs_exchange(const char *left, const char *right)
{
#if defined(__APPLE__)
    return renamex_np(left, right, RENAME_SWAP) == 0;
#elif defined(RENAME_EXCHANGE)
    return renameat2(AT_FDCWD, left, AT_FDCWD, right, RENAME_EXCHANGE) == 0;
#else
    (void)left;
    (void)right;
    return false;
#endif
}

bool fs_list(const char *folder, struct strlist *names, struct error *err)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return errno == ENOENT || error_errno(err, "cannot list '%s'", folder);
    const struct dirent *entry = NULL;
    for (errno = 0; (entry = readdir(stream)); errno = 0)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            strlist_add(names, entry->d_name);
    bool whole = errno == 0 || error_errno(err, "cannot list '%s'", folder);
    closedir(stream);
    strlist_sort(names);
    return whole;
}

void fs_glob(const char *folder, const char *pattern, struct strlist *paths)
{
    auto_strbuf struct strbuf escaped = {0};
    for (; *folder; folder++)
        strbuf_addf(&escaped, "%s%c", strchr("*?[\\", *folder) ? "\\" : "", *folder);
    auto_free char *whole = path_join(strbuf_text(&escaped), pattern);
    glob_t found = {0};
    if (glob(whole, 0, NULL, &found) == 0)
        strlist_add_array(paths, (const char *const *)found.gl_pathv);
    globfree(&found);
}

int64_t fs_atime(const struct stat *status)
{
    return (int64_t)status->st_atim.tv_sec * 1000000000 + status->st_atim.tv_nsec;
}

int64_t fs_mtime(const struct stat *status)
{
    return (int64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec;
}

int64_t fs_ctime(const struct stat *status)
{
    return (int64_t)status->st_ctim.tv_sec * 1000000000 + status->st_ctim.tv_nsec;
}
