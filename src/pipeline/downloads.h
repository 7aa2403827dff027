/* What a plan needs from the network besides its source: Bazel, and files for the archive. All are verified and cached.
 */
#pragma once

#include "pipeline/build.h"

/* Called before anything is compiled, so that a dead address costs no build. */
bool downloads_fetch(struct build *build, struct error *err);

/* Where downloads_fetch puts the file for this entry of "contents.downloads". */
NEVER_NULL char *downloads_content_path(const struct plan *plan, const struct bundled_file *entry);
