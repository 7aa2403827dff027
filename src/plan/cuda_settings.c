#include "plan/cuda_settings.h"

#include "base/log.h"
#include "base/text.h"
#include "recipe/version_range.h"

#include <string.h>

/* "sm_86" is machine code for one generation; "compute_86" adds PTX, which later GPUs can compile. */
#define MACHINE_CODE "sm_"
#define WITH_PTX "compute_"

static bool set_version(json_t *variables, const char *variable, const char *name, const char *typed, struct error *err)
{
    auto_free char *version = NULL;
    if (!typed || !json_text(variables, variable))
        return true;
    if (!version_read(name, typed, &version, err))
        return false;
    json_set_text(variables, variable, version);
    return true;
}

/* Raises the recipe's version of each library that is too old for this CUDA. The user's own choice is refused. */
static bool raise_libraries(json_t *variables, const json_t *least_versions, const struct gpu_options *options,
                            struct error *err)
{
    json_each (variable, value, least_versions) {
        const char *least = json_string_value(value);
        const char *current = json_text(variables, variable);
        if (!least || !current || version_compare(current, least) >= 0)
            continue;
        if (options->cudnn_version && text_equal(variable, "cudnn_version"))
            return error_set(err, STATUS_USAGE, "cuDNN %s does not work with CUDA %s", current,
                             json_text(variables, "cuda_version")) ||
                   error_hint(err, "use --cudnn-version %s or later", least);
        json_set_text(variables, variable, least);
    }
    return true;
}

static bool choose_versions(json_t *variables, const json_t *rules, const struct gpu_options *options,
                            struct error *err)
{
    if (!set_version(variables, "cuda_version", "CUDA", options->cuda_version, err) ||
        !set_version(variables, "cudnn_version", "cuDNN", options->cudnn_version, err))
        return false;
    const char *version = json_text(variables, "cuda_version");
    if (!version)
        return true;
    if (!version_check("CUDA", version, rules, err))
        return error_hint(err, "choose another --cuda-version, or another target from 'xlabuild targets'");
    json_each (since, least_versions, json_at(rules, "libraries"))
        if (version_compare(version, since) >= 0 && !raise_libraries(variables, least_versions, options, err))
            return false;
    return true;
}

/* A number alone, "8.6" or "86", means compute_86. NULL when it is not a capability. */
static char *read_capability(const char *typed)
{
    const char *prefix = text_starts(typed, MACHINE_CODE) ? MACHINE_CODE : WITH_PTX;
    const char *rest = text_starts(typed, prefix) ? typed + strlen(prefix) : typed;
    auto_free char *number = text_replace(rest, ".", "");
    size_t digits = strspn(number, TEXT_DIGITS);
    const char *dot = strchr(rest, '.');
    if (digits < 2 || digits > 3 || *number == '0' || !text_among(number + digits, WORDS("", "a")) ||
        (dot && (dot != rest + digits - 1 || dot != strrchr(rest, '.'))))
        return NULL;
    return xformat("%s%s", prefix, number);
}

static bool read_capabilities(const char *typed, const struct host_facts *host, struct strlist *capabilities,
                              struct error *err)
{
    auto_free char *lower = text_lower(text_trimmed(typed));
    auto_strlist struct strlist words = {0};
    bool native = text_equal(lower, "native");
    if (native && !host->nvidia.count)
        return error_set(err, host->nvidia_error.status, "%s", host->nvidia_error.message) ||
               error_hint(err, "name the capabilities instead, as in --cuda-caps 8.6");
    if (native)
        strlist_add_list(&words, &host->nvidia);
    else
        strlist_split(&words, lower, ",; \t");
    for (size_t i = 0; i < words.count; i++) {
        auto_free char *capability = read_capability(words.items[i]);
        if (!capability)
            return error_set(err, STATUS_USAGE, "'%.80s' is not a compute capability", words.items[i]) ||
                   error_hint(err, "write a list such as 8.6,9.0 or sm_80,compute_90, or 'native' alone");
        strlist_add_once(capabilities, capability);
    }
    return capabilities->count || error_set(err, STATUS_USAGE, "the list of compute capabilities is empty");
}

/* The CUDA versions that compile for a capability, or NULL when the recipe does not know it. */
static const json_t *capability_range(const json_t *rules, const char *capability)
{
    const char *number = strchr(capability, '_') + 1;
    auto_free char *key = xstrndup(number, strspn(number, TEXT_DIGITS));
    return json_object_get(json_at(rules, "capabilities"), key);
}

static bool check_chosen(const struct strlist *capabilities, const json_t *rules, const char *version,
                         struct error *err)
{
    for (size_t i = 0; i < capabilities->count; i++) {
        const json_t *range = capability_range(rules, capabilities->items[i]);
        if (!range && json_at(rules, "capabilities"))
            log_warn("this recipe does not know '%s'; the build fails if CUDA does not either", capabilities->items[i]);
        if (version && !version_in_range(version, range)) {
            auto_free char *wanted = version_range_text(range);
            error_set(err, STATUS_USAGE, "CUDA %s cannot compile for '%s', which needs CUDA %s", version,
                      capabilities->items[i], wanted);
            return error_hint(err, "leave it out of --cuda-caps, or choose another target or --cuda-version");
        }
    }
    return true;
}

/* Keeps what this CUDA can compile of the recipe's list. If its last entry goes, the new last one gets PTX. */
static void trim_defaults(struct strlist *capabilities, const json_t *rules, const char *version)
{
    struct strlist kept = {0};
    bool last_kept = true;
    for (size_t i = 0; i < capabilities->count; i++) {
        last_kept = !version || version_in_range(version, capability_range(rules, capabilities->items[i]));
        if (last_kept)
            strlist_add(&kept, capabilities->items[i]);
        else
            log_info("leaving out %s, for which CUDA %s cannot compile", capabilities->items[i], version);
    }
    if (!last_kept && kept.count) {
        char **last = &kept.items[kept.count - 1];
        replace_text(last, text_replace(*last, MACHINE_CODE, WITH_PTX));
    }
    strlist_clear(capabilities);
    *capabilities = kept;
}

static bool choose_capabilities(json_t *variables, const json_t *rules, const char *typed,
                                const struct host_facts *host, struct error *err)
{
    const char *version = json_text(variables, "cuda_version");
    auto_strlist struct strlist capabilities = {0};
    if (!read_capabilities(typed ? typed : json_text(variables, "cuda_caps"), host, &capabilities, err))
        return false;
    if (!typed)
        trim_defaults(&capabilities, rules, version);
    else if (!check_chosen(&capabilities, rules, version, err))
        return false;
    if (!capabilities.count)
        return error_set(err, STATUS_USAGE, "this CUDA version compiles for none of the recipe's capabilities") ||
               error_hint(err, "name others with --cuda-caps");
    auto_free char *list = strlist_join(&capabilities, ",");
    json_set_text(variables, "cuda_caps", list);
    return true;
}

bool cuda_settings_apply(json_t *variables, const json_t *rules, const struct gpu_options *options,
                         const struct host_facts *host, struct error *err)
{
    return choose_versions(variables, rules, options, err) &&
           (!json_text(variables, "cuda_caps") || choose_capabilities(variables, rules, options->cuda_caps, host, err));
}
