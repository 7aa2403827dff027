/*
 * The header of one tar entry: ustar, after a pax header if the name or the size
 * does not fit. It depends on the fields below and on nothing else, where
 * libarchive's writer would bring in its version and the locale.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TAR_BLOCK = 512,
    TAR_HEADER_MAX = 5 * TAR_BLOCK, /* enough for a name of ARCHIVE_MAX_NAME bytes */
};

/* The most that ustar's eleven octal digits hold, as a size or as a time. */
#define TAR_NUMBER_MAX 077777777777ULL

struct tar_header {
    const char *name; /* a folder's ends with a slash */
    bool executable;
    uint64_t size;
    uint64_t mtime;
};

/* Returns the length, a multiple of TAR_BLOCK. */
size_t tar_header_format(const struct tar_header *header, unsigned char out[TAR_HEADER_MAX]);

/* Whether an archive's first block is, byte for byte, one that tar_header_format writes for a top folder. */
bool tar_header_is_ours(const unsigned char first[TAR_BLOCK]);

/* The zeros that follow `size` bytes of content. */
size_t tar_padding(uint64_t size);
