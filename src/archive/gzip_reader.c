#include "archive/gzip_reader.h"

#include "archive/inflater.h"
#include "base/fs.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>

enum { INPUT_SIZE = 128 * 1024, CHUNK_SIZE = 512 * 1024, CHUNK_COUNT = 16 };

enum place { IN_MEMBER, AFTER_MEMBER, IN_PADDING, AT_END };

/* Chunk n lives in slot n % CHUNK_COUNT, and released <= produced. */
struct gzip_reader {
    /* The thread's, until it has finished. */
    int fd;
    const char *name;
    struct inflater *inflater;
    unsigned char input[INPUT_SIZE];
    struct window unread;
    uint64_t position;
    enum place place;
    uint64_t members;
    struct sha256 hash;
    char sha256[SHA256_HEX_SIZE];
    struct error failure;

    pthread_mutex_t mutex; /* guards these four */
    uint64_t produced;
    uint64_t released;
    bool finished;
    bool closing;
    pthread_cond_t changed;

    pthread_t thread;
    bool started;
    bool holding; /* the caller has chunk `released` */
    struct gzip_chunk chunks[CHUNK_COUNT];
    unsigned char *memory;
};

static bool refill(struct gzip_reader *reader, struct error *err)
{
    reader->unread.next = reader->input;
    if (!fs_read_some(reader->fd, reader->input, INPUT_SIZE, &reader->unread.left, reader->name, err))
        return false;
    sha256_add(&reader->hash, reader->input, reader->unread.left);
    reader->position += reader->unread.left;
    return true;
}

static bool starts_with(const struct window *window, const char *magic)
{
    return window->left >= strlen(magic) && memcmp(window->next, magic, strlen(magic)) == 0;
}

/* What people get in place of a .tar.gz. */
static const char *describe_other(const struct window *start)
{
    static const char *const kinds[][2] = {
        {"<", "a web page"},           {"{", "JSON"},
        {"PK\3\4", "a zip file"},      {"\3757zXZ", "an xz file"},
        {"BZh", "a bzip2 file"},       {"(\265/\375", "a zstd file"},
        {"\177ELF", "a bare library"}, {"version https://git-lfs", "a Git LFS pointer"},
    };
    enum { TAR_MAGIC_OFFSET = 257 };
    if (start->left > TAR_MAGIC_OFFSET &&
        starts_with(&(struct window){start->next + TAR_MAGIC_OFFSET, start->left - TAR_MAGIC_OFFSET}, "ustar"))
        return "an uncompressed tar";
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (starts_with(start, kinds[i][0]))
            return kinds[i][1];
    return start->left ? "something else" : "empty";
}

static bool damaged(const struct gzip_reader *reader, const char *how, struct error *err)
{
    error_set(err, STATUS_CHECK, "'%s' is damaged: %s", reader->name, how);
    return error_hint(err, "download or build it again");
}

static bool pass_between_members(struct gzip_reader *reader, struct error *err)
{
    if (reader->unread.left == 0) {
        reader->place = AT_END;
        return true;
    }
    if (reader->place == AFTER_MEMBER && starts_with(&reader->unread, "\037")) {
        reader->place = IN_MEMBER;
        return true;
    }
    reader->place = IN_PADDING;
    for (; reader->unread.left > 0; reader->unread.left--)
        if (*reader->unread.next++ != 0)
            return damaged(reader, "other bytes follow the end of its gzip data", err);
    return true;
}

static bool inflate_some(struct gzip_reader *reader, struct window *out, struct error *err)
{
    bool file_ended = reader->unread.left == 0;
    size_t room = out->left;
    switch (inflater_run(reader->inflater, &reader->unread, out)) {
    case INFLATE_BAD_DATA:
        return damaged(reader, "its compressed data is invalid", err);
    case INFLATE_BAD_TRAILER:
        return damaged(reader, "its contents do not match its gzip trailer", err);
    case INFLATE_MEMBER_END:
        reader->place = AFTER_MEMBER;
        reader->members++;
        return true;
    case INFLATE_MORE:
        break;
    }
    if (!file_ended || out->left < room)
        return true;
    auto_free char *how = xformat("it is cut off after %" PRIu64 " bytes", reader->position);
    return damaged(reader, how, err);
}

static bool fill_chunk(struct gzip_reader *reader, size_t slot, struct error *err)
{
    unsigned char *bytes = reader->memory + slot * CHUNK_SIZE;
    struct window out = {bytes, CHUNK_SIZE};
    while (out.left > 0 && reader->place != AT_END) {
        if (reader->unread.left == 0 && !refill(reader, err))
            return false;
        if (!(reader->place == IN_MEMBER ? inflate_some(reader, &out, err) : pass_between_members(reader, err)))
            return false;
    }
    reader->chunks[slot] = (struct gzip_chunk){bytes, CHUNK_SIZE - out.left, reader->position};
    if (reader->place == AT_END)
        sha256_finish(&reader->hash, reader->sha256);
    return true;
}

static void *produce(void *context)
{
    struct gzip_reader *reader = context;
    for (bool more = true; more;) {
        size_t slot = reader->produced % CHUNK_COUNT;
        bool filled = fill_chunk(reader, slot, &reader->failure);

        pthread_mutex_lock(&reader->mutex);
        reader->produced += filled && reader->chunks[slot].size > 0;
        reader->finished = !filled || reader->place == AT_END;
        pthread_cond_signal(&reader->changed);
        while (!reader->closing && !reader->finished && reader->produced - reader->released == CHUNK_COUNT)
            pthread_cond_wait(&reader->changed, &reader->mutex);
        more = !reader->closing && !reader->finished;
        pthread_mutex_unlock(&reader->mutex);
    }
    return NULL;
}

bool gzip_reader_open(struct gzip_reader **opened, int fd, const char *name, struct error *err)
{
    struct gzip_reader *reader = *opened = xcalloc(1, sizeof *reader);
    reader->fd = fd;
    reader->name = name;
    reader->inflater = inflater_new();
    reader->memory = xmalloc((size_t)CHUNK_COUNT * CHUNK_SIZE);
    pthread_mutex_init(&reader->mutex, NULL);
    pthread_cond_init(&reader->changed, NULL);

    if (!refill(reader, err))
        return false;
    if (!starts_with(&reader->unread, "\037\213")) {
        error_set(err, STATUS_CHECK, "'%s' is not a .tar.gz archive: it is %s", name, describe_other(&reader->unread));
        return error_hint(err, "check where it came from, then download or build it again");
    }
    errno = pthread_create(&reader->thread, NULL, produce, reader);
    reader->started = errno == 0;
    return reader->started || error_errno(err, "cannot start a thread");
}

bool gzip_reader_next(struct gzip_reader *reader, struct gzip_chunk *chunk, struct error *err)
{
    pthread_mutex_lock(&reader->mutex);
    reader->released += reader->holding;
    pthread_cond_signal(&reader->changed);
    while (!reader->finished && reader->released == reader->produced)
        pthread_cond_wait(&reader->changed, &reader->mutex);
    reader->holding = reader->released < reader->produced;
    pthread_mutex_unlock(&reader->mutex);

    *chunk = reader->holding ? reader->chunks[reader->released % CHUNK_COUNT]
                             : (struct gzip_chunk){.position = reader->position};
    if (reader->holding || !reader->failure.message)
        return true;
    error_set(err, reader->failure.status, "%s", reader->failure.message);
    return reader->failure.hint ? error_hint(err, "%s", reader->failure.hint) : false;
}

const char *gzip_reader_sha256(const struct gzip_reader *reader)
{
    return reader->sha256;
}

uint64_t gzip_reader_members(const struct gzip_reader *reader)
{
    return reader->members;
}

void gzip_reader_free(struct gzip_reader **owner)
{
    struct gzip_reader *reader = steal(*owner);
    if (!reader)
        return;
    pthread_mutex_lock(&reader->mutex);
    reader->closing = true;
    pthread_cond_signal(&reader->changed);
    pthread_mutex_unlock(&reader->mutex);
    if (reader->started)
        pthread_join(reader->thread, NULL);

    pthread_cond_destroy(&reader->changed);
    pthread_mutex_destroy(&reader->mutex);
    inflater_free(reader->inflater);
    sha256_clear(&reader->hash);
    error_clear(&reader->failure);
    free(reader->memory);
    free(reader);
}
