#include "base/digest_memo.h"

#include "base/atomic_file.h"
#include "base/file_hasher.h"
#include "base/fs.h"
#include "base/log.h"

#include <libdeflate.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* FAT's clock, the coarsest, ticks every two seconds. */
enum { MEMO_FORMAT = 1, SETTLED_SECONDS = 3 };

struct stamp {
    uint64_t path_crc;
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    int64_t modified;
    int64_t changed;
};

struct memo_record {
    struct stamp stamp;
    char hex[SHA256_HEX_SIZE - 1];
};

/* The file holds this, then the records in the order of compare_stamps. */
struct header {
    uint32_t format;
    uint32_t crc;
};

static struct stamp stamp_of(const char *path, const struct stat *status)
{
    return (struct stamp){.path_crc = libdeflate_crc32(0, path, strlen(path)),
                          .device = (uint64_t)status->st_dev,
                          .inode = status->st_ino,
                          .size = (uint64_t)status->st_size,
                          .modified = fs_mtime(status),
                          .changed = fs_ctime(status)};
}

static int compare_stamps(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct stamp));
}

void digest_memo_load(struct digest_memo *memo, const char *file)
{
    auto_error struct error unread = {0};
    auto_close int fd = -1;
    struct stat status;
    struct header header = {0};
    size_t got = 0;
    if (!fs_open(file, &fd, &unread) || fstat(fd, &status) != 0 ||
        !fs_read_some(fd, &header, sizeof header, &got, file, &unread) || header.format != MEMO_FORMAT)
        return;
    auto_free struct memo_record *records = xmalloc((size_t)status.st_size);
    if (fs_read_some(fd, records, (size_t)status.st_size, &got, file, &unread) &&
        libdeflate_crc32(0, records, got) == header.crc)
        memo->loaded = (struct memo_records){steal(records), got / sizeof(struct memo_record)};
}

static void keep(struct digest_memo *memo, const struct memo_record *record)
{
    struct memo_records *asked = &memo->asked;
    *list_push(asked) = *record;
}

static bool learn(struct digest_memo *memo, const char *path, char hex[SHA256_HEX_SIZE], uint64_t *size,
                  struct error *err)
{
    int64_t settled = ((int64_t)time(NULL) - SETTLED_SECONDS) * 1000000000;
    auto_close int fd = -1;
    struct stat status;
    if (!fs_open(path, &fd, err))
        return false;
    /* Of the open file, since another may have taken the name. An edit from here on changes the times. */
    if (fstat(fd, &status) != 0)
        return error_errno(err, "cannot read '%s'", path);
    *size = UINT64_MAX;
    if (!file_hash_prefix(fd, path, size, -1, NULL, hex, err))
        return false;
    struct memo_record record = {.stamp = stamp_of(path, &status)};
    memcpy(record.hex, hex, sizeof record.hex);
    if (record.stamp.changed < settled && record.stamp.modified < settled && record.stamp.size == *size) {
        keep(memo, &record);
        memo->learned = true;
    }
    return true;
}

bool digest_memo_ask(struct digest_memo *memo, const char *path, const struct stat *status, char hex[SHA256_HEX_SIZE],
                     uint64_t *size, struct error *err)
{
    struct stamp stamp = stamp_of(path, status);
    const struct memo_record *record =
        memo->loaded.count ? bsearch(&stamp, memo->loaded.items, memo->loaded.count, sizeof *record, compare_stamps)
                           : NULL;
    if (!record)
        return learn(memo, path, hex, size, err);
    keep(memo, record);
    memcpy(hex, record->hex, sizeof record->hex);
    hex[sizeof record->hex] = '\0';
    *size = stamp.size;
    return true;
}

void digest_memo_save(struct digest_memo *memo, const char *file)
{
    struct memo_records *asked = &memo->asked;
    if (!asked->count) {
        unlink(file);
        return;
    }
    if (!memo->learned && asked->count == memo->loaded.count)
        return;
    qsort(asked->items, asked->count, sizeof *asked->items, compare_stamps);
    size_t size = asked->count * sizeof *asked->items;
    struct header header = {MEMO_FORMAT, libdeflate_crc32(0, asked->items, size)};
    auto_error struct error failure = {0};
    auto_atomic_file struct atomic_file out = ATOMIC_FILE_INIT;
    if (!atomic_file_open(&out, file, 0644, &failure) ||
        !fs_write_all(out.fd, &header, sizeof header, file, &failure) ||
        !fs_write_all(out.fd, asked->items, size, file, &failure) || !atomic_file_commit(&out, &failure))
        log_detail("%s", failure.message);
}

void digest_memo_clear(struct digest_memo *memo)
{
    free(memo->loaded.items);
    free(memo->asked.items);
    *memo = (struct digest_memo){0};
}
