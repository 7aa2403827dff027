#include "base/file_hasher.h"

#include "base/fs.h"
#include "base/signals.h"

#include <errno.h>
#include <unistd.h>

enum { CHUNK_SIZE = 256 * 1024 };

/* How many bytes to read at `offset`; 0 when there will be no more. */
static size_t wait_for_bytes(struct file_hasher *hasher, uint64_t offset)
{
    pthread_mutex_lock(&hasher->mutex);
    while (hasher->ready == offset && !hasher->complete)
        pthread_cond_wait(&hasher->changed, &hasher->mutex);
    uint64_t left = hasher->cancelled ? 0 : hasher->ready - offset;
    pthread_mutex_unlock(&hasher->mutex);
    return left < CHUNK_SIZE ? (size_t)left : CHUNK_SIZE;
}

static void *hash_file(void *context)
{
    struct file_hasher *hasher = context;
    auto_free char *chunk = xmalloc(CHUNK_SIZE);
    uint64_t offset = 0;
    for (size_t size = 0; !signals_received() && (size = wait_for_bytes(hasher, offset));) {
        ssize_t got = pread(hasher->fd, chunk, size, (off_t)offset);
        if (got <= 0) {
            hasher->failure = got < 0 ? errno : EIO;
            break;
        }
        sha256_add(&hasher->hash, chunk, (size_t)got);
        offset += (uint64_t)got;
    }
    return NULL;
}

void file_hasher_start(struct file_hasher *hasher, int fd, uint64_t ready)
{
    file_hasher_cancel(hasher);
    *hasher = (struct file_hasher){.running = true, .fd = fd, .ready = ready};
    if (pthread_mutex_init(&hasher->mutex, NULL) || pthread_cond_init(&hasher->changed, NULL) ||
        pthread_create(&hasher->thread, NULL, hash_file, hasher))
        abort();
}

void file_hasher_advance(struct file_hasher *hasher, uint64_t ready)
{
    pthread_mutex_lock(&hasher->mutex);
    hasher->ready = ready;
    pthread_mutex_unlock(&hasher->mutex);
    pthread_cond_signal(&hasher->changed);
}

static void join(struct file_hasher *hasher, bool cancel)
{
    pthread_mutex_lock(&hasher->mutex);
    hasher->complete = true;
    hasher->cancelled = cancel;
    pthread_mutex_unlock(&hasher->mutex);
    pthread_cond_signal(&hasher->changed);
    pthread_join(hasher->thread, NULL);
    pthread_cond_destroy(&hasher->changed);
    pthread_mutex_destroy(&hasher->mutex);
    hasher->running = false;
}

bool file_hasher_finish(struct file_hasher *hasher, const char *path, char hex[SHA256_HEX_SIZE], struct error *err)
{
    join(hasher, false);
    sha256_finish(&hasher->hash, hex);
    if (!signals_check(err))
        return false;
    errno = hasher->failure;
    return !hasher->failure || error_errno(err, "cannot read '%s'", path);
}

void file_hasher_cancel(struct file_hasher *hasher)
{
    if (hasher->running)
        join(hasher, true);
    sha256_clear(&hasher->hash);
}

bool file_hash_prefix(int from, const char *from_name, uint64_t *size, int to, const char *to_name,
                      char hex[SHA256_HEX_SIZE], struct error *err)
{
    auto_sha256 struct sha256 hash = {0};
    char chunk[64 * 1024];
    uint64_t left = *size;
    for (size_t got = sizeof chunk; got == sizeof chunk; left -= got) {
        if (!fs_read_some(from, chunk, left < sizeof chunk ? (size_t)left : sizeof chunk, &got, from_name, err) ||
            (to >= 0 && !fs_write_all(to, chunk, got, to_name, err)))
            return false;
        sha256_add(&hash, chunk, got);
    }
    *size -= left;
    sha256_finish(&hash, hex);
    return true;
}
