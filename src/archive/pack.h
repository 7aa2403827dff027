/*
 * Pack a list of entries into a reproducible .tar.gz.
 *
 * Add entries in any order, then call pack_write. The archive is one gzip member
 * holding only files and folders, sorted by name, with fixed owners, modes and
 * times. It appears under its name whole or not at all.
 */
#pragma once

#include "base/sha256.h"

#include <stdint.h>

struct pack_entry {
    const char *name;   /* the path in the archive; the folders above it are implied */
    const char *source; /* the file that holds the content; NULL makes a folder */
    uint64_t offset;    /* where the content starts in `source` */
    uint64_t size;
    bool executable;
    bool whole; /* fail unless `source` ends with the content, to notice a file that grew */
};

/* Start from {0}. */
struct pack_list {
    struct pack_entry *entries;
    size_t count;
    size_t capacity;
    uint64_t mtime; /* of every entry */
};

/* Copies the entry's strings. */
void pack_list_add(struct pack_list *list, const struct pack_entry *entry);
/* Adds all of an ordinary file, as it is now. */
bool pack_list_add_file(struct pack_list *list, const char *name, const char *source, bool executable,
                        struct error *err);

void pack_list_clear(struct pack_list *list);
#define auto_pack_list CLEANUP(pack_list_clear)

struct pack_result {
    char sha256[SHA256_HEX_SIZE];
    uint64_t size;
    uint64_t files;
    uint64_t unpacked_size;
};

/* A list's .mtime, from the `text` of SOURCE_DATE_EPOCH; NULL gives the start of 2000. Errors have STATUS_USAGE. */
bool pack_time(const char *text, uint64_t *seconds, struct error *err);

/*
 * Sorts the list and writes `path`, with a progress bar. `jobs` is the number of
 * threads, or 0 for one a processor. Two entries with one name are an error.
 */
bool pack_write(struct pack_list *list, const char *path, int jobs, struct pack_result *result, struct error *err);
/* The same for a path that the user named: a file there that is no archive of pack_write's is kept (base/keep.h). */
bool pack_write_sparing(struct pack_list *list, const char *path, int jobs, struct pack_result *result,
                        struct error *err);
