#include "archive/deflate_piece.h"

#include "base/memory.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    /* Machine code gains little from the longer search, and text a lot. Together they match gzip -6 in size. */
    TEXT_LEVEL = 6,
    CODE_LEVEL = 5,
    WINDOW_SIZE = 32 * 1024,
    /* libdeflate ends a block after about 300 kB of input. */
    MAX_BLOCK_SIZE = 512 * 1024,
    /* Room after a stream: for the padding, and for reading eight bytes at any bit. */
    SLACK = 16,
    /* What zlib reports in data_type. */
    UNUSED_BITS = 63,
    IN_LAST_BLOCK = 64,
    BETWEEN_BLOCKS = 128,
};

struct piece_compressor {
    struct libdeflate_compressor *for_text;
    struct libdeflate_compressor *for_code;
    z_stream inflate;
    unsigned char scratch[MAX_BLOCK_SIZE];
};

/* A whole deflate stream, and what it decodes to. */
struct stream {
    const unsigned char *bytes;
    size_t size;
    const unsigned char *plain;
    size_t plain_size;
};

/* Where a block lies in a stream, in bits. */
struct span {
    size_t start;
    size_t end;
};

struct piece_compressor *piece_compressor_new(void)
{
    struct piece_compressor *compressor = xcalloc(1, sizeof *compressor);
    compressor->for_text = libdeflate_alloc_compressor(TEXT_LEVEL);
    compressor->for_code = libdeflate_alloc_compressor(CODE_LEVEL);
    if (!compressor->for_text || !compressor->for_code || inflateInit2(&compressor->inflate, -MAX_WBITS) != Z_OK)
        out_of_memory();
    return compressor;
}

void piece_compressor_free(struct piece_compressor *compressor)
{
    libdeflate_free_compressor(compressor->for_text);
    libdeflate_free_compressor(compressor->for_code);
    inflateEnd(&compressor->inflate);
    free(compressor);
}

size_t piece_bound(size_t size)
{
    return libdeflate_deflate_compress_bound(NULL, size) + SLACK;
}

/* The 57 or more bits that start at `bit`. */
static uint64_t peek(const unsigned char *bytes, size_t bit)
{
    const unsigned char *at = bytes + bit / 8;
    uint64_t word = (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24 |
                    (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 | (uint64_t)at[7] << 56;
    return word >> (bit % 8);
}

/* Could a final block with dynamic codes start here? See RFC 1951, 3.2.7. */
static bool resembles_final_header(const unsigned char *bytes, size_t bit)
{
    uint64_t header = peek(bytes, bit);
    if ((header & 7) != 5 || (header >> 3 & 31) > 29 || (header >> 8 & 31) > 29)
        return false;

    /* The code for the code lengths must use up its code space exactly. */
    uint64_t lengths = peek(bytes, bit + 17);
    unsigned space = 0;
    for (uint64_t left = (header >> 13 & 15) + 4; left > 0; left--, lengths >>= 3)
        space += (128U >> (lengths & 7)) & 127;
    return space == 128;
}

static void seek(z_stream *z, const struct stream *stream, size_t bit)
{
    size_t next = (bit + 7) / 8;
    inflateReset(z);
    if (bit % 8 != 0)
        inflatePrime(z, (int)(8 - bit % 8), stream->bytes[bit / 8] >> (bit % 8));
    z->next_in = stream->bytes + next;
    z->avail_in = (uInt)(stream->size - next);
}

static size_t tell(const z_stream *z, const struct stream *stream)
{
    return (size_t)(z->next_in - stream->bytes) * 8 - (size_t)(z->data_type & UNUSED_BITS);
}

/* Decode one block as if it came after `offset` plain bytes. True if it ends the stream. */
static bool decode_last_block(struct piece_compressor *compressor, const struct stream *stream, size_t bit,
                              size_t offset)
{
    z_stream *z = &compressor->inflate;
    size_t history = offset < WINDOW_SIZE ? offset : WINDOW_SIZE;
    seek(z, stream, bit);
    inflateSetDictionary(z, stream->plain + offset - history, (uInt)history);
    z->next_out = compressor->scratch;
    z->avail_out = sizeof compressor->scratch;
    return inflate(z, Z_BLOCK) == Z_OK && (z->data_type & BETWEEN_BLOCKS) && z->avail_in == 0;
}

/* Does the block at `bit` end the stream, and decode to exactly the end of the input? */
static bool is_last_block(struct piece_compressor *compressor, const struct stream *stream, size_t bit)
{
    /* Any history reveals the block's length, and the length locates its true history. */
    if (!decode_last_block(compressor, stream, bit, stream->plain_size))
        return false;
    size_t length = sizeof compressor->scratch - compressor->inflate.avail_out;
    if (length < WINDOW_SIZE / 8 || length > stream->plain_size)
        return false;
    size_t offset = stream->plain_size - length;
    return decode_last_block(compressor, stream, bit, offset) &&
           memcmp(compressor->scratch, stream->plain + offset, length) == 0;
}

/* The quick way, for the usual last block: one of some length, with dynamic codes. */
static bool search_from_end(struct piece_compressor *compressor, const struct stream *stream, struct span *last)
{
    size_t lowest = stream->size > MAX_BLOCK_SIZE / 2 ? stream->size - MAX_BLOCK_SIZE / 2 : 0;
    for (size_t bit = stream->size * 8; bit-- > lowest * 8;) {
        if (resembles_final_header(stream->bytes, bit) && is_last_block(compressor, stream, bit)) {
            *last = (struct span){bit, tell(&compressor->inflate, stream)};
            return true;
        }
    }
    return false;
}

/* The general way, which costs a fifth of the time that compressing took. */
static bool walk_from_start(struct piece_compressor *compressor, const struct stream *stream, struct span *last)
{
    z_stream *z = &compressor->inflate;
    seek(z, stream, 0);
    *last = (struct span){0, 0};
    for (;;) {
        z->next_out = compressor->scratch;
        z->avail_out = sizeof compressor->scratch;
        if (inflate(z, Z_BLOCK) != Z_OK)
            return false;
        if (!(z->data_type & BETWEEN_BLOCKS))
            continue;
        *last = (struct span){last->end, tell(z, stream)};
        if (z->data_type & IN_LAST_BLOCK)
            return true;
    }
}

static size_t reopen(unsigned char *bytes, struct span last)
{
    static const unsigned char empty_lengths[] = {0x00, 0x00, 0xff, 0xff};

    bytes[last.start / 8] &= (unsigned char)~(1U << (last.start % 8));

    /* A stored block's header is three zero bits, then zeros up to the byte boundary. */
    bytes[last.end / 8] &= (unsigned char)((1U << (last.end % 8)) - 1);
    bytes[last.end / 8 + 1] = 0;
    size_t size = (last.end + 3 + 7) / 8;
    memcpy(bytes + size, empty_lengths, sizeof empty_lengths);
    return size + sizeof empty_lengths;
}

/* Whether at least nineteen in twenty of a sample of the bytes are ASCII. */
static bool is_text(const unsigned char *bytes, size_t size)
{
    enum { STRIDE = 251 };
    size_t others = 0;
    for (size_t i = 0; i < size; i += STRIDE)
        others += bytes[i] >> 7;
    return others * 20 <= size / STRIDE;
}

size_t piece_compress(struct piece_compressor *compressor, const unsigned char *plain, size_t size,
                      unsigned char *piece)
{
    struct stream stream = {.bytes = piece, .plain = plain, .plain_size = size};
    struct libdeflate_compressor *deflate = is_text(plain, size) ? compressor->for_text : compressor->for_code;
    stream.size = libdeflate_deflate_compress(deflate, plain, size, piece, piece_bound(size) - SLACK);
    if (stream.size == 0)
        return 0;
    memset(piece + stream.size, 0, SLACK);

    struct span last;
    if (!search_from_end(compressor, &stream, &last) && !walk_from_start(compressor, &stream, &last))
        return 0;
    return reopen(piece, last);
}
