/*
 * Taking turns between processes, with flock.
 *
 * The kernel frees a lock when its holder dies, so none goes stale. A lock is
 * always on the file that has the name now: a holder may rename or remove it,
 * and whoever waited starts again on a new one.
 */
#pragma once

#include "base/error.h"

struct lock {
    int fd;
    char *path;
};

#define LOCK_INIT ((struct lock){.fd = -1})

enum lock_mode { LOCK_EXCLUSIVE, LOCK_SHARED };

/*
 * Waits for the lock, making the file and its folders. If it has to wait it
 * says "waiting for another xlabuild that is <doing>". A signal ends the wait.
 */
bool lock_acquire(struct lock *lock, const char *path, enum lock_mode mode, const char *doing, struct error *err);

/* Takes an exclusive lock without waiting; *taken says whether it was free. */
bool lock_try(struct lock *lock, const char *path, bool *taken, struct error *err);

void lock_release(struct lock *lock);
#define auto_lock CLEANUP(lock_release)

/* Releases an exclusive lock and removes its file. */
void lock_remove(struct lock *lock);
#define auto_lock_remove CLEANUP(lock_remove)
