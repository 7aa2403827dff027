#include "store/cache.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/tree.h"
#include "store/layout.h"
#include "store/orphan.h"
#include "store/volume.h"

#include <string.h>

#define MARK "xlabuild-cache.lock"
#define OUTPUTS "outputs"

/* An entry is what a pattern matches, and it is removed whole. Its time of last use is that of `stamp` in it. */
static const struct kind {
    const char *name;
    const char *what;
    enum cache_part part;
    const char *pattern;
    const char *stamp;
} kinds[CACHE_KIND_COUNT] = {
    {"actions", "Bazel's disk cache of finished actions", CACHE_TOOLCHAINS, "*/" TOOLCHAIN_ACTIONS "/*/*/*", ""},
    {OUTPUTS, "Bazel's output trees", CACHE_TOOLCHAINS, "*/" TOOLCHAIN_OUTPUT "/*", ""},
    {"repositories", "what Bazel downloaded", CACHE_REPOSITORIES, "*/*/*", "file"},
    {"workspaces", "the patched sources of the last builds", CACHE_WORK, "*", ""},
    {"sources", "git commits", CACHE_GIT, "*", ""},
    {"downloads", "Bazel itself, and files for archives", CACHE_DOWNLOADS, "*", ""},
    {"toolchains", "what each image said of its compiler and files", CACHE_IMAGES, "*", ""},
};

struct entry {
    char *path;
    size_t kind;
    uint64_t bytes;
    int64_t used;
};

struct entries {
    LIST_OF(struct entry);
};

static void entries_clear(struct entries *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        free(entries->items[i].path);
    free(entries->items);
}

static bool check_ours(const char *root, struct error *err)
{
    auto_free char *mark = path_join(root, MARK);
    for (size_t i = 0; i < CACHE_PARTS; i++) {
        auto_free char *part = path_join(root, cache_part_names[i]);
        if (fs_exists(part) && !fs_exists(mark))
            return error_set(err, STATUS_USAGE, "'%s' is not xlabuild's cache: it holds '%s', but no " MARK, root,
                             cache_part_names[i]) ||
                   error_hint(err, "give the cache a folder of its own, with --cache-dir");
    }
    return true;
}

bool cache_share(const char *root, struct lock *lock, struct error *err)
{
    auto_free char *mark = path_join(root, MARK);
    return check_ours(root, err) && lock_acquire(lock, mark, LOCK_SHARED, "pruning the cache", err);
}

/* A build can put links in the folders that it mounts, and a pattern would follow them out of the cache. */
static bool reached_through_link(const char *root, const char *path, size_t depth)
{
    auto_free char *above = path_dirname(path);
    for (; depth > 1 && strlen(above) > strlen(root); depth--) {
        auto_free char *link = tree_link_text(above);
        if (link)
            return true;
        replace_text(&above, path_dirname(above));
    }
    return false;
}

static void add_entry(struct entries *entries, size_t kind, const char *path)
{
    struct stat status;
    struct stat stamped;
    auto_free char *stamp = path_join(path, kinds[kind].stamp);
    if (lstat(path, &status) != 0)
        return;
    *list_push(entries) = (struct entry){
        .path = xstrdup(path),
        .kind = kind,
        .bytes = (uint64_t)status.st_blocks * 512 + (S_ISDIR(status.st_mode) ? tree_size(path) : 0),
        .used = fs_mtime(lstat(stamp, &stamped) == 0 ? &stamped : &status),
    };
}

static bool list_entries(const char *root, struct entries *entries, struct cache_usage *usage, struct error *err)
{
    *usage = (struct cache_usage){0};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        usage->kinds[kind] = (struct cache_kind_usage){kinds[kind].name, kinds[kind].what};
        auto_strlist struct strlist paths = {0};
        auto_free char *part = path_join(root, cache_part_names[kinds[kind].part]);
        auto_strlist struct strlist levels = strlist_pieces(kinds[kind].pattern, "/");
        fs_glob(part, kinds[kind].pattern, &paths);
        /* The user may have made a top folder a link, to another disk. */
        for (size_t i = 0; i < paths.count; i++)
            if (!reached_through_link(root, paths.items[i], levels.count))
                add_entry(entries, kind, paths.items[i]);
    }
    for (size_t i = 0; i < entries->count; i++) {
        usage->kinds[entries->items[i].kind].bytes += entries->items[i].bytes;
        usage->kinds[entries->items[i].kind].entries++;
        usage->bytes += entries->items[i].bytes;
    }
    return signals_check(err);
}

bool cache_measure(const char *root, struct cache_usage *usage, struct error *err)
{
    CLEANUP(entries_clear) struct entries entries = {0};
    return check_ours(root, err) && list_entries(root, &entries, usage, err);
}

static bool take_alone(const char *root, struct lock *lock, struct error *err)
{
    auto_free char *mark = path_join(root, MARK);
    bool taken = false;
    if (!lock_try(lock, mark, &taken, err))
        return false;
    if (!taken)
        return error_set(err, STATUS_FAILURE, "a build is using the cache in '%s'", root) ||
               error_hint(err, "try again when it has ended");
    orphan_stop_all(root);
    return true;
}

/* A folder first leaves its place in one step, so that no build ever finds half of it. */
static bool remove_entry(const char *root, const char *path, struct error *err)
{
    auto_free char *trash = cache_path(root, CACHE_LOCKS, "trash");
    auto_error struct error stays = {0};
    /* Bazel 9 trusts this note beside an unpacked repository, and would never fetch that again. */
    auto_free char *note = xformat("%s.recorded_inputs", path);
    if (fs_is_folder(path) && !tree_remove(note, err))
        return false;
    bool moved = fs_is_folder(path) && tree_remove(trash, &stays) && fs_make_parent(trash, &stays) &&
                 fs_rename(path, trash, &stays);
    return tree_remove(moved ? trash : path, err);
}

static int compare_use(const void *left, const void *right)
{
    int64_t first = ((const struct entry *)left)->used;
    int64_t second = ((const struct entry *)right)->used;
    return (first > second) - (first < second);
}

static bool remove_parts(const char *root, struct error *err)
{
    for (size_t i = 0; i < CACHE_PARTS; i++) {
        auto_free char *part = path_join(root, cache_part_names[i]);
        auto_free char *link = tree_link_text(part);
        if (!link && !tree_remove(part, err))
            return false;
    }
    return true;
}

bool cache_prune(const char *root, const struct cache_pruning *how, struct cache_usage *usage, struct error *err)
{
    auto_free char *mark = path_join(root, MARK);
    auto_free char *trash = cache_path(root, CACHE_LOCKS, "trash");
    auto_lock struct lock lock = LOCK_INIT;
    CLEANUP(entries_clear) struct entries entries = {0};
    bool removing = !how->dry_run && fs_exists(mark);
    if (!check_ours(root, err) || (removing && (!take_alone(root, &lock, err) || !tree_remove(trash, err))) ||
        !list_entries(root, &entries, usage, err))
        return false;
    if (entries.count)
        qsort(entries.items, entries.count, sizeof(struct entry), compare_use);
    for (size_t i = 0; i < entries.count && (usage->bytes > how->limit || !how->limit); i++) {
        const struct entry *entry = &entries.items[i];
        bool output = text_equal(kinds[entry->kind].name, OUTPUTS);
        if (how->only_outputs && !output)
            continue;
        /* A volume's size is not known, so it does not go to meet a limit. */
        if (removing && output && !how->limit)
            volume_remove_noted(entry->path);
        if (!signals_check(err) || (removing && !remove_entry(root, entry->path, err)))
            return false;
        usage->kinds[entry->kind].bytes -= entry->bytes;
        usage->kinds[entry->kind].entries--;
        usage->bytes -= entry->bytes;
        usage->removed_bytes += entry->bytes;
        usage->removed_entries++;
    }
    return how->limit || how->only_outputs || !removing || remove_parts(root, err);
}
