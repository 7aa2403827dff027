/*
 * Where a pack's entries wait until all of it is verified.
 *
 * Open, add, settle, commit. Entries are checked and written on other threads. The
 * folder is on the cache's disk, so a commit only renames: files first and results
 * last, so that a kill leaves no result without its files.
 */
#pragma once

#include "base/lock.h"
#include "base/strbuf.h"
#include "base/strlist.h"

#include <pthread.h>
#include <stdint.h>

enum { STAGING_BATCHES = 4, STAGING_BATCH_BYTES = 2 << 20 };

struct staging {
    const char *cache;
    char *folder;
    struct lock lock;
    struct staging_batch {
        const char *folder;
        struct strlist names;
        struct strbuf bytes; /* each entry's size, then its contents */
        pthread_t thread;
        bool running;
        struct error failure;
    } batches[STAGING_BATCHES];
    size_t current;
};

#define STAGING_INIT ((struct staging){.lock = LOCK_INIT})

bool staging_open(struct staging *staging, const char *cache, struct error *err);

/* Gives the next bytes of an entry. */
typedef bool staging_source(void *context, void *buffer, size_t size, struct error *err);
/* `name` is "TOOLCHAIN/ENTRY". A file whose contents do not match its name fails this or a later call, with
 * STATUS_CHECK. */
bool staging_add(struct staging *staging, const char *name, uint64_t size, staging_source *source, void *context,
                 struct error *err);
/* Waits until all entries are checked and written. */
bool staging_settle(struct staging *staging, struct error *err);
bool staging_commit(struct staging *staging, const char *toolchain, struct error *err);

/* Removes whatever was not committed. */
void staging_close(struct staging *staging);
