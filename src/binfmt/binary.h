/*
 * Bounds-checked reading of a binary that may be damaged, in constant memory.
 *
 * A read that fails yields zeros and sets `failed`, which stays set. So a parser
 * reads a whole structure, then looks once. Numbers are little-endian.
 */
#pragma once

#include "base/memory.h"

#include <stdint.h>

/* Set `fd` and `size`. */
struct image {
    int fd;
    uint64_t start; /* of the binary, within a file that holds several */
    uint64_t size;
    bool failed;
    int io_error; /* an errno, when the failure was not the binary's fault */
    struct image_cache *cache;
};

bool image_holds(const struct image *image, uint64_t offset, uint64_t size);
void image_read(struct image *image, uint64_t offset, void *out, size_t size);
uint8_t image_u8(struct image *image, uint64_t offset);
uint16_t image_u16(struct image *image, uint64_t offset);
uint32_t image_u32(struct image *image, uint64_t offset);
uint64_t image_u64(struct image *image, uint64_t offset);

/* A run of bytes in an image. */
struct extent {
    uint64_t offset;
    uint64_t size;
};

/*
 * The string at `index` in a table, valid until the next call. It is cut at
 * IMAGE_MAX_STRING bytes. One that runs past the table fails, and reads as "".
 */
enum { IMAGE_MAX_STRING = 4096 };
const char *image_string(struct image *image, struct extent table, uint64_t index);

void image_clear(struct image *image);
#define auto_image CLEANUP(image_clear)
