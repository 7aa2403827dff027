#include "recipe/rocm_sonames.h"

#include "base/text.h"

#include <string.h>

enum rocm_fit rocm_sonames_compare(const json_t *rules, const char *version, const struct rocm_install *install,
                                   char **why)
{
    auto_free char *major = xstrndup(version, strspn(version, TEXT_DIGITS));
    auto_strlist struct strlist wanted = {0};
    json_add_texts(&wanted, json_object_get(json_at(rules, "sonames"), major));
    enum rocm_fit fit = ROCM_UNKNOWN;
    for (size_t i = 0; i < wanted.count; i++) {
        auto_strlist struct strlist found = {0};
        gpu_rocm_sonames(install, wanted.items[i], &found);
        if (strlist_has(&found, wanted.items[i])) {
            fit = ROCM_LOADS;
        } else if (found.count) {
            replace_text(why, xformat("it has %s in place of %s", found.items[0], wanted.items[i]));
            return ROCM_DIFFERS;
        }
    }
    return fit;
}

bool rocm_loads(const json_t *rules, const char *version, const struct rocm_install *install)
{
    if (!install->version)
        return true;
    auto_free char *why = NULL;
    enum rocm_fit fit = rocm_sonames_compare(rules, version, install, &why);
    return fit == ROCM_UNKNOWN ? strtol(version, NULL, 10) == strtol(install->version, NULL, 10) : fit == ROCM_LOADS;
}
