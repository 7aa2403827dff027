/*
 * Bringing one asset to the wanted content, from whatever state it is in.
 *
 * Each attempt looks at the release afresh and does what is left, so a lost reply
 * or a killed run needs no special care. Success means that GitHub holds bytes of
 * the right SHA-256. An old asset goes only once its replacement is whole.
 */
#pragma once

#include "release/content.h"
#include "release/release.h"

enum outcome { OUTCOME_UNCHANGED, OUTCOME_UPLOADED, OUTCOME_REPLACED, OUTCOME_CONFLICT };

/* Without `clobber`, an asset that is whole but different stays, and the outcome is OUTCOME_CONFLICT. */
bool converge_asset(struct github *github, const struct release *release, struct content *content, bool clobber,
                    enum outcome *outcome, struct error *err);

/* The same for a text that xlabuild derives, and so always may replace. */
bool converge_text(struct github *github, const struct release *release, const char *name, const char *text,
                   struct error *err);
