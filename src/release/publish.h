/* Publishing: check every asset, write checksum.txt, and only then make the release public. */
#pragma once

#include "release/inventory.h"

struct publish_options {
    bool allow_partial;
    const char *latest; /* GitHub's make_latest: "true", "false" or "legacy" */
};

/* Updates `release`, and gives what checksum.txt now holds. On a published release it changes only that file. */
bool publish_release(struct github *github, struct release *release, const struct recipe *recipe,
                     const struct publish_options *options, struct checksum_list *checksums, struct error *err);
