/* Writing a tar through zstd, on several threads. Start from {0}. */
#pragma once

#include "base/sha256.h"

#include <stdint.h>

struct zstd_tar {
    struct ZSTD_CCtx_s *zstd;
    int fd;
    const char *path; /* for messages */
    unsigned char *buffers;
    uint64_t settled; /* bytes in the file after the last flush */
    uint64_t pending; /* bytes of tar since then */
    uint64_t written;
};

void zstd_tar_start(struct zstd_tar *tar, int fd, const char *path);
bool zstd_tar_add_text(struct zstd_tar *tar, const char *name, const char *text, struct error *err);
/* Adds `size` bytes of `fd`, and adds them to `hash` too unless that is NULL. */
bool zstd_tar_add_file(struct zstd_tar *tar, const char *name, int fd, const char *path, uint64_t size,
                       struct sha256 *hash, struct error *err);
/* Whether the finished file is sure to stay within `limit` with an entry of this size, and a small one after it. */
bool zstd_tar_has_room(struct zstd_tar *tar, uint64_t size, uint64_t limit, bool *fits, struct error *err);
bool zstd_tar_finish(struct zstd_tar *tar, struct error *err);

void zstd_tar_clear(struct zstd_tar *tar);
#define auto_zstd_tar CLEANUP(zstd_tar_clear)
