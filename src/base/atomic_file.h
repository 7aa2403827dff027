/*
 * Replace a file so that readers see all of it or none of it.
 *
 * Open, write to .fd, commit. Bytes go to the hidden sibling ".NAME.tmp", which
 * is locked, so two writers take turns. Leaving the scope without a commit
 * deletes the sibling. SIGKILL can leave it behind; the next writer takes it over.
 */
#pragma once

#include "base/lock.h"

#include <sys/types.h>

struct atomic_file {
    int fd;
    char *path;
    struct lock sibling;
};

#define ATOMIC_FILE_INIT ((struct atomic_file){.fd = -1, .sibling = {.fd = -1}})

/* Makes the folders above `path` too. */
bool atomic_file_open(struct atomic_file *file, const char *path, mode_t mode, struct error *err);
/* Syncs, renames and closes. */
bool atomic_file_commit(struct atomic_file *file, struct error *err);
/* The same for a name that the user gave: a file there that is neither empty nor `is_ours` is kept (keep.h). */
bool atomic_file_commit_sparing(struct atomic_file *file, bool (*is_ours)(const char *path), const char *why,
                                struct error *err);
void atomic_file_abandon(struct atomic_file *file);
#define auto_atomic_file CLEANUP(atomic_file_abandon)

/* All three steps, for bytes that are at hand. */
bool atomic_file_write(const char *path, const void *bytes, size_t size, mode_t mode, struct error *err);
/* The same for the bytes of another file. */
bool atomic_file_copy(const char *from, const char *to, mode_t mode, struct error *err);
