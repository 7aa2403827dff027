/* What a release holds, set against what its recipe says that it should. */
#pragma once

#include "github/asset.h"
#include "recipe/recipe.h"

enum verdict {
    VERDICT_OK,
    VERDICT_MISSING,
    VERDICT_UNFINISHED,  /* an upload is running, or was cut off */
    VERDICT_NO_CHECKSUM, /* a draft's archive has no ".sha256", so no upload has confirmed it */
    VERDICT_MISMATCH,    /* it differs from its ".sha256" */
    VERDICT_MISLISTED,   /* it differs from checksum.txt, or is a checksum.txt that cannot be read */
};

struct inventory_item {
    char *name;
    char *variant; /* NULL for a file that the recipe does not ask for */
    struct asset asset;
    enum verdict verdict;
    char claimed[SHA256_HEX_SIZE]; /* by its ".sha256", or "" */
};

/* Start from {0}. The recipe's archives come first. Whole checksum files are not items. */
struct inventory {
    LIST_OF(struct inventory_item);
    json_t *assets;
};

void inventory_clear(struct inventory *inventory);
#define auto_inventory CLEANUP(inventory_clear)

/* With `hash_all`, assets for which GitHub gives no digest are downloaded; without, they are taken on trust. */
bool inventory_take(struct inventory *inventory, struct github *github, const struct release *release,
                    const struct recipe *recipe, bool hash_all, struct error *err);

/* Also holds the items against the release's checksum.txt, if it has one. Those who write that file leave this out. */
bool inventory_compare_list(struct inventory *inventory, struct github *github, struct error *err);

const char *verdict_name(enum verdict verdict);

#define VERDICT_BIT(verdict) (1U << (verdict))
#define VERDICTS_OF_PARTIAL_RELEASE \
    (VERDICT_BIT(VERDICT_MISSING) | VERDICT_BIT(VERDICT_UNFINISHED) | VERDICT_BIT(VERDICT_NO_CHECKSUM))

/* Fails, naming each item at fault, unless every verdict is VERDICT_OK or among the `tolerated` bits. */
bool inventory_check(const struct inventory *inventory, unsigned tolerated, struct error *err);

/* The release's checksum.txt, sorted. It needs `hash_all`, and fails if there is nothing to list. */
bool inventory_checksums(const struct inventory *inventory, struct checksum_list *list, struct error *err);
