#include "diagnose/explain.h"

#include "base/fs.h"
#include "base/text.h"
#include "diagnose/explain_scan.h"

#include <string.h>
#include <zlib.h>

enum { CHUNK_SIZE = 128 * 1024, GZIP_WINDOW = MAX_WBITS + 16 };

/* A log's bytes, inflated if need be. zlib's own reader would not stop for a signal. */
struct source {
    int fd;
    const char *name;
    unsigned char *input;
    z_stream stream; /* next_in and avail_in serve plain text too */
    bool is_gzip;
    bool within_member;
};

static void source_clear(struct source *source)
{
    if (source->is_gzip)
        inflateEnd(&source->stream);
    free(source->input);
}

static bool refill(struct source *source, struct error *err)
{
    size_t size = 0;
    if (source->stream.avail_in)
        return true;
    if (!fs_read_some(source->fd, source->input, CHUNK_SIZE, &size, source->name, err))
        return false;
    source->stream.next_in = source->input;
    source->stream.avail_in = (uInt)size;
    return true;
}

static bool source_start(struct source *source, struct error *err)
{
    source->input = xmalloc(CHUNK_SIZE);
    if (!refill(source, err))
        return false;
    source->is_gzip = source->stream.avail_in >= 2 && memcmp(source->input, "\x1F\x8B", 2) == 0;
    if (source->is_gzip && inflateInit2(&source->stream, GZIP_WINDOW) != Z_OK)
        return error_set(err, STATUS_FAILURE, "cannot start to inflate '%s'", source->name);
    return true;
}

static bool inflate_chunk(struct source *source, char *chunk, size_t *size, struct error *err)
{
    z_stream *stream = &source->stream;
    stream->next_out = (Bytef *)chunk;
    stream->avail_out = CHUNK_SIZE;
    while (stream->avail_out) {
        if (!refill(source, err))
            return false;
        if (!stream->avail_in && !source->within_member)
            break;
        int status = inflate(stream, Z_NO_FLUSH);
        source->within_member = status != Z_STREAM_END;
        if (status == Z_STREAM_END)
            status = inflateReset(stream);
        if (status != Z_OK) {
            error_set(err, STATUS_USAGE, "'%s' is a damaged or incomplete gzip file", source->name);
            return error_hint(err, "download it again, or pipe what 'zcat' can save of it into 'xlabuild explain'");
        }
    }
    *size = CHUNK_SIZE - stream->avail_out;
    return true;
}

/* Only the last chunk is short, and after it *size is 0. */
static bool read_chunk(struct source *source, char *chunk, size_t *size, struct error *err)
{
    if (source->is_gzip)
        return inflate_chunk(source, chunk, size, err);
    if (!refill(source, err))
        return false;
    *size = source->stream.avail_in;
    memcpy(chunk, source->input, *size);
    source->stream.avail_in = 0;
    return true;
}

/* Searching these for text would find no failure, which is a wrong answer. */
static bool check_is_text(const char *start, size_t size, const char *name, struct error *err)
{
    static const struct {
        const char *magic;
        const char *format;
    } packed[] = {{"PK\3\4", "zip"}, {"\3757zXZ", "xz"}, {"\x28\xB5\x2F\xFD", "zstd"}, {"BZh91AY&SY", "bzip2"}};
    for (size_t i = 0; i < COUNT_OF(packed); i++) {
        size_t length = strlen(packed[i].magic);
        if (size >= length && memcmp(start, packed[i].magic, length) == 0) {
            error_set(err, STATUS_USAGE, "'%s' is a %s file, not a log", name, packed[i].format);
            return error_hint(err, "unpack it first; only gzip is read as it is");
        }
    }
    return true;
}

static void take_line(void *scan, struct log_line *line)
{
    scan_line(scan, line);
}

static bool scan_source(struct source *source, uint64_t offset, struct scan *scan, struct error *err)
{
    auto_line_splitter struct line_splitter splitter = {.take = take_line, .context = scan};
    auto_free char *chunk = xmalloc(CHUNK_SIZE);
    auto_strbuf struct strbuf text = {0};
    size_t size = 0;
    if (!read_chunk(source, chunk, &size, err) || !check_is_text(chunk, size, source->name, err))
        return false;

    enum text_encoding encoding = text_encoding_of(chunk, size);
    while (size) {
        size_t skipped = offset < size ? (size_t)offset : size;
        offset -= skipped;
        line_splitter_skip(&splitter, chunk, skipped);
        strbuf_truncate(&text, 0);
        text_add_decoded(&text, chunk + skipped, size - skipped, encoding);
        line_splitter_feed(&splitter, strbuf_text(&text), text.length);
        if (!read_chunk(source, chunk, &size, err))
            return false;
    }
    line_splitter_end(&splitter);
    return true;
}

bool explain_fd(int fd, const char *name, uint64_t offset, struct explanation *result, struct error *err)
{
    auto_scan struct scan scan = {0};
    CLEANUP(source_clear) struct source source = {.fd = fd, .name = name};
    if (!rules_get(&scan.rules, err) || !source_start(&source, err) || !scan_source(&source, offset, &scan, err))
        return false;
    explanation_clear(result);
    scan_conclude(&scan, result);
    return true;
}

bool explain_file(const char *path, uint64_t offset, struct explanation *result, struct error *err)
{
    auto_close int fd = -1;
    return fs_open(path, &fd, err) && explain_fd(fd, path, offset, result, err);
}

void explanation_clear(struct explanation *result)
{
    free(result->line);
    strlist_clear(&result->details);
    free(result->action);
    free(result->summary);
    free(result->fix);
    *result = (struct explanation){0};
}
