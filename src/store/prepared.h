/*
 * What `setup` and `env --archive` keep in XLA_CACHE_DIR: archives under their checksums, and
 * a record of each that passed its test here. A record that is lost only costs another test.
 */
#pragma once

#include "base/json.h"
#include "base/sha256.h"
#include "store/layout.h"

/* <XLA_CACHE_DIR>/<version>/setup, which also holds the slots of the container builds that `setup` starts. */
NEVER_NULL char *prepared_folder(const struct store *store, const char *version);

/* A file's checksum, which is remembered in `folder` for as long as the file stays the same. */
bool prepared_checksum(const char *folder, const char *path, char hex[SHA256_HEX_SIZE], struct error *err);

struct prepared {
    const char *path;
    const char *sha256;
    const char *source;  /* where it came from, in a word */
    const char *machine; /* a digest of what was true of this machine when it passed */
    json_t *info;        /* as in a subject; may be NULL */
};

/* `request` is a digest of all that chose the archive. NULL unless it is still there, unchanged. `found` points into
 * the result. */
json_t *prepared_read(const char *folder, const char *request, struct prepared *found);
bool prepared_write(const char *folder, const char *request, const struct prepared *record, struct error *err);
