#include "archive/pack_folder.h"

#include "archive/capacity.h"
#include "base/json.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/tree.h"

#include <errno.h>
#include <string.h>

/* One walk: of the root, or of a folder that a link points at. */
struct listing {
    struct pack_list *list;
    struct archive_tally *tally;
    json_t *walked;   /* for each folder that a link has led to, where its entries are in `list`: [first, end] */
    const char *root; /* resolved */
    const char *name; /* of the walked folder, in the archive */
    const char *link; /* the link that led here, resolved up to its own name */
    const struct listing *outer;
};

static bool add_entry(struct tree_entry *entry, void *context, struct error *err);

/* Links to folders can multiply a tree, so the limits apply while listing. */
static bool add_counted(const struct listing *listing, const struct pack_entry *entry, struct error *err)
{
    if (!archive_tally_add(listing->tally, entry->name, entry->size, err))
        return error_hint(err, "leave something out, or use shorter paths; each link is packed as a whole copy");
    pack_list_add(listing->list, entry);
    return true;
}

static bool add_real(const struct listing *listing, const char *name, const char *path, const struct stat *status,
                     struct error *err)
{
    struct pack_entry entry = {.name = name};
    if (S_ISREG(status->st_mode)) {
        entry = (struct pack_entry){name, path, 0, (uint64_t)status->st_size, status->st_mode & S_IXUSR, .whole = true};
    } else if (!S_ISDIR(status->st_mode))
        return error_set(err, STATUS_USAGE, "'%s' is neither a file nor a folder", path) ||
               error_hint(err, "move it away: an archive holds no devices, pipes or sockets");
    return add_counted(listing, &entry, err);
}

/* Lists a folder under another name without reading it again. Its own entry is the first of the range. */
static bool add_again(const struct listing *listing, const char *name, const json_t *range, struct error *err)
{
    size_t first = (size_t)json_integer_value(json_array_get(range, 0));
    size_t end = (size_t)json_integer_value(json_array_get(range, 1));
    size_t old_length = strlen(listing->list->entries[first].name);
    for (size_t i = first; i < end; i++) {
        struct pack_entry entry = listing->list->entries[i];
        auto_free char *renamed = xformat("%s%s", name, entry.name + old_length);
        entry.name = renamed;
        if (!add_counted(listing, &entry, err))
            return false;
    }
    return signals_check(err);
}

static bool is_being_followed(const struct listing *listing, const char *link)
{
    return listing && (text_equal(listing->link, link) || is_being_followed(listing->outer, link));
}

static bool add_link(const struct listing *listing, const char *name, const char *link, struct error *err)
{
    struct stat status;
    auto_free char *target = realpath(link, NULL);
    if (!target || stat(target, &status) != 0) {
        error_errno(err, "cannot follow the link '%s'", link);
        error_hint(err, "repair the link, or remove it");
        return error_status(err, STATUS_USAGE);
    }
    if (!path_is_under(target, listing->root))
        return error_set(err, STATUS_USAGE, "the link '%s' leaves the folder, for '%s'", link, target) ||
               error_hint(err, "to pack what it points at, pack a copy made with 'cp -RL'");
    if (is_being_followed(listing, link))
        return error_set(err, STATUS_USAGE, "the link '%s' leads back to itself", link) ||
               error_hint(err, "remove it: an archive holds copies instead of links");
    if (!S_ISDIR(status.st_mode))
        return add_real(listing, name, target, &status, err);
    if (json_object_get(listing->walked, target))
        return add_again(listing, name, json_object_get(listing->walked, target), err);

    struct listing inner = {listing->list, listing->tally, listing->walked, listing->root, name, link, listing};
    json_int_t first = (json_int_t)listing->list->count;
    if (!add_real(listing, name, target, &status, err) || !tree_walk(target, add_entry, &inner, err))
        return false;
    json_object_set_new_nocheck(listing->walked, target, json_pack("[II]", first, (json_int_t)listing->list->count));
    return true;
}

static bool add_entry(struct tree_entry *entry, void *context, struct error *err)
{
    const struct listing *listing = context;
    auto_free char *name = path_join(listing->name, entry->name);
    return S_ISLNK(entry->status.st_mode) ? add_link(listing, name, entry->path, err)
                                          : add_real(listing, name, entry->path, &entry->status, err);
}

/* Goes by the nearest folder above `path` that exists. */
static bool would_lie_in(const char *path, const char *root)
{
    auto_free char *parent = path_dirname(path);
    auto_free char *real = realpath(parent, NULL);
    return real ? path_is_under(real, root) : !text_equal(parent, path) && would_lie_in(parent, root);
}

bool pack_list_add_folder(struct pack_list *list, const char *folder, const char *output, struct error *err)
{
    struct stat status;
    auto_free char *root = realpath(folder, NULL);
    bool found = root && stat(root, &status) == 0;
    if (!found || !S_ISDIR(status.st_mode)) {
        errno = found ? ENOTDIR : errno;
        error_errno(err, "cannot pack '%s'", folder);
        error_hint(err, "name the folder that is to be the archive's root");
        return error_status(err, STATUS_USAGE);
    }
    if (would_lie_in(output, root))
        return error_set(err, STATUS_USAGE, "'%s' would lie inside the folder being packed", output) ||
               error_hint(err, "give -o a path outside '%s'", folder);
    auto_free char *absolute = path_absolute(folder);
    json_auto_t *walked = json_object();
    struct listing listing = {list, &(struct archive_tally){0}, walked, root, path_basename(absolute)};
    return (add_real(&listing, listing.name, root, &status, err) && tree_walk(root, add_entry, &listing, err)) ||
           error_context(err, "cannot pack '%s'", folder);
}
