/* The ROCm half of gpu_settings.h. */
#pragma once

#include "plan/gpu_settings.h"

/*
 * Sets gfx and rocm_version where the target has them. rocm_path becomes the
 * host's install for a build there, and if the recipe states none, the folder
 * that AMD's packages of the version make. rocm_real_path, where the target has
 * it, is always one of those two, which are no links. `rules` may be NULL.
 */
bool rocm_settings_apply(json_t *variables, const json_t *rules, const struct gpu_options *options,
                         const struct host_facts *host, struct strlist *run_env, struct error *err);
