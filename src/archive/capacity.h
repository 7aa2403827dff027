/*
 * The most that an archive may hold. Packing and reading apply the same limits,
 * so whatever xlabuild packs, it can also audit and extract.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
    ARCHIVE_MAX_GIB = 32,         /* of all files together, unpacked */
    ARCHIVE_MAX_ENTRIES = 500000, /* files, folders and links */
    ARCHIVE_MAX_NAME = 900,       /* bytes in a whole path */
    ARCHIVE_MAX_COMPONENT = 255,  /* bytes between two slashes */
    ARCHIVE_MAX_DEPTH = 64,       /* components in a path */
};

/* What an archive holds so far. Start from {0}. */
struct archive_tally {
    uint64_t entries;
    uint64_t bytes;
};

/* Counts one entry, and fails with STATUS_CHECK when it passes a limit. */
bool archive_tally_add(struct archive_tally *tally, const char *name, uint64_t size, struct error *err);
