/*
 * The SHA-256 of a file, computed on another thread while this one sends or
 * writes the file, so that hashing adds no time to a transfer.
 *
 * Start from {0}. Start, say how far the file is ready as often as that changes,
 * then finish. The descriptor must stay open until then, and its offset is not used.
 */
#pragma once

#include "base/sha256.h"

#include <pthread.h>
#include <stdint.h>

struct file_hasher {
    bool running;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    int fd;
    uint64_t ready; /* this and the next two are under the mutex */
    bool complete;
    bool cancelled;
    int failure; /* an errno */
    struct sha256 hash;
};

/* Drops any earlier work. */
void file_hasher_start(struct file_hasher *hasher, int fd, uint64_t ready);
void file_hasher_advance(struct file_hasher *hasher, uint64_t ready);
/* Waits for the hash of all that is ready. `path` is for the message. */
bool file_hasher_finish(struct file_hasher *hasher, const char *path, char hex[SHA256_HEX_SIZE], struct error *err);

void file_hasher_cancel(struct file_hasher *hasher);
#define auto_file_hasher CLEANUP(file_hasher_cancel)

/*
 * For many small files, on this thread: hashes up to *size bytes of `from`, and sets *size to how
 * many there were. Unless `to` is negative, the same bytes are written there. The names are for messages.
 */
bool file_hash_prefix(int from, const char *from_name, uint64_t *size, int to, const char *to_name,
                      char hex[SHA256_HEX_SIZE], struct error *err);
