/*
 * Write an archive's entries into an empty folder.
 *
 * Every path is opened one component at a time and never through a link, so no
 * order of entries can write outside the folder. Names are relative to it.
 */
#pragma once

#include "archive/capacity.h"
#include "archive/reader.h"
#include "base/strlist.h"

/* Start from {0}. */
struct tree_writer {
    const char *shown;   /* the folder, as messages call it */
    struct strlist open; /* the components of the folder last written to */
    int folders[ARCHIVE_MAX_DEPTH + 1];
    size_t folder_count; /* the root's descriptor, then one for each of `open` */
};

bool tree_writer_open(struct tree_writer *writer, const char *folder, const char *shown, struct error *err);

/* Writes the reader's current entry, without the first component of its name. A later entry replaces an earlier one. */
bool tree_writer_add(struct tree_writer *writer, struct archive_reader *reader, const struct reader_entry *entry,
                     struct error *err);

void tree_writer_close(struct tree_writer *writer);
#define auto_tree_writer CLEANUP(tree_writer_close)
