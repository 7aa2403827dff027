/*
 * A thread that makes chunks of a stream ahead of the one thread that uses them.
 *
 * A failure reaches the user after all the chunks that came before it. What
 * `fill` changed may be read once the end or a failure has been reported.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct chunk {
    unsigned char *bytes;
    size_t size;       /* 0 at the end */
    uint64_t position; /* for progress: how much of the underlying file has been read */
};

/* Gets an empty chunk whose size is its room, and sets its true size and its position. */
typedef bool prefetch_filler(void *context, struct chunk *chunk, struct error *err);

struct prefetch;

bool prefetch_start(struct prefetch **started, size_t chunk_size, prefetch_filler *fill, void *context,
                    struct error *err);
/* The chunk is valid until the next call. */
bool prefetch_next(struct prefetch *prefetch, struct chunk *chunk, struct error *err);
/* Waits for a call of `fill` that is under way. */
void prefetch_free(struct prefetch **owner);
