/*
 * The files and folders that a recipe names.
 *
 * A resource is an absolute path, or "builtin:" and the path of a compiled-in
 * file or folder. Both kinds read, hash and copy alike. In a folder, ".git" and
 * Bazel's convenience links are left out, and a file that takes our own stdout
 * or stderr counts as empty.
 */
#pragma once

#include "base/digest_memo.h"
#include "base/strbuf.h"
#include "base/strlist.h"

#define RESOURCE_BUILTIN "builtin:"

/* What `reference` means in the recipe file `origin`, itself a resource. */
NEVER_NULL char *resource_resolve(const char *origin, const char *reference);

bool resource_exists(const char *resource);

/* Appends a file as text_decode gives it. The limit is 4 MiB. */
bool resource_read_text(const char *resource, struct strbuf *out, struct error *err);

/* One file or link of a resource, as it was when it was listed. */
struct resource_file {
    char *name; /* "" if the resource is a lone file */
    char *link; /* a link's text, or NULL */
    bool executable;
    uint64_t size;
    char sha256[SHA256_HEX_SIZE];
    const struct embedded_file *embedded; /* NULL for one on disk */
};

/* Start from {0}. The files are sorted by name. */
struct resource_listing {
    char *resource;
    struct resource_file *files;
    size_t count;
    size_t capacity;
};

/* `ignored` lists absolute paths to leave out of a folder, and may be NULL. */
bool resource_list(const char *resource, const struct strlist *ignored, struct digest_memo *memo,
                   struct resource_listing *listing, struct error *err);

/* A digest of names, contents and executable bits, but not of the location. */
void resource_listing_hash(const struct resource_listing *listing, char hex[SHA256_HEX_SIZE]);

/*
 * Writes a file to its name under `to`, with the bytes that were listed. What was appended
 * since, as to a log, is left out. Any other change is an error that names the file.
 */
bool resource_copy_file(const struct resource_listing *listing, const struct resource_file *file, const char *to,
                        struct error *err);

void resource_listing_clear(struct resource_listing *listing);
#define auto_resource_listing CLEANUP(resource_listing_clear)

/* Lists and hashes. */
bool resource_hash(const char *resource, const struct strlist *ignored, char hex[SHA256_HEX_SIZE], struct error *err);

/* Copies a file to `to`, or a folder's contents into it. */
bool resource_copy(const char *resource, const struct strlist *ignored, const char *to, struct error *err);

/* Fails because `path` is no longer what was listed. */
bool resource_changed(const char *path, struct error *err);
