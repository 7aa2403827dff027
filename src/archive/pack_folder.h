/* Listing a folder on disk for pack_write. */
#pragma once

#include "archive/pack.h"

/*
 * Adds `folder` and all that is in it, under the folder's last component. A link
 * counts as a copy of what it points at, which must lie inside the folder.
 * `output` is the archive to be written, which must not.
 */
bool pack_list_add_folder(struct pack_list *list, const char *folder, const char *output, struct error *err);
