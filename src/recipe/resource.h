/*
 * The files and folders that a recipe names.
 *
 * A resource is an absolute path, or "builtin:" and the path of a compiled-in
 * file or folder. Both kinds read, hash and copy alike. In a folder, ".git" and
 * Bazel's convenience links are left out.
 */
#pragma once

#include "base/sha256.h"
#include "base/strbuf.h"
#include "base/strlist.h"

#define RESOURCE_BUILTIN "builtin:"

/* What `reference` means in the recipe file `origin`, itself a resource. */
NEVER_NULL char *resource_resolve(const char *origin, const char *reference);

bool resource_exists(const char *resource);

/* Appends a file as text_decode gives it. The limit is 4 MiB. */
bool resource_read_text(const char *resource, struct strbuf *out, struct error *err);

/*
 * A digest of names, contents and executable bits, but not of the location.
 * `ignored` lists absolute paths to leave out of a folder, and may be NULL.
 */
bool resource_hash(const char *resource, const struct strlist *ignored, char hex[SHA256_HEX_SIZE], struct error *err);

/* Copies a file to `to`, or a folder's contents into it. */
bool resource_copy(const char *resource, const struct strlist *ignored, const char *to, struct error *err);
