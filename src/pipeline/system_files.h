/*
 * The headers, libraries and programs that a build reads behind Bazel's back.
 *
 * A step lists them with system.sh, from where the compilers say they search and
 * from the paths in Bazel's flags. An image's are digested there too.
 */
#pragma once

#include "base/sha256.h"
#include "pipeline/runner.h"

/* Appends the commands that write their sorted paths to `name` in the work folder. */
void system_files_script(const struct runner *runner, const char *name, struct strbuf *script);

/* The digest of such a list of this host's files. They are read again only when one has changed. */
bool system_files_digest(const struct plan *plan, const char *list, char hex[SHA256_HEX_SIZE], struct error *err);
