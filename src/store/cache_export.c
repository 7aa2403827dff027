#include "archive/zstd_tar.h"
#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/tree.h"
#include "base/units.h"
#include "store/actions.h"
#include "store/cache.h"
#include "store/cache_pack.h"
#include "store/migrate.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

struct entries {
    struct entry {
        char *name; /* as in the pack */
        int64_t time;
        uint64_t size;
    } * items;
    size_t count;
    size_t capacity;
    uint64_t bytes;
};

static void entries_clear(struct entries *entries)
{
    for_each (entry, *entries)
        free(entry->name);
    free(entries->items);
}

struct search {
    const char *toolchain;
    json_t *imported;
    int64_t since;
    struct entries *entries;
};

/* Bazel 7 marks a hit by the time of modification. For an older one there is only the time of access. */
static bool take_entry(struct tree_entry *found, void *context, struct error *err)
{
    (void)err;
    const struct search *search = context;
    struct entries *entries = search->entries;
    if (!S_ISREG(found->status.st_mode) || !actions_is_entry(found->name) ||
        json_object_get(search->imported, found->name) ||
        (fs_mtime(&found->status) < search->since && fs_atime(&found->status) < search->since))
        return true;
    *list_push(entries) = (struct entry){xformat("%s/%s", search->toolchain, found->name), fs_mtime(&found->status),
                                         (uint64_t)found->status.st_size};
    entries->bytes += (uint64_t)found->status.st_size;
    return true;
}

static bool read_imported(const char *folder, json_t *imported, struct error *err)
{
    auto_strlist struct strlist lists = {0};
    fs_glob(folder, ACTIONS_IMPORTS "/*", &lists);
    for_each (list, lists) {
        auto_strbuf struct strbuf text = {0};
        auto_strlist struct strlist names = {0};
        if (!fs_read(*list, 256 * MIB, &text, err))
            return false;
        strlist_split(&names, strbuf_text(&text), "\n");
        for_each (name, names)
            json_object_set_new(imported, *name, json_true());
    }
    return true;
}

static bool list_toolchain(const struct cache_export *request, const char *key, json_t *toolchains,
                           struct entries *entries, struct error *err)
{
    auto_free char *folder = actions_folder(request->cache, key);
    json_auto_t *imported = json_object();
    struct search search = {key, imported, request->only_used ? actions_last_start(folder) : 0, entries};
    size_t before = entries->count;
    if (search.since < 0 || !fs_is_folder(folder))
        return true;
    if ((request->only_new && !read_imported(folder, imported, err)) || !tree_walk(folder, take_entry, &search, err))
        return false;
    auto_strlist struct strlist description = {0};
    auto_free char *former = migrate_former_key(request->cache, key);
    actions_read_description(folder, &description);
    if (entries->count > before)
        json_object_set_new(toolchains, key,
                            json_pack("{so ss*}", "description", json_from_list(&description), "former_key", former));
    return true;
}

/* An action's files are written just before its result, so this order keeps them in one pack. */
static int compare_age(const void *left, const void *right)
{
    const struct entry *first = left;
    const struct entry *second = right;
    return first->time == second->time ? strcmp(second->name, first->name) : first->time < second->time ? -1 : 1;
}

static bool add_entry(const char *cache, const struct entry *entry, struct zstd_tar *tar, struct sha256 *seal,
                      struct error *err)
{
    const char *name = strchr(entry->name, '/') + 1;
    auto_free char *key = xstrndup(entry->name, (size_t)(name - entry->name - 1));
    auto_free char *folder = actions_folder(cache, key);
    auto_free char *path = path_join(folder, name);
    auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    sha256_add_field(seal, entry->name);
    return fd < 0 ? error_errno(err, "cannot read '%s'", path)
                  : zstd_tar_add_file(tar, entry->name, fd, path, entry->size, text_starts(name, "ac/") ? seal : NULL,
                                      err);
}

struct writing {
    const struct cache_export *request;
    const char *head;
    const struct entries *entries;
    size_t next;
    struct cache_tally *tally;
    struct progress progress;
};

static bool fill(struct writing *self, struct zstd_tar *tar, struct sha256 *seal, struct error *err)
{
    for (bool empty = true; self->next < self->entries->count; self->next++) {
        const struct entry *entry = &self->entries->items[self->next];
        bool fits = false;
        if (!zstd_tar_has_room(tar, entry->size, self->request->most_bytes, &fits, err))
            return false;
        if (!fits && !empty)
            return true;
        if (!fits) {
            log_warn("leaving out a file of %s, which is too large for a pack; its action will run again",
                     format_size(entry->size).text);
            continue;
        }
        if (!add_entry(self->request->cache, entry, tar, seal, err))
            return false;
        empty = false;
        self->tally->actions += strstr(entry->name, "/ac/") != NULL;
        self->tally->entries++;
        self->tally->bytes += entry->size;
        progress_update(&self->progress, self->tally->bytes);
    }
    return true;
}

static bool write_pack(struct writing *self, const char *path, struct error *err)
{
    auto_atomic_file struct atomic_file file = ATOMIC_FILE_INIT;
    auto_zstd_tar struct zstd_tar tar = {0};
    auto_sha256 struct sha256 seal = {0};
    char hex[SHA256_HEX_SIZE];
    if (!atomic_file_open(&file, path, 0644, err))
        return false;
    zstd_tar_start(&tar, file.fd, path);
    sha256_add_field(&seal, self->head);
    if (!zstd_tar_add_text(&tar, PACK_HEAD, self->head, err) || !fill(self, &tar, &seal, err))
        return false;
    sha256_finish(&seal, hex);
    return zstd_tar_add_text(&tar, PACK_SEAL, hex, err) && zstd_tar_finish(&tar, err) &&
           atomic_file_commit_sparing(&file, cache_is_pack, "is not a pack", err);
}

static char *part_path(const char *path, size_t number)
{
    const char *dot = strrchr(path_basename(path), '.');
    const char *suffix = dot ? dot : path + strlen(path);
    return number == 1 ? xstrdup(path) : xformat("%.*s.%zu%s", (int)(suffix - path), path, number, suffix);
}

bool cache_export(const struct cache_export *request, struct strlist *paths, struct cache_tally *tally,
                  struct error *err)
{
    auto_lock struct lock lock = LOCK_INIT;
    auto_strlist struct strlist keys = {0};
    CLEANUP(entries_clear) struct entries entries = {0};
    json_auto_t *head = json_pack("{si s{}}", "format", CACHE_PACK_FORMAT, "toolchains");
    if (!cache_share(request->cache, &lock, err))
        return false;
    actions_toolchains(request->cache, &keys);
    for_each (key, keys)
        if (!list_toolchain(request, *key, json_at(head, "toolchains"), &entries, err))
            return false;
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, compare_age);

    auto_free char *text = json_dumps(head, JSON_COMPACT);
    struct writing writing = {request, text, &entries, .tally = tally};
    progress_start(&writing.progress, "exporting", entries.bytes, PROGRESS_BYTES);
    bool done = true;
    for (size_t number = 1; done && (number == 1 || writing.next < entries.count); number++) {
        strlist_add_owned(paths, part_path(request->path, number));
        done = write_pack(&writing, paths->items[paths->count - 1], err);
    }
    progress_finish(&writing.progress);
    return done;
}
