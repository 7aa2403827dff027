/*
 * The GPU options and this machine's GPUs, applied to a variant's settings.
 *
 * A target takes an option when it has the variable of that name. The rules are
 * the recipe's: its keys "rocm" and "cuda".
 */
#pragma once

#include "base/json.h"
#include "host/gpu.h"

/* NULL means not given. */
struct gpu_options {
    const char *gfx;
    const char *rocm_version;
    const char *cuda_version;
    const char *cudnn_version;
    const char *cuda_caps;
    const char *rocm_variable; /* ROCM_VERSION, which .rocm_version beats */
    bool on_host;              /* the build runs without a container, so with the ROCm that is installed here */
};

/* Refuses an option whose variable is not among `variables`. */
bool gpu_options_check_used(const json_t *variables, const struct gpu_options *options, struct error *err);

/*
 * Edits settings["variables"], and appends to `run_env` each NAME=value that a
 * program needs in order to use the archive on these cards. An impossible
 * combination has STATUS_USAGE.
 */
bool gpu_settings_apply(json_t *settings, const struct gpu_options *options, const struct host_facts *host,
                        struct strlist *run_env, struct error *err);
