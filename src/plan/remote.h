/*
 * Bazel's remote cache and remote execution: their addresses, and the credentials for them.
 *
 * Credentials come from XLABUILD_REMOTE_TOKEN, XLABUILD_REMOTE_HEADER or the
 * user part of a URL. They reach Bazel through a credential helper, and so
 * appear in no flag.
 */
#pragma once

#include "base/json.h"
#include "plan/options.h"

struct remote {
    char *cache; /* both without credentials, or NULL */
    char *executor;
    struct strlist hosts; /* the only ones that get the credentials */
    json_t *headers;      /* NULL without credentials */
};

/* Errors have STATUS_USAGE. */
bool remote_read(const struct build_options *options, struct remote *remote, struct error *err);

void remote_clear(struct remote *remote);
