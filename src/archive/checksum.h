/*
 * Lists of SHA-256 checksums, in the format of sha256sum.
 *
 * Reading takes a list as people save it: any line ends, a BOM, UTF-16, upper
 * case, "sha256:HEX", "*name", "./name", the BSD form, blank lines and comments.
 * Any other line is an error with STATUS_USAGE, and so are two checksums for one name.
 */
#pragma once

#include "base/sha256.h"
#include "base/strbuf.h"

#define CHECKSUM_LIST_NAME "checksum.txt"
#define CHECKSUM_SIDECAR_SUFFIX ".sha256"
enum { CHECKSUM_LIST_LIMIT = 64 << 20 };

struct checksum_entry {
    char *name; /* "" for a checksum that stands alone on its line, or is a whole list and of standard input */
    char sha256[SHA256_HEX_SIZE];
};

/* Start from {0}. Entries keep the order in which they came. */
struct checksum_list {
    struct checksum_entry *entries;
    size_t count;
    size_t capacity;
    bool has_comments;
};

/* `origin` names the bytes in messages. A list without a single checksum is an error. */
bool checksum_list_parse(const void *bytes, size_t size, const char *origin, struct checksum_list *list,
                         struct error *err);
/* "-" is standard input. */
bool checksum_list_read(const char *path, struct checksum_list *list, struct error *err);

/* Whether a file is a list, or empty; and whether it also has no comment, so that a new list can take its place. */
bool checksum_file_is_list(const char *path);
bool checksum_file_is_bare_list(const char *path);

void checksum_list_add(struct checksum_list *list, const char *name, const char *sha256);
void checksum_list_sort(struct checksum_list *list);

/*
 * The checksum for a file, or NULL: the entry of that very name, or else the one
 * with the same last component, or else the nameless checksum that is the whole list.
 */
const char *checksum_list_find(const struct checksum_list *list, const char *name);

/* Appends the lines that sha256sum would print. */
void checksum_list_format(const struct checksum_list *list, struct strbuf *out);
void checksum_format_line(const char *name, const char *sha256, struct strbuf *out);

void checksum_list_clear(struct checksum_list *list);
#define auto_checksum_list CLEANUP(checksum_list_clear)
