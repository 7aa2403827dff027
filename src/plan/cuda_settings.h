/* The CUDA half of gpu_settings.h. */
#pragma once

#include "plan/gpu_settings.h"

/* Sets cuda_version, cudnn_version and cuda_caps where the target has them. `rules` may be NULL. */
bool cuda_settings_apply(json_t *variables, const json_t *rules, const struct gpu_options *options,
                         const struct host_facts *host, struct error *err);
