/* What an archive says of how it was built, without auditing it. */
#pragma once

#include "base/json.h"

/*
 * Its build-info.json, which comes first in what xlabuild packs; *info stays NULL if it has none. `path` may
 * also be an unpacked folder. What is no archive fails with STATUS_CHECK.
 */
bool origin_read(const char *path, json_t **info, struct error *err);

/* The file name that the build gave the archive, or NULL when `info` does not say. */
char *origin_archive_name(const json_t *info);

/* Appends the AMD GPUs that the archive's libraries have code for. This reads all of it. */
bool origin_read_gfx(const char *path, struct strlist *gfx, struct error *err);
