/* What the user asked of a build. A zero or NULL member was not given. */
#pragma once

#include "base/strlist.h"
#include "plan/gpu_settings.h"

#include <stdint.h>

struct build_options {
    bool on_host; /* `build`, rather than `docker` */

    const char *recipe;
    const char *arch;
    const char *mode;
    const char *source;
    struct strlist patches;
    const struct strlist *bazel_flags; /* what followed "--" */
    struct gpu_options gpu;

    const char *engine;
    const char *base_image;
    const char *bazel;
    const char *network;
    const char *ca_cert;

    int jobs;
    uint64_t memory;
    uint64_t min_free;
    double time_limit;

    const char *output_dir;
    const char *cache_dir;
    bool no_disk_cache;
    const char *remote_cache;
    const char *remote_executor;
    bool remote_read_only;
    bool offline;

    bool dry_run;
    bool analyze_only;
    bool no_test;
    bool force;
    bool json;
};
