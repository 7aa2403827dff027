/* What `setup` shares with `fetch`. */
#pragma once

#include "cli/release_command.h"
#include "fetch/fetch.h"

struct fetch_args {
    struct release_args release;
    const char *platform;
    const char *base_url;
    const char *checksums;
};

/* --base-url and --checksums, over struct fetch_args. */
extern const struct option_spec fetch_source_options[];

/* All but its variant. */
struct fetch fetch_from_args(const struct fetch_args *args, const struct release_context *context,
                             const struct store *store);
