/* The GPU options, one a line after the target. Whatever is accepted must be fit for a Dockerfile and a flag. */
#include "fuzz.h"

#include "base/log.h"
#include "base/text.h"
#include "plan/gpu_settings.h"
#include "recipe/template.h"
#include "recipe/variant.h"

#include <string.h>

static const char *next_line(char **rest)
{
    const char *line = strsep(rest, "\n");
    return line && *line ? line : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct recipe recipe;
    static char reason[] = "no driver";
    const struct host_facts host = {.nvidia_error = {STATUS_HOST, reason}};
    auto_error struct error err = {0};
    log_set_level(LOG_QUIET);
    if (!recipe.json && !recipe_load(RECIPE_DEFAULT, &recipe, &err))
        abort();

    auto_free char *text = xstrndup((const char *)data, size);
    char *rest = text;
    struct variant variant = {text_equal(next_line(&rest), "rocm") ? "rocm" : "cuda", platform_linux("x86_64")};
    struct gpu_options options = {0};
    const char **values[] = {&options.gfx, &options.rocm_version, &options.cuda_version, &options.cudnn_version,
                             &options.cuda_caps};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        *values[i] = next_line(&rest);
    json_auto_t *settings = variant_settings(&recipe, &variant);
    auto_strlist struct strlist run_env = {0};
    if (!gpu_settings_apply(settings, &options, &host, &run_env, &err))
        return 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_at(settings, "variables"), name, value)
        if (!json_string_length(value) || !template_is_safe(json_string_value(value)))
            abort();
    return 0;
}
