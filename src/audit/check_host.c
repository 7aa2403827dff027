/* Would the library load on this machine? */
#include "audit/checks.h"
#include "audit/loader.h"
#include "audit/symbol_name.h"
#include "base/embedded.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"

#include <fnmatch.h>

enum { MOST_REQUIRED_SYMBOLS = 100000 };

/* A folder that the loader does not search, where the vendor's packages put this library; or NULL. */
static char *find_off_path(const json_t *data, const char *needed)
{
    auto_strlist struct strlist patterns = {0};
    auto_strlist struct strlist folders = {0};
    json_add_texts(&patterns, json_at(data, "folders"));
    for (size_t i = 0; i < patterns.count; i++)
        fs_glob("/", patterns.items[i], &folders);
    for (size_t i = 0; i < folders.count; i++) {
        auto_free char *path = path_join(folders.items[i], needed);
        if (fs_is_file(path))
            return xstrdup(folders.items[i]);
    }
    return NULL;
}

static char *how_to_get(const char *needed)
{
    const struct embedded_file *file = embedded_find("src/audit/packages.json");
    json_auto_t *data = json_loadb(file->data, file->size, 0, NULL);
    auto_free char *folder = find_off_path(data, needed);
    if (folder)
        return xformat("it is in %s: add that folder to LD_LIBRARY_PATH", folder);

    const char *pattern = NULL;
    json_t *package = NULL;
    json_object_foreach (json_at(data, "packages"), pattern, package)
        if (fnmatch(pattern, needed, 0) == 0)
            return xformat("install %s", json_string_value(package));
    return xstrdup("find its package with 'apt-file search' or 'dnf provides', or add its folder to LD_LIBRARY_PATH");
}

static void report_missing(const struct audit_check *check, const char *needed, const char *through)
{
    auto_free char *fix = how_to_get(needed);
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

/* `unresolved` is an object, used as a set. */
static void note_required(void *unresolved, const char *name, enum symbol_role role)
{
    if (role == SYMBOL_REQUIRED && json_object_size(unresolved) < MOST_REQUIRED_SYMBOLS)
        json_object_set_new_nocheck(unresolved, name, json_null());
}

static void note_exported(void *unresolved, const char *name, enum symbol_role role)
{
    if (role != SYMBOL_REQUIRED)
        json_object_del(unresolved, name);
}

static bool check_symbols(const struct audit_check *check, const struct load_map *map, struct error *err)
{
    json_auto_t *unresolved = json_object();
    for (size_t i = 0; i < map->count; i++) {
        const struct loaded_object *object = &map->objects[i];
        struct library_query query = {.visit = i == 0 ? note_required : note_exported, .context = unresolved};
        auto_library_facts struct library_facts facts = {0};
        if (!(object->packed ? library_read_fd(object->packed->fd, &query, &facts, err)
                             : library_read_file(object->path, &query, &facts, err)))
            return false;
    }
    auto_strlist struct strlist absent = {0};
    json_add_keys(&absent, unresolved);
    if (!absent.count)
        return true;
    auto_free char *names = symbols_name_some(&absent, absent.count);
    findings_add(check->findings, FINDING_ERROR, "host-symbol", check->library->name,
                 "needs %s, which none of its dependencies here defines", names);
    findings_fix(check->findings, "install a newer release of the library that should define them");
    return true;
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
    return check->findings->count > before || check_symbols(check, &map, err);
}

static bool darwin_finds(const struct audit_check *check, const char *needed)
{
    /* The system's own libraries are in dyld's shared cache, and not on disk. */
    if (text_starts(needed, "/usr/lib/") || text_starts(needed, "/System/") || fs_is_file(needed))
        return true;
    return *needed == '@' && contents_find_needed(check->contents, check->library, needed);
}

static void check_darwin(const struct audit_check *check)
{
    const struct library_facts *facts = &check->library->facts;
    auto_free char *running = process_output(WORDS("sw_vers", "-productVersion"));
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
    struct platform host = platform_host();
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
