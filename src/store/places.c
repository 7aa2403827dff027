#include "store/places.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"

#include <sys/time.h>

void places_on_host(const struct slot *slot, const char *bazel, const char *toolchain, struct places *places)
{
    auto_free char *folder = cache_path(slot->cache, CACHE_TOOLCHAINS, "%s", toolchain);
    places_clear(places);
    *places = (struct places){
        .work = xstrdup(slot->work),
        .output = xformat("%s/" TOOLCHAIN_OUTPUT "/%s", folder, path_basename(slot->work)),
        .disk_cache = path_join(folder, TOOLCHAIN_ACTIONS),
        .repositories = path_join(slot->cache, cache_part_names[CACHE_REPOSITORIES]),
        .bazel = xstrdup(bazel ? bazel : "bazel"),
    };
    places->output_base = path_join(places->output, "base");
}

void places_in_container(const char *bazel, struct places *places)
{
    places_clear(places);
    *places = (struct places){
        .work = xstrdup("/xlabuild/work"),
        .output = xstrdup("/xlabuild/output"),
        .output_base = xstrdup("/xlabuild/output/base"),
        .disk_cache = xstrdup("/xlabuild/disk-cache"),
        .repositories = xstrdup("/xlabuild/repositories"),
        .bazel = xstrdup(bazel ? "/xlabuild/bazel" : "bazel"),
    };
}

bool places_make(const struct slot *slot, const struct places *here, struct error *err)
{
    auto_free char *pattern =
        xformat("%s/*/" TOOLCHAIN_OUTPUT "/%s", cache_part_names[CACHE_TOOLCHAINS], path_basename(slot->work));
    auto_strlist struct strlist earlier = {0};
    fs_glob(slot->cache, pattern, &earlier);
    if (earlier.count && !fs_exists(here->disk_cache))
        log_info("no earlier build had this compiler with these system headers and libraries, so this one starts "
                 "afresh; 'xlabuild cache prune' frees the space of the others");
    if (!fs_make_folders(here->output, err) || !fs_make_folders(here->disk_cache, err) ||
        !fs_make_folders(here->repositories, err))
        return false;
    /* Pruning goes by this time. */
    utimes(here->output, NULL);
    return true;
}

void places_clear(struct places *places)
{
    free(places->work);
    free(places->output);
    free(places->output_base);
    free(places->disk_cache);
    free(places->repositories);
    free(places->bazel);
    *places = (struct places){0};
}
