/*
 * Taking over caches that are filed under a digest of the tools' versions alone.
 *
 * Images that differ in a header share such a folder, and its entries do not say
 * whose they are. So it is taken over only when its records show that no other
 * image, and no build on the host, has used it. Otherwise it is left for pruning.
 */
#pragma once

#include "store/places.h"

struct migration {
    const char *cache;
    const char *toolchain; /* the image's key */
    const char *id;
    const char *versions; /* what the image said of its tools */
    bool in_vm;
};

/* Renames that folder to the image's key, if there is none of that key yet. */
bool migrate_actions(const struct migration *image, struct error *err);

/* Bazel files actions under the key, so those that were taken over still need their former one. NULL if there are none.
 */
char *migrate_former_key(const char *cache, const char *toolchain);

/* The key under which this slot last built before toolchains were described, or NULL. */
char *migrate_undescribed(const struct slot *slot);
