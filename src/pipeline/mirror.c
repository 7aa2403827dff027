#include "pipeline/mirror.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "base/tree.h"

#include <string.h>

struct mirror {
    const struct resource_listing *listing;
    struct digest_memo *memo;
    bool *kept; /* for each file of the listing */
    mode_t mask;
};

static mode_t current_umask(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return mask;
}

/* A folder may inherit the set-group bit. */
static bool is_plain_folder(const struct stat *status, mode_t mask)
{
    return S_ISDIR(status->st_mode) && (status->st_mode & 0777) == (0777 & ~mask);
}

bool mirror_claim_folder(const char *path, struct error *err)
{
    struct stat status;
    return (lstat(path, &status) == 0 && is_plain_folder(&status, current_umask())) ||
           (tree_remove(path, err) && fs_make_folders(path, err));
}

/* The first file whose name does not sort before `name`, or NULL. */
static const struct resource_file *first_from(const struct resource_listing *listing, const char *name)
{
    size_t low = 0;
    for (size_t high = listing->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(listing->files[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < listing->count ? &listing->files[low] : NULL;
}

static bool is_listed_folder(const struct mirror *mirror, const struct tree_entry *entry)
{
    auto_free char *prefix = xformat("%s/", entry->name);
    const struct resource_file *file = first_from(mirror->listing, prefix);
    return file && text_starts(file->name, prefix) && is_plain_folder(&entry->status, mirror->mask);
}

static bool is_copy_of(const struct mirror *mirror, const struct resource_file *file, const struct tree_entry *entry)
{
    if (file->link) {
        auto_free char *link = tree_link_text(entry->path);
        return text_equal(link, file->link);
    }
    const struct stat *status = &entry->status;
    mode_t mode = S_IFREG | ((file->executable ? 0755 : 0644) & ~mirror->mask);
    auto_error struct error unread = {0};
    char hex[SHA256_HEX_SIZE];
    uint64_t size = 0;
    return status->st_mode == mode && status->st_nlink == 1 && (uint64_t)status->st_size == file->size &&
           digest_memo_ask(mirror->memo, entry->path, status, hex, &size, &unread) && text_equal(hex, file->sha256);
}

static bool keep_or_remove(struct tree_entry *entry, void *context, struct error *err)
{
    const struct mirror *mirror = context;
    if (S_ISDIR(entry->status.st_mode) && is_listed_folder(mirror, entry))
        return true;
    entry->skip = true;
    const struct resource_file *file = first_from(mirror->listing, entry->name);
    if (!file || !text_equal(file->name, entry->name) || !is_copy_of(mirror, file, entry))
        return tree_remove(entry->path, err);
    mirror->kept[file - mirror->listing->files] = true;
    return true;
}

bool mirror_update(const struct resource_listing *listing, const char *folder, struct digest_memo *memo,
                   struct error *err)
{
    auto_free bool *kept = xcalloc(listing->count + 1, sizeof *kept);
    struct mirror mirror = {listing, memo, kept, current_umask()};
    if (!mirror_claim_folder(folder, err) || !tree_walk(folder, keep_or_remove, &mirror, err))
        return false;
    size_t copied = 0;
    for (size_t i = 0; i < listing->count; i++) {
        if (!kept[i] && !resource_copy_file(listing, &listing->files[i], folder, err))
            return false;
        copied += !kept[i];
    }
    log_detail("copied %zu of the source's %zu files", copied, listing->count);
    return true;
}
