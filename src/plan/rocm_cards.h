/* Which AMD GPUs a build is for, by a recipe's table of cards, and what it takes to run on them. */
#pragma once

#include "base/json.h"
#include "host/gpu.h"

#define ROCM_OVERRIDE "HSA_OVERRIDE_GFX_VERSION"

struct rocm_card {
    char gfx[16];
    unsigned node;       /* of a detected card */
    const json_t *rules; /* its row of the table, or NULL */
    const char *target;  /* what is compiled for it: itself or a sibling. NULL when it is left out */
    bool lacks_code;     /* by rocm_cards_match: it is left out only because the archive has nothing for it */
};

struct rocm_cards {
    struct rocm_card items[GPU_MOST];
    size_t count;
    bool detected;
};

/*
 * The cards of the list `typed`, which names targets or products. With "native" or
 * without a list they are this machine's, which in the latter case may be none.
 * Without a table any card will do. Errors have STATUS_USAGE.
 */
bool rocm_cards_choose(const json_t *table, const char *typed, const struct host_facts *host, struct rocm_cards *cards,
                       struct error *err);

/* This machine's cards, each with the one of an archive's targets that it can run. `built` is their list. */
void rocm_cards_match(const json_t *table, const char *built, const struct host_facts *host, struct rocm_cards *cards);

/* Names the cards that are left out: all, or only those that lack code. "" when there are none. */
NEVER_NULL char *rocm_cards_lacking(const struct rocm_cards *cards, bool only_for_code);

bool rocm_card_is_supported(const json_t *table, const char *gfx);

/* The different targets, sorted and joined by commas. */
NEVER_NULL char *rocm_cards_targets(const struct rocm_cards *cards);

/* Appends the NAME=value lines that pass a card off as its sibling, and hide those that are left out. */
void rocm_cards_environment(const struct rocm_cards *cards, struct strlist *run_env);
