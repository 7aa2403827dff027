/*
 * Compress a piece of a stream so that pieces can be concatenated.
 *
 * libdeflate only writes whole streams. A piece is such a stream, reopened: its
 * last block is no longer marked final, and an empty stored block pads it to a
 * byte boundary. Any number of pieces followed by DEFLATE_END is one stream.
 *
 * A piece depends on its input and on libdeflate's version, and on nothing else.
 * A compressor belongs to one thread at a time.
 */
#pragma once

#include <stddef.h>

/* An empty final block. */
#define DEFLATE_END ((const unsigned char[]){0x03, 0x00})
#define DEFLATE_END_SIZE 2

struct piece_compressor;

struct piece_compressor *piece_compressor_new(void);
void piece_compressor_free(struct piece_compressor *compressor);

/* The room that the piece for `size` bytes can need. */
size_t piece_bound(size_t size);

/* Returns the piece's size, or 0 if libdeflate's stream could not be reopened. */
size_t piece_compress(struct piece_compressor *compressor, const unsigned char *plain, size_t size,
                      unsigned char *piece);
