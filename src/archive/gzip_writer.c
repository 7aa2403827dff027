#include "archive/gzip_writer.h"

#include "archive/deflate_piece.h"
#include "base/fs.h"

#include <errno.h>
#include <libdeflate.h>
#include <pthread.h>
#include <string.h>
#include <zlib.h>

struct slot {
    unsigned char *plain;
    size_t plain_size;
    unsigned char *piece;
    size_t piece_size;
    uint32_t crc;
    bool compressed;
};

/* Piece n lives in slot n % slot_count, and written <= claimed <= filled. */
struct gzip_writer {
    int fd;
    const char *name;
    struct slot *slots;
    size_t slot_count;
    pthread_t *workers;
    size_t worker_count;

    pthread_mutex_t mutex; /* guards these three and each slot's `compressed` */
    uint64_t filled;
    uint64_t claimed;
    bool closing;
    pthread_cond_t work_added;
    pthread_cond_t work_done;

    uint64_t written;
    uLong crc;
    uint64_t plain_size;
    uint64_t size;
    struct sha256 hash;
};

static struct slot *slot_of(struct gzip_writer *writer, uint64_t piece)
{
    return &writer->slots[piece % writer->slot_count];
}

/* NULL when the writer is closing. */
static struct slot *claim(struct gzip_writer *writer)
{
    pthread_mutex_lock(&writer->mutex);
    while (!writer->closing && writer->claimed == writer->filled)
        pthread_cond_wait(&writer->work_added, &writer->mutex);
    struct slot *slot = writer->closing ? NULL : slot_of(writer, writer->claimed++);
    pthread_mutex_unlock(&writer->mutex);
    return slot;
}

static void *work(void *context)
{
    struct gzip_writer *writer = context;
    struct piece_compressor *compressor = piece_compressor_new();
    for (struct slot *slot = claim(writer); slot; slot = claim(writer)) {
        slot->crc = libdeflate_crc32(0, slot->plain, slot->plain_size);
        slot->piece_size = piece_compress(compressor, slot->plain, slot->plain_size, slot->piece);
        pthread_mutex_lock(&writer->mutex);
        slot->compressed = true;
        pthread_cond_signal(&writer->work_done);
        pthread_mutex_unlock(&writer->mutex);
    }
    piece_compressor_free(compressor);
    return NULL;
}

static bool emit(struct gzip_writer *writer, const void *bytes, size_t size, struct error *err)
{
    sha256_add(&writer->hash, bytes, size);
    writer->size += size;
    return fs_write_all(writer->fd, bytes, size, writer->name, err);
}

static bool write_oldest(struct gzip_writer *writer, struct error *err)
{
    struct slot *slot = slot_of(writer, writer->written++);
    pthread_mutex_lock(&writer->mutex);
    while (!slot->compressed)
        pthread_cond_wait(&writer->work_done, &writer->mutex);
    slot->compressed = false;
    pthread_mutex_unlock(&writer->mutex);

    if (slot->piece_size == 0)
        return error_set(err, STATUS_FAILURE, "cannot compress '%s': libdeflate gave an invalid stream", writer->name);
    writer->crc = crc32_combine(writer->crc, slot->crc, (z_off_t)slot->plain_size);
    writer->plain_size += slot->plain_size;
    slot->plain_size = 0;
    return emit(writer, slot->piece, slot->piece_size, err);
}

/* Hands the slot being filled to the workers, and frees the next one. */
static bool submit(struct gzip_writer *writer, struct error *err)
{
    pthread_mutex_lock(&writer->mutex);
    writer->filled++;
    pthread_cond_signal(&writer->work_added);
    pthread_mutex_unlock(&writer->mutex);
    return writer->filled - writer->written < writer->slot_count || write_oldest(writer, err);
}

bool gzip_writer_open(struct gzip_writer **opened, int fd, const char *name, int jobs, uint64_t size, struct error *err)
{
    enum { UNIX = 3 };
    static const unsigned char header[10] = {0x1f, 0x8b, Z_DEFLATED, [9] = UNIX};

    uint64_t pieces = size / GZIP_PIECE_SIZE + 1;
    size_t workers = (uint64_t)jobs < pieces ? (size_t)jobs : (size_t)pieces;
    struct gzip_writer *writer = *opened = xmalloc(sizeof *writer);
    *writer = (struct gzip_writer){.fd = fd, .name = name};
    pthread_mutex_init(&writer->mutex, NULL);
    pthread_cond_init(&writer->work_added, NULL);
    pthread_cond_init(&writer->work_done, NULL);

    /* The spare slots keep the other workers busy while the oldest piece is a slow one. */
    writer->slot_count = 2 * workers + 2;
    writer->slots = xcalloc(writer->slot_count, sizeof *writer->slots);
    for (size_t i = 0; i < writer->slot_count; i++)
        writer->slots[i] =
            (struct slot){.plain = xmalloc(GZIP_PIECE_SIZE), .piece = xmalloc(piece_bound(GZIP_PIECE_SIZE))};

    /* Any number of threads gives the same bytes, so make do with those that start. */
    writer->workers = xcalloc(workers, sizeof *writer->workers);
    int refusal = 0;
    while (writer->worker_count < workers &&
           (refusal = pthread_create(&writer->workers[writer->worker_count], NULL, work, writer)) == 0)
        writer->worker_count++;
    errno = refusal;
    if (writer->worker_count == 0)
        return error_errno(err, "cannot start a thread");
    return emit(writer, header, sizeof header, err);
}

bool gzip_writer_add(struct gzip_writer *writer, const void *bytes, size_t size, struct error *err)
{
    for (size_t done = 0; done < size;) {
        struct slot *slot = slot_of(writer, writer->filled);
        size_t room = GZIP_PIECE_SIZE - slot->plain_size;
        size_t count = size - done < room ? size - done : room;
        memcpy(slot->plain + slot->plain_size, (const char *)bytes + done, count);
        slot->plain_size += count;
        done += count;
        if (count == room && !submit(writer, err))
            return false;
    }
    return true;
}

bool gzip_writer_finish(struct gzip_writer *writer, char sha256[SHA256_HEX_SIZE], uint64_t *size, struct error *err)
{
    if (slot_of(writer, writer->filled)->plain_size > 0 && !submit(writer, err))
        return false;
    while (writer->written < writer->filled)
        if (!write_oldest(writer, err))
            return false;

    unsigned char trailer[8];
    for (int i = 0; i < 4; i++) {
        trailer[i] = (unsigned char)(writer->crc >> 8 * i);
        trailer[4 + i] = (unsigned char)(writer->plain_size >> 8 * i);
    }
    if (!emit(writer, DEFLATE_END, DEFLATE_END_SIZE, err) || !emit(writer, trailer, sizeof trailer, err))
        return false;
    sha256_finish(&writer->hash, sha256);
    *size = writer->size;
    return true;
}

void gzip_writer_free(struct gzip_writer **owner)
{
    struct gzip_writer *writer = steal(*owner);
    if (!writer)
        return;
    pthread_mutex_lock(&writer->mutex);
    writer->closing = true;
    pthread_cond_broadcast(&writer->work_added);
    pthread_mutex_unlock(&writer->mutex);
    for (size_t i = 0; i < writer->worker_count; i++)
        pthread_join(writer->workers[i], NULL);

    for (size_t i = 0; i < writer->slot_count; i++) {
        free(writer->slots[i].plain);
        free(writer->slots[i].piece);
    }
    pthread_cond_destroy(&writer->work_added);
    pthread_cond_destroy(&writer->work_done);
    pthread_mutex_destroy(&writer->mutex);
    sha256_clear(&writer->hash);
    free(writer->slots);
    free(writer->workers);
    free(writer);
}
