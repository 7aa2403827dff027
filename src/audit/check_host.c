/* Would the library load on this machine? */
#include "audit/checks.h"
#include "audit/loader.h"
#include "audit/packages.h"
#include "base/fs.h"
#include "base/text.h"
#include "host/system.h"

static char *how_to_get(const struct audit_check *check, const char *needed)
{
    auto_free char *folder = packages_find_off_path(needed);
    if (folder)
        return xformat("it is in %s: add that folder to LD_LIBRARY_PATH", folder);
    return packages_advice_for(needed, json_text(check->contents->build_info, "variables.cuda_version"));
}

static void report_missing(const struct audit_check *check, const char *needed, const char *through)
{
    auto_free char *fix = how_to_get(check, needed);
    findings_add(check->findings, FINDING_ERROR, "host-library", check->library->name,
                 "needs %s%s%s, which the loader does not find here", needed, through ? " through " : "",
                 through ? through : "");
    findings_fix(check->findings, "%s", fix);
}

static void check_versions_from(const struct audit_check *check, const struct load_map *map,
                                const struct loaded_object *provider)
{
    const struct strlist *offered = &loaded_facts(provider)->versions;
    auto_strlist struct strlist absent = {0};
    /* The loader lets a library without any versions stand in for one with them. */
    for (size_t user = 0; offered->count && user < map->count; user++) {
        const struct library_facts *facts = loaded_facts(&map->objects[user]);
        for (size_t i = 0; i < facts->need_count; i++) {
            const struct version_need *need = &facts->needs[i];
            if (!need->weak && load_map_find(map, need->library) == provider && !strlist_has(offered, need->version))
                strlist_add_once(&absent, need->version);
        }
    }
    if (!absent.count)
        return;
    auto_free char *names = findings_name_some(&absent, absent.count);
    findings_add(check->findings, FINDING_ERROR, "host-version", check->library->name, "needs %s, which %s lacks",
                 names, provider->path);
    findings_fix(check->findings, "install a newer %s, or use an archive that was built on an older system",
                 provider->needed);
}

static bool check_linux(const struct audit_check *check, struct error *err)
{
    auto_load_map struct load_map map = {0};
    if (!load_map_build(&map, check->contents, check->library, err))
        return false;
    size_t before = check->findings->count;
    for (size_t i = 1; i < map.count; i++) {
        const struct loaded_object *object = &map.objects[i];
        if (object->path)
            check_versions_from(check, &map, object);
        else
            report_missing(check, object->needed, object->parent ? map.objects[object->parent].path : NULL);
    }
    /* A library that is missing or too old would only be reported again, symbol by symbol. */
    if (check->findings->count > before)
        return true;
    /* What a library brings along in its own folders, as libexla.so does XLA, has no other audit. */
    for (size_t i = 0; i < map.count; i++)
        if ((i == 0 || (map.objects[i].by_own_path && map.objects[i].parent == 0)) &&
            !check_symbols(check, &map, &map.objects[i], err))
            return false;
    return true;
}

static bool darwin_finds_on_disk(const struct audit_check *check, const char *needed)
{
    auto_free char *origin = contents_folder_on_disk(check->contents, check->library);
    auto_strlist struct strlist places = {0};
    strlist_add(&places, needed);
    for_each (run_path, check->library->facts.run_paths)
        strlist_add_owned(&places, text_replace(needed, "@rpath", *run_path));
    for (size_t i = 0; origin && i < places.count; i++) {
        auto_free char *path = text_replace(places.items[i], "@loader_path", origin);
        if (fs_is_file(path))
            return true;
    }
    return false;
}

static bool darwin_finds(const struct audit_check *check, const char *needed)
{
    /* The system's own libraries are in dyld's shared cache, and not on disk. */
    if (text_starts(needed, "/usr/lib/") || text_starts(needed, "/System/") || fs_is_file(needed))
        return true;
    return *needed == '@' &&
           (contents_find_needed(check->contents, check->library, needed) || darwin_finds_on_disk(check, needed));
}

static void check_darwin(const struct audit_check *check)
{
    const struct library_facts *facts = &check->library->facts;
    auto_free char *running = system_macos_version();
    if (running && facts->oldest_os && version_compare(facts->oldest_os, running) > 0) {
        findings_add(check->findings, FINDING_ERROR, "host-version", check->library->name,
                     "is built for macOS %s or later, and this is %s", facts->oldest_os, running);
        findings_fix(check->findings, "build it here, or with Bazel's --macos_minimum_os=%s", running);
    }
    for (size_t i = 0; i < facts->needed.count; i++) {
        if (darwin_finds(check, facts->needed.items[i]))
            continue;
        findings_add(check->findings, FINDING_ERROR, "host-library", check->library->name,
                     "needs %s, which is not on this machine", facts->needed.items[i]);
        findings_fix(check->findings, "install the package that has that path, or build the archive here");
    }
}

bool check_host(const struct audit_check *check, struct error *err)
{
    const struct library_facts *facts = &check->library->facts;
    struct platform host = system_platform();
    if (!text_equal(facts->arch, host.arch) || !text_equal(facts->os, host.os)) {
        findings_add(check->findings, FINDING_ERROR, "host-platform", check->library->name,
                     "is built for %s on %s, and this machine is %s", facts->os, facts->arch, host.name);
        findings_fix(check->findings, "use the archive for %s", host.name);
        return true;
    }
    if (facts->format == LIBRARY_ELF)
        return check_linux(check, err);
    check_darwin(check);
    return true;
}
