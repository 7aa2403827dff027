/* Finding an archive that was built earlier, by the slots' records, and a path for it that follows its content. */
#pragma once

#include "base/sha256.h"
#include "host/gpu.h"
#include "store/slot.h"

struct built_query {
    const struct recipe *recipe;
    const struct variant *variant;
    const char *mode;
    const char *rocm_version;        /* NULL: any, and by preference one that this machine can load */
    const struct rocm_install *rocm; /* this machine's */
    const struct store *store;       /* without an output folder, builds on the host count too */
};

struct built_archive {
    char *path;
    char *slot_folder;
    json_t *state; /* the slot's record */
    int64_t time;
};

/* The match that was built, or found up to date, last. If it has changed since, the error has STATUS_CHECK. */
bool built_find(const struct built_query *query, struct built_archive *found, struct error *err);

/* A second name in the slot, with the checksum in it. A later build leaves that file as it is. */
bool built_content_path(const struct built_archive *archive, char **path, struct error *err);
/* The same for any archive whose checksum is known: `name` in a folder under `folder`. */
bool built_name_by_content(const char *folder, const char *archive, const char *name, const char *sha256, char **path,
                           struct error *err);

void built_archive_clear(struct built_archive *archive);
#define auto_built_archive CLEANUP(built_archive_clear)
