#include "base/lock.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static bool still_has_name(int fd, const char *path)
{
    struct stat held;
    struct stat named;
    return fstat(fd, &held) == 0 && lstat(path, &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino;
}

static bool attempt(struct lock *lock, const char *path, int operation, bool *taken, struct error *err)
{
    *taken = false;
    if (!fs_make_parent(path, err))
        return false;
    for (;;) {
        auto_close int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (fd < 0)
            return error_errno(err, "cannot write '%s'", path);
        if (flock(fd, operation | LOCK_NB) != 0)
            return errno == EWOULDBLOCK || errno == EINTR || error_errno(err, "cannot lock '%s'", path);
        if (still_has_name(fd, path)) {
            *lock = (struct lock){.fd = fd, .path = xstrdup(path)};
            fd = -1;
            *taken = true;
            return true;
        }
    }
}

bool lock_try(struct lock *lock, const char *path, bool *taken, struct error *err)
{
    return attempt(lock, path, LOCK_EX, taken, err);
}

bool lock_acquire(struct lock *lock, const char *path, enum lock_mode mode, const char *doing, struct error *err)
{
    for (bool said = false;; said = true) {
        bool taken = false;
        if (!attempt(lock, path, mode == LOCK_SHARED ? LOCK_SH : LOCK_EX, &taken, err))
            return false;
        if (taken)
            return true;
        if (!said)
            log_info("waiting for another xlabuild that is %s", doing);
        if (!signals_sleep(0.05, err))
            return false;
    }
}

void lock_release(struct lock *lock)
{
    fs_close(&lock->fd);
    replace_text(&lock->path, NULL);
}

void lock_remove(struct lock *lock)
{
    if (lock->path && still_has_name(lock->fd, lock->path))
        unlink(lock->path);
    lock_release(lock);
}
