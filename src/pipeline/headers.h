/* The exported headers, as entries to pack that point into their tar. */
#pragma once

#include "archive/pack.h"
#include "base/json.h"

/*
 * Adds each header that the file `names` lists, at the places under `folder` that
 * `rules` give it. Where two land on one place the later wins, with a warning if
 * they differ. A header that the tar lacks, or holds in part, is an error.
 */
bool headers_list(const char *names, const char *tar, const json_t *rules, const char *folder, struct pack_list *list,
                  struct error *err);
