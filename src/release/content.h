/* What is to become an asset: a file that is streamed from disk, or a short text. */
#pragma once

#include "base/file_hasher.h"
#include "net/http.h"

#include <sys/stat.h>

struct content {
    const char *name;
    const char *text;      /* NULL for a file */
    struct http_file file; /* its size is set for a text too */
    struct stat opened;
    struct file_hasher hasher;
    char sha256[SHA256_HEX_SIZE]; /* "" until content_hash has run */
};

#define CONTENT_INIT ((struct content){.file.fd = -1})

/* Refuses, with STATUS_USAGE, a file that GitHub would refuse or rename. It reads none of it. */
bool content_check_file(const char *path, struct error *err);

/* These borrow their strings. A file is hashed in the background from here on. */
bool content_open_file(struct content *content, const char *path, struct error *err);
void content_set_text(struct content *content, const char *name, const char *text);

/* Fills content->sha256. Fails if the file has been written to since it was opened. */
bool content_hash(struct content *content, struct error *err);

void content_close(struct content *content);
#define auto_content CLEANUP(content_close)
