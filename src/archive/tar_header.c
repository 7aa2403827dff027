#include "archive/tar_header.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ustar {
    char name[100];
    char mode[8];
    char uid[8];
    char gid[8];
    char size[12];
    char mtime[12];
    char checksum[8];
    char type;
    char link[100];
    char magic[6];
    char version[2];
    char user[32];
    char group[32];
    char major[8];
    char minor[8];
    char prefix[155];
    char unused[12];
};
_Static_assert(sizeof(struct ustar) == TAR_BLOCK, "a header is one block");

enum { TYPE_FILE = '0', TYPE_FOLDER = '5', TYPE_PAX = 'x' };

size_t tar_padding(uint64_t size)
{
    return (size_t)(-size % TAR_BLOCK);
}

static void put_octal(char *field, size_t width, uint64_t value)
{
    field[width - 1] = '\0';
    for (size_t i = width - 1; i-- > 0; value >>= 3)
        field[i] = (char)('0' + (value & 7));
}

/* False if the name had to be cut. */
static bool put_name(struct ustar *block, const char *name)
{
    size_t length = strlen(name);
    if (length <= sizeof block->name) {
        memcpy(block->name, name, length);
        return true;
    }
    const char *slash = strchr(name + length - sizeof block->name - 1, '/');
    if (!slash || slash[1] == '\0' || (size_t)(slash - name) > sizeof block->prefix) {
        memcpy(block->name, name, sizeof block->name);
        return false;
    }
    size_t prefix = (size_t)(slash - name);
    memcpy(block->prefix, name, prefix);
    memcpy(block->name, slash + 1, length - prefix - 1);
    return true;
}

static void finish(struct ustar *block, char type, const struct tar_header *header)
{
    put_octal(block->mode, sizeof block->mode, type == TYPE_FOLDER || header->executable ? 0755 : 0644);
    put_octal(block->uid, sizeof block->uid, 0);
    put_octal(block->gid, sizeof block->gid, 0);
    put_octal(block->size, sizeof block->size, header->size > TAR_NUMBER_MAX ? 0 : header->size);
    put_octal(block->mtime, sizeof block->mtime, header->mtime);
    put_octal(block->major, sizeof block->major, 0);
    put_octal(block->minor, sizeof block->minor, 0);
    block->type = type;
    memcpy(block->magic, "ustar", sizeof block->magic);
    memset(block->version, '0', sizeof block->version);

    memset(block->checksum, ' ', sizeof block->checksum);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof *block; i++)
        sum += ((const unsigned char *)block)[i];
    put_octal(block->checksum, sizeof block->checksum - 1, sum);
}

/* A pax record starts with its own length, those digits included. */
static size_t put_record(char *out, size_t room, const char *key, const char *value)
{
    size_t rest = strlen(key) + strlen(value) + strlen(" =\n");
    size_t length = rest;
    while (length != rest + (size_t)snprintf(NULL, 0, "%zu", length))
        length++;
    snprintf(out, room, "%zu %s=%s\n", length, key, value);
    return length;
}

static size_t put_pax(const struct tar_header *header, bool with_name, unsigned char *out)
{
    char *records = (char *)out + TAR_BLOCK;
    size_t room = TAR_HEADER_MAX - 2 * TAR_BLOCK;
    size_t size = with_name ? put_record(records, room, "path", header->name) : 0;
    if (header->size > TAR_NUMBER_MAX) {
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRIu64, header->size);
        size += put_record(records + size, room - size, "size", digits);
    }

    struct ustar block = {.name = "PaxHeader"};
    finish(&block, TYPE_PAX, &(struct tar_header){.size = size, .mtime = header->mtime});
    memcpy(out, &block, sizeof block);
    return TAR_BLOCK + size + tar_padding(size);
}

size_t tar_header_format(const struct tar_header *header, unsigned char out[TAR_HEADER_MAX])
{
    struct ustar block = {0};
    bool name_fits = put_name(&block, header->name);
    bool is_folder = header->name[strlen(header->name) - 1] == '/';
    finish(&block, is_folder ? TYPE_FOLDER : TYPE_FILE, header);

    memset(out, 0, TAR_HEADER_MAX);
    size_t length = name_fits && header->size <= TAR_NUMBER_MAX ? 0 : put_pax(header, !name_fits, out);
    memcpy(out + length, &block, sizeof block);
    return length + sizeof block;
}

static uint64_t get_number(const char field[12])
{
    char digits[12] = {0};
    memcpy(digits, field, sizeof digits - 1);
    return strtoull(digits, NULL, 8);
}

bool tar_header_is_ours(const unsigned char first[TAR_BLOCK])
{
    struct ustar found;
    struct ustar ours = {0};
    memcpy(&found, first, sizeof found);
    memcpy(ours.name, found.name, sizeof ours.name);
    finish(&ours, found.type == TYPE_PAX ? TYPE_PAX : TYPE_FOLDER,
           &(struct tar_header){.size = get_number(found.size), .mtime = get_number(found.mtime)});
    return memcmp(&ours, &found, sizeof ours) == 0;
}
