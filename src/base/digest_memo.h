/*
 * The SHA-256 of files, remembered between runs so that an unchanged file is not read again.
 *
 * A digest is used only for the same path, device, inode, size, modification time and
 * status-change time. No program can set the last one back. A file that changed in the last
 * three seconds is not remembered, because another edit could get the same times.
 *
 * Start from {0}, which remembers nothing. Load, ask, save.
 */
#pragma once

#include "base/sha256.h"

#include <stdint.h>
#include <sys/stat.h>

struct memo_records {
    LIST_OF(struct memo_record);
};

struct digest_memo {
    struct memo_records loaded;
    struct memo_records asked;
    bool learned;
};

/* A file that is missing or damaged holds nothing. */
void digest_memo_load(struct digest_memo *memo, const char *file);

/* The digest of the ordinary file at `path`, whose stat gave `status`, and the number of bytes that it covers. */
bool digest_memo_ask(struct digest_memo *memo, const char *path, const struct stat *status, char hex[SHA256_HEX_SIZE],
                     uint64_t *size, struct error *err);

/* Keeps the files that were asked for, and no others. A failure only costs the next run time. */
void digest_memo_save(struct digest_memo *memo, const char *file);

void digest_memo_clear(struct digest_memo *memo);
#define auto_digest_memo CLEANUP(digest_memo_clear)
