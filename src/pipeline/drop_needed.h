/* Removing the NEEDED entries that match "contents.drop_needed" from the exported libraries, with patchelf. */
#pragma once

#include "pipeline/runner.h"

/* Appends a check for patchelf, to go before the build rather than after it. */
void drop_needed_script_check(const struct plan *plan, struct strbuf *script);

/* Fails with STATUS_CHECK if a library needs a symbol version from an entry, because it would then not load. */
bool drop_needed_run(const struct runner *runner, struct error *err);
