#include "diagnose/explain.h"

#include "base/fs.h"
#include "base/signals.h"
#include "base/text.h"
#include "diagnose/explain_scan.h"

#include <fcntl.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK_SIZE = 128 * 1024 };

static void close_stream(gzFile *stream)
{
    if (*stream)
        gzclose(*stream);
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

/* zlib passes bytes that are not gzip through unchanged. Only the last chunk is short. */
static bool read_chunk(gzFile stream, char *chunk, size_t *size, const char *name, struct error *err)
{
    int count = gzread(stream, chunk, CHUNK_SIZE);
    int status = Z_OK;
    gzerror(stream, &status);
    if (!signals_check(err))
        return false;
    if (status == Z_ERRNO)
        return error_errno(err, "cannot read '%s'", name);
    if (count < 0 || status != Z_OK) {
        error_set(err, STATUS_USAGE, "'%s' is a damaged or incomplete gzip file", name);
        return error_hint(err, "download it again, or pipe what 'zcat' can save of it into 'xlabuild explain'");
    }
    *size = (size_t)count;
    return true;
}

static void take_line(void *scan, struct log_line *line)
{
    scan_line(scan, line);
}

static bool scan_stream(gzFile stream, const char *name, uint64_t offset, struct scan *scan, struct error *err)
{
    auto_line_splitter struct line_splitter splitter = {.take = take_line, .context = scan};
    auto_free char *chunk = xmalloc(CHUNK_SIZE);
    auto_strbuf struct strbuf text = {0};
    size_t size = 0;
    if (!read_chunk(stream, chunk, &size, name, err) || !check_is_text(chunk, size, name, err))
        return false;

    enum text_encoding encoding = text_encoding_of(chunk, size);
    while (size) {
        size_t skipped = offset < size ? (size_t)offset : size;
        offset -= skipped;
        line_splitter_skip(&splitter, chunk, skipped);
        strbuf_truncate(&text, 0);
        text_add_decoded(&text, chunk + skipped, size - skipped, encoding);
        line_splitter_feed(&splitter, strbuf_text(&text), text.length);
        if (!read_chunk(stream, chunk, &size, name, err))
            return false;
    }
    line_splitter_end(&splitter);
    return true;
}

bool explain_fd(int fd, const char *name, uint64_t offset, struct explanation *result, struct error *err)
{
    auto_scan struct scan scan = {0};
    if (!rules_get(&scan.rules, err))
        return false;

    auto_close int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    CLEANUP(close_stream) gzFile stream = copy >= 0 ? gzdopen(copy, "rb") : NULL;
    if (!stream)
        return error_errno(err, "cannot read '%s'", name);
    copy = -1;

    if (!scan_stream(stream, name, offset, &scan, err))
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
