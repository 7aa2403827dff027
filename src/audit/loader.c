#include "audit/loader.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/process.h"
#include "base/signals.h"
#include "base/text.h"
#include "host/system_path.h"

#include <string.h>

struct search {
    const struct load_map *map;
    const struct contents *contents;
    const char *arch;
    const struct strlist *cached; /* the lines of ldconfig -p */
};

const struct library_facts *loaded_facts(const struct loaded_object *object)
{
    return object->packed ? &object->packed->facts : &object->own_facts;
}

const struct loaded_object *load_map_find(const struct load_map *map, const char *needed)
{
    for (size_t i = 0; i < map->count; i++)
        if (text_equal(map->objects[i].needed, needed) || text_equal(loaded_facts(&map->objects[i])->soname, needed))
            return &map->objects[i];
    return NULL;
}

/* The loader passes over a library for another processor, and so does this. */
static bool try_file(const struct search *search, const char *path, struct loaded_object *object)
{
    auto_error struct error ignored = {0};
    if (fs_is_file(path) && library_read_file(path, NULL, &object->own_facts, &ignored) &&
        object->own_facts.format == LIBRARY_ELF && text_equal(object->own_facts.arch, search->arch))
        object->path = xstrdup(path);
    else
        library_facts_clear(&object->own_facts);
    return object->path != NULL;
}

static bool try_folders(const struct search *search, const struct strlist *folders, struct loaded_object *object)
{
    for (size_t i = 0; i < folders->count; i++) {
        auto_free char *path = path_join(folders->items[i], object->needed);
        if (try_file(search, path, object))
            return true;
    }
    return false;
}

static bool try_packed(const struct search *search, const char *path, struct loaded_object *object)
{
    auto_free char *name = path_normal(path);
    const struct packed_library *library = contents_find(search->contents, name);
    if (!library || library->damage || !text_equal(library->facts.arch, search->arch))
        return false;
    object->packed = library;
    object->path = steal(name);
    return true;
}

static bool try_run_paths(const struct search *search, const struct loaded_object *owner, struct loaded_object *object)
{
    const struct strlist *run_paths = &loaded_facts(owner)->run_paths;
    auto_free char *on_disk = owner->packed ? contents_folder_on_disk(search->contents, owner->packed) : NULL;
    auto_free char *origin = on_disk ? xstrdup(on_disk) : path_dirname(owner->path);
    for (size_t i = 0; i < run_paths->count; i++) {
        auto_free char *plain = text_replace(run_paths->items[i], "${ORIGIN}", "$ORIGIN");
        auto_free char *folder = text_replace(plain, "$ORIGIN", origin);
        auto_free char *path = path_join(folder, object->needed);
        bool relative = text_starts(plain, "$ORIGIN");
        bool in_archive = owner->packed && relative && !on_disk;
        if (in_archive ? try_packed(search, path, object) : try_file(search, path, object)) {
            object->by_own_path = relative && on_disk;
            return true;
        }
    }
    return false;
}

/* An RPATH also serves all that its library brings in. */
static bool try_old_run_paths(const struct search *search, size_t index, struct loaded_object *object)
{
    const struct loaded_object *owner = &search->map->objects[index];
    return (loaded_facts(owner)->old_run_path && try_run_paths(search, owner, object)) ||
           (index > 0 && try_old_run_paths(search, owner->parent, object));
}

/* A line is "libz.so.1 (libc6,x86-64) => /lib/x86_64-linux-gnu/libz.so.1". */
static bool try_cache(const struct search *search, struct loaded_object *object)
{
    for (size_t i = 0; i < search->cached->count; i++) {
        const char *rest = text_after(search->cached->items[i], object->needed);
        const char *arrow = rest && text_starts(rest, " (") ? strstr(rest, " => ") : NULL;
        auto_free char *path = arrow ? system_path(arrow + strlen(" => ")) : NULL;
        if (path && try_file(search, path, object))
            return true;
    }
    return false;
}

static bool try_users_folders(const struct search *search, struct loaded_object *object)
{
    auto_strlist struct strlist folders =
        strlist_pieces(env_text("LD_LIBRARY_PATH") ? env_text("LD_LIBRARY_PATH") : "", ":;");
    return try_folders(search, &folders, object);
}

static bool try_system(const struct search *search, struct loaded_object *object)
{
    auto_strlist struct strlist folders = {0};
    strlist_addf(&folders, "/lib/%s-linux-gnu", search->arch);
    strlist_addf(&folders, "/usr/lib/%s-linux-gnu", search->arch);
    strlist_push(&folders, "/lib64", "/usr/lib64", "/lib", "/usr/lib");
    for_each (folder, folders)
        replace_text(folder, system_path(*folder));
    return try_cache(search, object) || try_folders(search, &folders, object);
}

void loader_read_cache(struct strlist *cached)
{
    auto_free char *file = system_path("/etc/ld.so.cache");
    auto_free char *listing = fs_is_file(file) ? process_output(WORDS("/sbin/ldconfig", "-p", "-C", file)) : NULL;
    strlist_split(cached, listing ? listing : "", "\n\t");
}

char *loader_find(const struct strlist *cached, const char *soname)
{
    struct search search = {.arch = platform_host().arch, .cached = cached};
    auto_free char *needed = xstrdup(soname);
    struct loaded_object object = {.needed = needed};
    if (!try_users_folders(&search, &object))
        try_system(&search, &object);
    library_facts_clear(&object.own_facts);
    return object.path;
}

/* The order is that of ld.so(8). */
static bool locate(const struct search *search, struct loaded_object *object)
{
    if (strchr(object->needed, '/'))
        return try_file(search, object->needed, object);

    const struct loaded_object *parent = &search->map->objects[object->parent];
    bool has_runpath = loaded_facts(parent)->run_paths.count && !loaded_facts(parent)->old_run_path;
    return (!has_runpath && try_old_run_paths(search, object->parent, object)) || try_users_folders(search, object) ||
           (has_runpath && try_run_paths(search, parent, object)) || try_system(search, object);
}

static void add_object(struct load_map *map, struct loaded_object object)
{
    map->objects = xgrow(map->objects, &map->capacity, map->count + 1, sizeof object);
    map->objects[map->count++] = object;
}

bool load_map_build(struct load_map *map, const struct contents *contents, const struct packed_library *library,
                    struct error *err)
{
    auto_strlist struct strlist cached = {0};
    loader_read_cache(&cached);
    struct search search = {map, contents, library->facts.arch, &cached};

    add_object(map, (struct loaded_object){xstrdup(library->name), 0, xstrdup(library->name), library});
    for (size_t parent = 0; parent < map->count; parent++) {
        for (size_t i = 0; i < loaded_facts(&map->objects[parent])->needed.count; i++) {
            const char *needed = loaded_facts(&map->objects[parent])->needed.items[i];
            if (load_map_find(map, needed))
                continue;
            struct loaded_object object = {.needed = xstrdup(needed), .parent = parent};
            locate(&search, &object);
            add_object(map, object);
        }
    }
    return signals_check(err);
}

void load_map_clear(struct load_map *map)
{
    for (size_t i = 0; i < map->count; i++) {
        free(map->objects[i].needed);
        free(map->objects[i].path);
        library_facts_clear(&map->objects[i].own_facts);
    }
    free(map->objects);
    *map = (struct load_map){0};
}
