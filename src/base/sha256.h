/* SHA-256, as lower-case hex. */
#pragma once

#include "base/error.h"

enum { SHA256_HEX_SIZE = 65 };

/* Start from {0}. */
struct sha256 {
    struct evp_md_ctx_st *state;
};

void sha256_add(struct sha256 *hash, const void *bytes, size_t size);
/* Adds a string with its terminator, so that neighbouring fields cannot run together. */
void sha256_add_field(struct sha256 *hash, const char *text);
/* Leaves `hash` as new. */
void sha256_finish(struct sha256 *hash, char hex[SHA256_HEX_SIZE]);
void sha256_clear(struct sha256 *hash);
#define auto_sha256 CLEANUP(sha256_clear)

void sha256_bytes(const void *bytes, size_t size, char hex[SHA256_HEX_SIZE]);
bool sha256_file(const char *path, char hex[SHA256_HEX_SIZE], struct error *err);
/* True when the file can be read, and has this checksum. */
bool sha256_file_matches(const char *path, const char *hex);

/* True when `text` is 64 hex digits in either case, which go to `hex`. Blanks and a label may surround them. */
bool sha256_parse(const char *text, char hex[SHA256_HEX_SIZE]);
/* The length of the "sha256:" that GitHub and the engines put before the digits; 0 without it. */
size_t sha256_label_length(const char *text);
