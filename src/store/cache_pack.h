/*
 * Packs: files that carry finished actions from one cache to another.
 *
 * A pack is a tar, compressed with zstd. It holds PACK_HEAD, then entries as
 * "TOOLCHAIN/ac/xx/HASH" and "TOOLCHAIN/cas/xx/HASH", and last PACK_SEAL. The head is
 * JSON that describes the toolchains. The seal is the SHA-256 of the head, of every
 * entry's name and of the results' contents; a file's contents are in its name already.
 */
#pragma once

#include "base/json.h"
#include "base/sha256.h"

#include <stdint.h>

#define CACHE_PACK_SUFFIX ".xlapack"
#define PACK_HEAD "xlabuild-pack.json"
#define PACK_SEAL "xlabuild-pack.sha256"

enum { CACHE_PACK_FORMAT = 1, CACHE_PACK_HEAD_BYTES = 256 << 10 };

struct cache_tally {
    uint64_t actions;
    uint64_t entries;
    uint64_t bytes;
};

struct cache_export {
    const char *cache;
    const char *path;
    uint64_t most_bytes; /* for each file */
    bool only_new;       /* leave out what was imported */
    bool only_used;      /* by each toolchain's last build */
};

/* Appends the path of each file that it writes: `path`, then "NAME.2.xlapack" and so on. */
bool cache_export(const struct cache_export *request, struct strlist *paths, struct cache_tally *tally,
                  struct error *err);

/*
 * Adds a pack's entries to the cache, once all of it is verified, and the new ones to
 * `tally`. A pack that is cut, altered or none has STATUS_CHECK, and changes nothing.
 * `id`, which may be NULL, is what cache_has_imported will know it by. The caller
 * shares the cache's lock.
 */
bool cache_import(const char *cache, const char *path, const char *id, struct cache_tally *tally, struct error *err);
bool cache_has_imported(const char *cache, const char *toolchain, const char *id);

/* The head, from the first CACHE_PACK_HEAD_BYTES of a pack; NULL if it is not there. */
json_t *cache_pack_head(const void *start, size_t size);
json_t *cache_pack_head_of(const char *path);
bool cache_is_pack(const char *path);

/* Whether a pack is of use to a toolchain. If not, it warns of what differs. */
bool cache_pack_serves(const json_t *head, const char *name, const char *cache, const char *toolchain);
