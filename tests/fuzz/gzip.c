#include "archive/gzip_reader.h"
#include "fuzz.h"
#include "input_file.h"

#include <string.h>
#include <zlib.h>

static void digest_by_zlib(int fd, char hex[SHA256_HEX_SIZE])
{
    static char buffer[1 << 16];
    struct sha256 hash = {0};
    gzFile file = gzdopen(dup(fd), "rb");
    int count = 0;
    while ((count = gzread(file, buffer, sizeof buffer)) > 0)
        sha256_add(&hash, buffer, (size_t)count);
    gzclose(file);
    sha256_finish(&hash, hex);
    if (count < 0)
        abort();
}

/* Whatever is accepted, zlib's own gzip reader accepts too, and with the same contents. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_error struct error err = {0};
    auto_sha256 struct sha256 hash = {0};
    struct gzip_reader *reader = NULL;
    bool read = gzip_reader_open(&reader, input_file(data, size), "input", &err);
    for (struct chunk chunk = {.size = 1}; read && chunk.size > 0;) {
        read = gzip_reader_next(reader, &chunk, &err);
        if (read)
            sha256_add(&hash, chunk.bytes, chunk.size);
    }
    char found[SHA256_HEX_SIZE];
    char expected[SHA256_HEX_SIZE];
    sha256_bytes(data, size, expected);
    if (read ? strcmp(gzip_reader_sha256(reader), expected) != 0 : err.status != STATUS_CHECK)
        abort();
    gzip_reader_free(&reader);
    if (!read)
        return 0;
    sha256_finish(&hash, found);
    digest_by_zlib(input_file(data, size), expected);
    if (strcmp(found, expected) != 0)
        abort();
    return 0;
}
