/* A release's assets: listing, reading, renaming and deleting them. converge.h writes them. */
#pragma once

#include "archive/checksum.h"
#include "github/release.h"

/* A replacement waits under its name with this suffix until it is whole. */
#define ASSET_SPARE_SUFFIX ".xlabuild-new"
/* What it replaces waits under this one until the replacement has the name. */
#define ASSET_ASIDE_SUFFIX ".xlabuild-old"

/* The name without either suffix, or NULL if it has neither. */
char *asset_final_name(const char *name);

/* A view of GitHub's JSON. An id of 0 means that there is no such asset. */
struct asset {
    json_int_t id;
    const char *name;
    uint64_t size;
    bool finished;
    char sha256[SHA256_HEX_SIZE]; /* "" where GitHub gives no digest */
};

struct asset asset_read(const json_t *value);

/* Replaces *assets by a JSON array of the release's assets, unfinished ones included. */
bool asset_list(struct github *github, const struct release *release, json_t **assets, struct error *err);
/* The asset called `name` followed by `suffix`. */
struct asset asset_find(const json_t *assets, const char *name, const char *suffix);

NEVER_NULL char *asset_url(const struct github *github, const struct asset *asset);

/* Fills asset->sha256 if it is empty, by downloading all of the asset. */
bool asset_hash(struct github *github, struct asset *asset, struct error *err);

/* Reads an asset as a list of checksums. One that is not such a list fails with STATUS_CHECK. */
bool asset_read_checksums(struct github *github, const struct asset *asset, struct checksum_list *list,
                          struct error *err);

enum claim { CLAIM_ABSENT, CLAIM_DAMAGED, CLAIM_FOUND };

/* What the ".sha256" asset beside `name` says that its checksum is. */
bool asset_read_claim(struct github *github, const json_t *assets, const char *name, enum claim *claim,
                      char sha256[SHA256_HEX_SIZE], struct error *err);

/* One attempt on `call`, which needs only its `doing` and `on_404`. */
bool asset_rename(struct github *github, struct github_call *call, const struct asset *asset, const char *name,
                  struct error *err);

/* Succeeds if the asset is gone already. */
bool asset_delete(struct github *github, const struct asset *asset, struct error *err);
