/*
 * Read a gzip file while one thread reads and hashes ahead, and another inflates.
 *
 * The end is reported only once every member's trailer has matched and nothing
 * but zeros has followed. A damaged file fails with STATUS_CHECK.
 */
#pragma once

#include "archive/prefetch.h"
#include "base/sha256.h"

struct gzip_reader;

/* Borrows `fd`, and `name` for messages. */
bool gzip_reader_open(struct gzip_reader **opened, int fd, const char *name, struct error *err);
bool gzip_reader_next(struct gzip_reader *reader, struct chunk *chunk, struct error *err);
/* Once the end has been reported: the checksum of the file, and how many members it had. */
const char *gzip_reader_sha256(const struct gzip_reader *reader);
uint64_t gzip_reader_members(const struct gzip_reader *reader);

void gzip_reader_free(struct gzip_reader **owner);
