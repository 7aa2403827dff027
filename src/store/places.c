#include "store/places.h"

#include "base/path.h"
#include "store/layout.h"

void places_on_host(const struct plan *plan, const char *toolchain, struct places *places)
{
    auto_free char *folder = xformat("%s/" CACHE_TOOLCHAINS "/%s", plan->cache, toolchain);
    *places = (struct places){
        .work = xstrdup(plan->work),
        .output = xformat("%s/" CACHE_OUTPUT "/%s", folder, path_basename(plan->work)),
        .disk_cache = path_join(folder, CACHE_DISK),
        .repositories = path_join(plan->cache, CACHE_REPOSITORIES),
        .bazel = xstrdup(plan->bazel ? plan->bazel : "bazel"),
    };
}

void places_in_container(const struct plan *plan, struct places *places)
{
    *places = (struct places){
        .work = xstrdup("/xlabuild/work"),
        .output = xstrdup("/xlabuild/output"),
        .disk_cache = xstrdup("/xlabuild/disk-cache"),
        .repositories = xstrdup("/xlabuild/repositories"),
        .bazel = xstrdup(plan->bazel ? "/xlabuild/bazel" : "bazel"),
    };
}

void places_clear(struct places *places)
{
    free(places->work);
    free(places->output);
    free(places->disk_cache);
    free(places->repositories);
    free(places->bazel);
    *places = (struct places){0};
}
