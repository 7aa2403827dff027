#include "archive/capacity.h"
#include "archive/reader.h"
#include "archive/tar_header.h"
#include "base/path.h"
#include "fuzz.h"
#include "input_file.h"

#include <string.h>
#include <zlib.h>

/* Mends each header's checksum, without which hardly any mutation would get past the first check. */
static void mend_checksums(uint8_t *tar, size_t size)
{
    enum { CHECKSUM = 148, CHECKSUM_SIZE = 8, MAGIC = 257 };
    for (uint8_t *block = tar; (size_t)(block - tar) + TAR_BLOCK <= size; block += TAR_BLOCK) {
        if (memcmp(block + MAGIC, "ustar", strlen("ustar")) != 0)
            continue;
        memset(block + CHECKSUM, ' ', CHECKSUM_SIZE);
        unsigned sum = 0;
        for (size_t i = 0; i < TAR_BLOCK; i++)
            sum += block[i];
        snprintf((char *)block + CHECKSUM, CHECKSUM_SIZE, "%06o", sum);
    }
}

static int as_gzip_file(const uint8_t *data, size_t size)
{
    auto_free uint8_t *tar = xmalloc(size + 1);
    memcpy(tar, data, size);
    mend_checksums(tar, size);
    int fd = input_file(tar, 0);
    gzFile file = gzdopen(dup(fd), "wb0");
    if (gzwrite(file, tar, (unsigned)size) != (int)size || gzclose(file) != Z_OK || lseek(fd, 0, SEEK_SET) != 0)
        abort();
    return fd;
}

static bool stays_in_top(const struct reader_entry *entry)
{
    if (!path_stays_inside(entry->name) || strlen(entry->name) > ARCHIVE_MAX_NAME)
        return false;
    if (entry->kind != ENTRY_SYMLINK && entry->kind != ENTRY_HARDLINK)
        return true;
    auto_free char *top = xstrndup(entry->name, strcspn(entry->name, "/"));
    auto_free char *folder = path_dirname(entry->name);
    auto_free char *joined = path_join(entry->kind == ENTRY_SYMLINK ? folder : "", entry->target);
    auto_free char *target = path_normal(joined);
    /* What lies outside any folder, its users refuse. */
    return !strchr(entry->name, '/') || path_is_under(target, top);
}

/* No entry is handed out that leaves its top folder, and every refusal blames the archive. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_error struct error err = {0};
    auto_free char *path = xformat("/dev/fd/%d", as_gzip_file(data, size));
    auto_archive_reader struct archive_reader *reader = NULL;
    bool read = archive_reader_open(&reader, path, "reading", &err);
    struct reader_entry entry;
    while (read && (read = archive_reader_next(reader, &entry, &err)) && entry.kind != ENTRY_END) {
        if (!stays_in_top(&entry))
            abort();
        for (struct reader_data part = {.size = entry.kind == ENTRY_FILE}; read && part.size > 0;)
            read = archive_reader_data(reader, &part, &err);
    }
    if (!read && err.status != STATUS_CHECK)
        abort();
    return 0;
}
