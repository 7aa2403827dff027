/*
 * One toolchain's folder of finished actions, which is Bazel's disk cache.
 *
 * An entry is "ac/xx/HASH", the result of an action, or "cas/xx/HASH", a file under
 * its own SHA-256. Beside them xlabuild keeps what it needs to move them in packs.
 */
#pragma once

#include "base/json.h"

#include <stdint.h>

/* Holds the key under which Bazel filed the entries, if that is not the folder's. */
#define ACTIONS_FORMER_KEY "former-key"
/* Has a list of the entries of each imported pack. They lie as deep as entries do, and so are pruned with them. */
#define ACTIONS_IMPORTS "packs/of"

NEVER_NULL char *actions_folder(const char *cache, const char *toolchain);
bool actions_is_toolchain(const char *name);
bool actions_is_entry(const char *name);
/* Appends the keys of the cache's toolchains. */
void actions_toolchains(const char *cache, struct strlist *keys);

size_t actions_count(const char *folder);

/* Notes that a build starts now; and the time of that note, in nanoseconds, or -1. */
bool actions_mark_start(const char *folder, struct error *err);
int64_t actions_last_start(const char *folder);

/* What the toolchain is, as lines to compare: its tools' versions, its packages and its image. It may be empty. */
void actions_read_description(const char *folder, struct strlist *lines);
bool actions_write_description(const char *folder, const struct strlist *lines, struct error *err);

/* Warns that the actions in `what`, made with the toolchain that `theirs` describes, do not serve the one in `folder`.
 */
void actions_warn_of_other(const char *what, const struct strlist *theirs, const char *folder);
/* The same for what was imported under any other key. */
void actions_warn_of_imports(const char *cache, const char *toolchain);
