/*
 * Unpack a .tar.gz so that its top folder is replaced whole or not at all.
 *
 * The archive is hashed, inflated and written in one pass, to a hidden sibling of
 * its top folder. That takes the folder's place only when the checksum and the
 * gzip trailer are right. A rerun removes what a killed run left. Besides the top
 * folder, only its stamp (stamp.h) stays, as ".TOP.extracted". What the user put
 * in the earlier folder is never deleted, but moved aside (base/keep.h).
 */
#pragma once

#include "base/sha256.h"

/* Start from {0}. */
struct extract_result {
    char *folder; /* the top folder, under the destination */
    char *kept;   /* where the user's files from the earlier folder are now, or NULL */
    char sha256[SHA256_HEX_SIZE];
    bool unchanged; /* it already held this archive's contents, and was left alone */
};

/* `sha256` is the checksum to insist on, or NULL. Makes `destination` if need be. */
bool archive_extract(const char *archive, const char *sha256, const char *destination, struct extract_result *result,
                     struct error *err);

void extract_result_clear(struct extract_result *result);
#define auto_extract_result CLEANUP(extract_result_clear)
