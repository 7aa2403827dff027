/*
 * Making a folder equal to a listing, and copying only what differs.
 *
 * Nothing in the folder is trusted, because builds write there. A file stays only if it has
 * the listed digest and the mode of a fresh copy, and no second name. No link is followed.
 */
#pragma once

#include "recipe/resource.h"

/* `memo` is for the files in `folder`. */
bool mirror_update(const struct resource_listing *listing, const char *folder, struct digest_memo *memo,
                   struct error *err);

/* Leaves at `path` a real folder with the mode of a new one. Anything else there is removed first. */
bool mirror_claim_folder(const char *path, struct error *err);
