/*
 * Bringing one asset to the wanted content, from whatever state it is in.
 *
 * After any failure it looks at the release afresh and does what is left, so a lost
 * reply or a killed run needs no special care. Success means that GitHub holds bytes
 * of the right SHA-256. An old asset goes only once its replacement has the name.
 */
#pragma once

#include "github/release.h"
#include "release/content.h"

/*
 * A release, and one listing of its assets that serves for many names. The listing
 * does not follow what is written, so converge each name once, or list again.
 */
struct destination {
    struct github *github;
    const struct release *release;
    json_t *assets; /* the caller lists them, and releases them */
};

enum asset_outcome { ASSET_UNCHANGED, ASSET_UPLOADED, ASSET_REPLACED, ASSET_CONFLICT };

struct converged {
    enum asset_outcome outcome;
    json_int_t id; /* of the asset that holds the content; 0 after a conflict or a dry run's change */
};

/* Without `clobber`, an asset that is whole but different stays, and the outcome is ASSET_CONFLICT. */
bool converge_asset(struct destination *to, struct content *content, bool clobber, struct converged *result,
                    struct error *err);

/* The same for a text that xlabuild derives, and so always may replace. */
bool converge_text(struct destination *to, const char *name, const char *text, struct converged *result,
                   struct error *err);
