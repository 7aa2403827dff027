/* What lies in the slots, whether or not they have records. */
#pragma once

#include "store/slot.h"

/* Appends the files in the places of the output folder's archives, and to `slots` the folder of each. */
void scan_archives(const struct store *store, struct strlist *paths, struct strlist *slots);

/* A debug build's archive has the usual name. */
bool scan_is_debug(const char *slot_folder);

/* Without an output folder, builds on the host count too. Finding none has STATUS_USAGE. */
bool scan_newest_log(const struct store *store, char **newest, struct error *err);
