/*
 * The record of which archive a folder came from, and of what was unpacked there.
 *
 * Its first line holds the archive's checksum and a digest of the inode, size and
 * change time of all in the folder, so it stops counting once anything there is
 * touched. It therefore cannot be wrong after a crash, whichever of the folder and
 * the stamp got to the disk. A line for each entry follows, which tells our files
 * from the user's in a folder that was touched. Version 0.1.0 wrote only the first.
 */
#pragma once

#include "base/json.h"
#include "base/sha256.h"
#include "base/tree.h"

/* Start from {0}, which vouches for nothing. */
struct stamp {
    char archive_sha256[SHA256_HEX_SIZE];
    bool intact; /* the folder is as it was */
    json_t *entries;
};

bool stamp_write(const char *path, const char *folder, const char *archive_sha256, struct error *err);

/* A missing or damaged stamp vouches for nothing. */
void stamp_read(const char *path, const char *folder, struct stamp *stamp);

/* Whether an entry of the folder is as it was unpacked, or is a copy of that with its time kept. */
bool stamp_has(const struct stamp *stamp, const struct tree_entry *entry);

void stamp_clear(struct stamp *stamp);
#define auto_stamp CLEANUP(stamp_clear)
