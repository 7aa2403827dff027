/* The ROCm half of gpu_settings.h. */
#pragma once

#include "recipe/gpu_settings.h"

/*
 * Sets gfx and rocm_version where the target has them, and with the latter
 * rocm_path. `rules` may be NULL.
 */
bool rocm_settings_apply(json_t *variables, const json_t *rules, const struct gpu_options *options,
                         struct strlist *run_env, struct error *err);
