#include "binfmt/binary.h"

#include "base/signals.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Short lines, because symbol names are read in no order. */
enum { LINE_SIZE = 1024, LINE_COUNT = 1024 };

struct image_cache {
    uint64_t loaded[LINE_COUNT]; /* a line's number plus one, or 0 */
    unsigned char lines[LINE_COUNT][LINE_SIZE];
    char string[IMAGE_MAX_STRING + 1];
};

static struct image_cache *cache_of(struct image *image)
{
    if (!image->cache) {
        image->cache = xmalloc(sizeof *image->cache);
        memset(image->cache->loaded, 0, sizeof image->cache->loaded);
    }
    return image->cache;
}

bool image_holds(const struct image *image, uint64_t offset, uint64_t size)
{
    return offset <= image->size && size <= image->size - offset;
}

static bool load_line(struct image *image, uint64_t number)
{
    struct image_cache *cache = cache_of(image);
    size_t slot = number % LINE_COUNT;
    if (cache->loaded[slot] == number + 1)
        return true;
    errno = EINTR;
    ssize_t got =
        signals_received() ? -1 : pread(image->fd, cache->lines[slot], LINE_SIZE, (off_t)(number * LINE_SIZE));
    if (got < 0) {
        image->io_error = errno;
        return false;
    }
    memset(cache->lines[slot] + got, 0, LINE_SIZE - (size_t)got);
    cache->loaded[slot] = number + 1;
    return true;
}

/* The bytes at `offset`: at least one, and at most *size. NULL on failure. */
static const unsigned char *view(struct image *image, uint64_t offset, size_t *size)
{
    uint64_t position = image->start + offset;
    image->failed = image->failed || !image_holds(image, offset, *size) || !load_line(image, position / LINE_SIZE);
    if (image->failed)
        return NULL;
    size_t within = position % LINE_SIZE;
    *size = *size < LINE_SIZE - within ? *size : LINE_SIZE - within;
    return image->cache->lines[position / LINE_SIZE % LINE_COUNT] + within;
}

void image_read(struct image *image, uint64_t offset, void *out, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t count = size - done;
        const unsigned char *bytes = view(image, offset + done, &count);
        if (!bytes) {
            memset(out, 0, size);
            return;
        }
        memcpy((unsigned char *)out + done, bytes, count);
        done += count;
    }
}

static uint64_t read_number(struct image *image, uint64_t offset, size_t size)
{
    unsigned char bytes[8] = {0};
    image_read(image, offset, bytes, size);
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}

uint8_t image_u8(struct image *image, uint64_t offset)
{
    return (uint8_t)read_number(image, offset, 1);
}

uint16_t image_u16(struct image *image, uint64_t offset)
{
    return (uint16_t)read_number(image, offset, 2);
}

uint32_t image_u32(struct image *image, uint64_t offset)
{
    return (uint32_t)read_number(image, offset, 4);
}

uint64_t image_u64(struct image *image, uint64_t offset)
{
    return read_number(image, offset, 8);
}

const char *image_string(struct image *image, struct extent table, uint64_t index)
{
    char *string = cache_of(image)->string;
    uint64_t left = index < table.size && image_holds(image, table.offset, table.size) ? table.size - index : 0;
    size_t most = left < IMAGE_MAX_STRING ? (size_t)left : IMAGE_MAX_STRING;
    for (size_t length = 0; length < most;) {
        size_t count = most - length;
        const unsigned char *bytes = view(image, table.offset + index + length, &count);
        if (!bytes)
            return "";
        const unsigned char *end = memchr(bytes, '\0', count);
        memcpy(string + length, bytes, end ? (size_t)(end - bytes) + 1 : count);
        if (end)
            return string;
        length += count;
    }
    image->failed = image->failed || most < IMAGE_MAX_STRING;
    string[IMAGE_MAX_STRING] = '\0';
    return image->failed ? "" : string;
}

void image_clear(struct image *image)
{
    free(steal(image->cache));
}
