#include "plan/gpu_settings.h"

#include "plan/cuda_settings.h"
#include "plan/rocm_settings.h"

bool gpu_options_check_used(const json_t *variables, const struct gpu_options *options, struct error *err)
{
    const struct {
        const char *value, *option, *variable, *family;
    } rows[] = {
        {options->gfx, "--gfx", "gfx", "ROCm"},
        {options->rocm_version, "--rocm-version", "rocm_version", "ROCm"},
        {options->cuda_version, "--cuda-version", "cuda_version", "CUDA"},
        {options->cudnn_version, "--cudnn-version", "cudnn_version", "CUDA"},
        {options->cuda_caps, "--cuda-caps", "cuda_caps", "CUDA"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].value && !json_text(variables, rows[i].variable))
            return error_set(err, STATUS_USAGE, "'%s' does not apply to this target", rows[i].option) ||
                   error_hint(err, "leave it out, or choose a %s target from 'xlabuild targets'", rows[i].family);
    }
    return true;
}

bool gpu_settings_apply(json_t *settings, const struct gpu_options *options, const struct host_facts *host,
                        struct strlist *run_env, struct error *err)
{
    json_t *variables = json_at(settings, "variables");
    return rocm_settings_apply(variables, json_at(settings, "rocm"), options, host, run_env, err) &&
           cuda_settings_apply(variables, json_at(settings, "cuda"), options, host, err);
}
