#include "archive/gzip_reader.h"

#include "archive/inflater.h"
#include "base/signals.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { INPUT_SIZE = 256 * 1024, OUTPUT_SIZE = 512 * 1024, POLL_MILLISECONDS = 100 };

enum place { IN_MEMBER, AFTER_MEMBER, IN_PADDING, AT_END };

struct gzip_reader {
    const char *name;
    struct prefetch *input;
    struct prefetch *output;
    atomic_bool closing;

    /* The reading thread's. */
    int fd;
    uint64_t read_size;
    struct sha256 hash;
    char sha256[SHA256_HEX_SIZE];

    /* The inflating thread's. */
    struct inflater *inflater;
    struct window unread;
    uint64_t position;
    enum place place;
    uint64_t members;
};

/* Never blocks for long, so that a pipe that has stalled cannot delay a stop. */
static bool read_chunk(void *context, struct chunk *chunk, struct error *err)
{
    struct gzip_reader *reader = context;
    size_t room = chunk->size;
    for (chunk->size = 0; chunk->size < room && !reader->closing;) {
        if (!signals_check(err))
            return false;
        if (poll(&(struct pollfd){reader->fd, POLLIN}, 1, POLL_MILLISECONDS) == 0)
            continue;
        ssize_t count = read(reader->fd, chunk->bytes + chunk->size, room - chunk->size);
        if (count == 0)
            break;
        if (count > 0)
            chunk->size += (size_t)count;
        else if (errno != EINTR)
            return error_errno(err, "cannot read '%s'", reader->name);
    }
    sha256_add(&reader->hash, chunk->bytes, chunk->size);
    if (chunk->size == 0)
        sha256_finish(&reader->hash, reader->sha256);
    chunk->position = reader->read_size += chunk->size;
    return true;
}

static bool refill(struct gzip_reader *reader, struct error *err)
{
    struct chunk chunk;
    if (!prefetch_next(reader->input, &chunk, err))
        return false;
    reader->unread = (struct window){chunk.bytes, chunk.size};
    reader->position = chunk.position;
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

static bool inflate_chunk(void *context, struct chunk *chunk, struct error *err)
{
    struct gzip_reader *reader = context;
    struct window out = {chunk->bytes, chunk->size};
    while (out.left > 0 && reader->place != AT_END) {
        if (reader->unread.left == 0 && !refill(reader, err))
            return false;
        if (!(reader->place == IN_MEMBER ? inflate_some(reader, &out, err) : pass_between_members(reader, err)))
            return false;
    }
    chunk->size -= out.left;
    chunk->position = reader->position;
    return true;
}

bool gzip_reader_open(struct gzip_reader **opened, int fd, const char *name, struct error *err)
{
    struct gzip_reader *reader = *opened = xmalloc(sizeof *reader);
    *reader = (struct gzip_reader){.name = name, .fd = fd, .inflater = inflater_new()};
    if (!prefetch_start(&reader->input, INPUT_SIZE, read_chunk, reader, err) || !refill(reader, err))
        return false;
    if (!starts_with(&reader->unread, "\037\213"))
        return error_set(err, STATUS_CHECK, "'%s' is not a .tar.gz archive: it is %s", name,
                         describe_other(&reader->unread)) ||
               error_hint(err, "check where it came from, then download or build it again");
    return prefetch_start(&reader->output, OUTPUT_SIZE, inflate_chunk, reader, err);
}

bool gzip_reader_next(struct gzip_reader *reader, struct chunk *chunk, struct error *err)
{
    return prefetch_next(reader->output, chunk, err);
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
    reader->closing = true;
    prefetch_free(&reader->output);
    prefetch_free(&reader->input);
    inflater_free(reader->inflater);
    sha256_clear(&reader->hash);
    free(reader);
}
