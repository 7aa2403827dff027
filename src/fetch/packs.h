/* Importing packs from wherever they are: files, addresses and releases. */
#pragma once

#include "github/github.h"
#include "recipe/variant.h"
#include "store/cache_pack.h"

struct pack_fetch {
    const char *cache;
    const char
        *toolchain; /* of the build that wants them, or NULL. A pack for another gets a warning, and is left out */
    struct github_access access;
    bool offline;
    struct cache_tally added;
};

/* Appends `source`, or if it is a folder the packs under it. */
void packs_list(const char *source, struct strlist *packs);

/* A file or a URL. */
bool packs_import(struct pack_fetch *fetch, const char *source, struct error *err);

/*
 * The variant's packs from the recipe's own release in `repository`, or else from the
 * newest published one that has any. Each must match that release's checksum.txt.
 */
bool packs_import_released(struct pack_fetch *fetch, const char *repository, const struct recipe *recipe,
                           const struct variant *variant, struct error *err);
