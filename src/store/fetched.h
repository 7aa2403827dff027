/*
 * Where a fetched archive goes in the cache that xlabuild shares with the Elixir package.
 *
 * That package trusts whatever lies in "download/", so a name there is kept for
 * the bytes that its own repository on github.com released.
 */
#pragma once

#include "recipe/recipe.h"
#include "store/layout.h"

/* external/<archive>-<hash of the URL>.tar.gz, as for XLA_ARCHIVE_URL. */
bool fetched_path_for_url(const struct store *store, const struct recipe *recipe, const char *url, char **path,
                          struct error *err);

struct fetched_archive {
    const char *name;
    const char *sha256;
    const char *origin;     /* any text that tells this source from others */
    const char *repository; /* set only if the source is its published release of the recipe's tag */
    bool on_github_com;
};

/* download/<name>, or else external/<hash of the origin>/<name>. */
bool fetched_path_for_release(const struct store *store, const struct recipe *recipe,
                              const struct fetched_archive *archive, char **path, struct error *err);
