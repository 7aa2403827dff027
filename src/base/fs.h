/*
 * Files and descriptors. Every error names the path. Reads and writes carry on
 * after a short count, and fail once a signal has asked the program to stop.
 */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "base/strlist.h"

#include <stdint.h>
#include <sys/stat.h>

/* Closes *fd unless it is negative, and sets it to -1. */
void fs_close(int *fd);
#define auto_close CLEANUP(fs_close)

/* These follow links. */
bool fs_exists(const char *path);
bool fs_is_file(const char *path);
bool fs_is_folder(const char *path);
/* Whether both lead to one ordinary file. */
bool fs_same_file(const char *left, const char *right);
bool fs_is_open_as(const char *path, int fd);

/* Opens for reading; a folder is an error. */
bool fs_open(const char *path, int *fd, struct error *err);
/* Reads `size` bytes, or fewer at the end of the file. `name` is for the message. */
bool fs_read_some(int fd, void *buffer, size_t size, size_t *got, const char *name, struct error *err);
bool fs_write_all(int fd, const void *bytes, size_t size, const char *name, struct error *err);
/* Copies what is left of `from`. */
bool fs_copy_fd(int from, int to, const char *name, struct error *err);

/* Appends a whole file. One of more than `limit` bytes is refused, with STATUS_USAGE. */
bool fs_read(const char *path, size_t limit, struct strbuf *out, struct error *err);
/* The same through text_decode. */
bool fs_read_text(const char *path, size_t limit, struct strbuf *out, struct error *err);
/* A short file's text, trimmed; NULL if it cannot be read. */
char *fs_read_line(const char *path);

/* Makes or replaces a file in place, with its folders: for trees that nobody reads yet. See atomic_file.h. */
bool fs_write(const char *path, const void *bytes, size_t size, mode_t mode, struct error *err);

bool fs_make_folders(const char *path, struct error *err);
bool fs_make_parent(const char *path, struct error *err);
bool fs_rename(const char *from, const char *to, struct error *err);
/* Swaps two paths in one step. False, with nothing changed, where the filesystem cannot. */
bool fs_exchange(const char *left, const char *right);

/* Appends a folder's names, sorted. A missing folder is empty. */
bool fs_list(const char *folder, struct strlist *names, struct error *err);
/* Appends the paths that match `pattern` under `folder`, sorted. `folder` is taken literally. */
void fs_glob(const char *folder, const char *pattern, struct strlist *paths);

/* Access, modification and status-change times, in nanoseconds. */
int64_t fs_atime(const struct stat *status);
int64_t fs_mtime(const struct stat *status);
int64_t fs_ctime(const struct stat *status);
