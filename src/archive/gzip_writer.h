/*
 * Write one gzip member, compressing on several threads.
 *
 * The input is cut at fixed offsets into pieces, each compressed alone and
 * written in order, so the bytes do not depend on the number of threads. The
 * header has no name and no time. Call these from one thread.
 */
#pragma once

#include "base/sha256.h"

#include <stdint.h>

enum { GZIP_PIECE_SIZE = 4 << 20 };

struct gzip_writer;

/* Borrows `fd`, and `name` for messages. `size` is how much will be added; it only saves idle threads. */
bool gzip_writer_open(struct gzip_writer **opened, int fd, const char *name, int jobs, uint64_t size,
                      struct error *err);
bool gzip_writer_add(struct gzip_writer *writer, const void *bytes, size_t size, struct error *err);
/* Writes the rest and the trailer, and describes all that went to the descriptor. */
bool gzip_writer_finish(struct gzip_writer *writer, char sha256[SHA256_HEX_SIZE], uint64_t *size, struct error *err);

void gzip_writer_free(struct gzip_writer **owner);
#define auto_gzip_writer CLEANUP(gzip_writer_free)
