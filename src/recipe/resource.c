#include "recipe/resource.h"

#include "base/embedded.h"
#include "base/file_hasher.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree.h"
#include "base/units.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct walk {
    struct resource_listing *listing;
    const struct strlist *ignored;
    struct digest_memo *memo;
    struct stat streams[2];
};

char *resource_resolve(const char *origin, const char *reference)
{
    if (text_starts(reference, RESOURCE_BUILTIN))
        return xstrdup(reference);
    if (reference[0] == '/' || text_starts(reference, "~/"))
        return path_absolute(reference);
    const char *builtin = text_after(origin, RESOURCE_BUILTIN);
    auto_free char *folder = path_dirname(builtin ? builtin : origin);
    auto_free char *joined = path_join(folder, reference);
    auto_free char *normal = path_normal(joined);
    return xformat("%s%s", builtin ? RESOURCE_BUILTIN : "", normal);
}

bool resource_exists(const char *resource)
{
    const char *builtin = text_after(resource, RESOURCE_BUILTIN);
    for (const struct embedded_file *file = embedded_files; builtin && file->path; file++)
        if (path_is_under(file->path, builtin))
            return true;
    return !builtin && fs_exists(resource);
}

bool resource_read_text(const char *resource, struct strbuf *out, struct error *err)
{
    const char *builtin = text_after(resource, RESOURCE_BUILTIN);
    if (!builtin)
        return fs_read_text(resource, 4 * MIB, out, err);
    const struct embedded_file *file = embedded_find(builtin);
    if (!file)
        return error_set(err, STATUS_USAGE, "there is no file '%s'", resource);
    return text_decode(file->data, file->size, out, err);
}

static struct resource_file *add_file(struct resource_listing *listing, const char *name)
{
    listing->files = xgrow(listing->files, &listing->capacity, listing->count + 1, sizeof *listing->files);
    listing->files[listing->count] = (struct resource_file){.name = xstrdup(name)};
    return &listing->files[listing->count++];
}

static bool is_own_stream(const struct walk *walk, const struct stat *status)
{
    for (size_t i = 0; i < COUNT_OF(walk->streams); i++)
        if (S_ISREG(walk->streams[i].st_mode) && walk->streams[i].st_ino == status->st_ino &&
            walk->streams[i].st_dev == status->st_dev)
            return true;
    return false;
}

static bool list_entry(struct tree_entry *entry, void *context, struct error *err)
{
    const struct walk *walk = context;
    mode_t mode = entry->status.st_mode;
    entry->skip = text_equal(path_basename(entry->name), ".git") ||
                  (S_ISLNK(mode) && text_starts(entry->name, "bazel-")) ||
                  (walk->ignored && strlist_has(walk->ignored, entry->path));
    if (entry->skip || !(S_ISREG(mode) || S_ISLNK(mode)))
        return true;
    struct resource_file *file = add_file(walk->listing, entry->name);
    if (S_ISLNK(mode)) {
        file->link = tree_link_text(entry->path);
        return file->link || error_errno(err, "cannot read the link '%s'", entry->path);
    }
    file->executable = mode & S_IXUSR;
    if (!is_own_stream(walk, &entry->status))
        return digest_memo_ask(walk->memo, entry->path, &entry->status, file->sha256, &file->size, err);
    sha256_bytes("", 0, file->sha256);
    return true;
}

static void list_builtin(const char *path, struct resource_listing *listing)
{
    for (const struct embedded_file *embedded = embedded_files; embedded->path; embedded++) {
        if (!path_is_under(embedded->path, path))
            continue;
        const char *rest = embedded->path + strlen(path);
        struct resource_file *file = add_file(listing, rest + (*rest == '/'));
        file->embedded = embedded;
        file->executable = text_starts(embedded->data, "#!");
        file->size = embedded->size;
        sha256_bytes(embedded->data, embedded->size, file->sha256);
    }
}

static bool list_on_disk(const char *resource, struct walk *walk, struct error *err)
{
    struct tree_entry entry = {.path = resource, .name = ""};
    if (stat(resource, &entry.status) != 0)
        return error_errno(err, "cannot read '%s'", resource);
    if (S_ISREG(entry.status.st_mode))
        return list_entry(&entry, walk, err);
    if (!S_ISDIR(entry.status.st_mode))
        return error_set(err, STATUS_USAGE, "'%s' is neither an ordinary file nor a folder", resource);
    fstat(STDOUT_FILENO, &walk->streams[0]);
    fstat(STDERR_FILENO, &walk->streams[1]);
    return tree_walk(resource, list_entry, walk, err);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct resource_file *)left)->name, ((const struct resource_file *)right)->name);
}

bool resource_list(const char *resource, const struct strlist *ignored, struct digest_memo *memo,
                   struct resource_listing *listing, struct error *err)
{
    const char *builtin = text_after(resource, RESOURCE_BUILTIN);
    listing->resource = xstrdup(resource);
    if (builtin)
        list_builtin(builtin, listing);
    else if (!list_on_disk(resource, &(struct walk){listing, ignored, memo}, err))
        return false;
    if (listing->count)
        qsort(listing->files, listing->count, sizeof *listing->files, compare_names);
    return true;
}

/* Records in users' slots hold this digest, so neither these lines nor their order may change. */
void resource_listing_hash(const struct resource_listing *listing, char hex[SHA256_HEX_SIZE])
{
    auto_strlist struct strlist lines = {0};
    for (size_t i = 0; i < listing->count; i++) {
        const struct resource_file *file = &listing->files[i];
        const char *kind = file->executable ? "program" : "file";
        strlist_addf(&lines, "%zu %s %s %s", strlen(file->name), file->name, file->link ? "link" : kind,
                     file->link ? file->link : file->sha256);
    }
    strlist_sort(&lines);
    struct sha256 hash = {0};
    for (size_t i = 0; i < lines.count; i++)
        sha256_add_field(&hash, lines.items[i]);
    sha256_finish(&hash, hex);
}

bool resource_changed(const char *path, struct error *err)
{
    error_set(err, STATUS_FAILURE, "'%s' changed while the build was starting", path);
    return error_hint(err, "run the same command again; if a program keeps writing there, let it write elsewhere");
}

static bool copy_listed_bytes(const char *from, const struct resource_file *file, const char *to, struct error *err)
{
    auto_close int source = -1;
    if (!fs_open(from, &source, err))
        return fs_exists(from) ? false : resource_changed(from, err);
    /* Exclusive, so that it never writes through a link. */
    auto_close int copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->executable ? 0755 : 0644);
    if (copy < 0)
        return error_errno(err, "cannot write '%s'", to);
    uint64_t size = file->size;
    char hex[SHA256_HEX_SIZE];
    return file_hash_prefix(source, from, &size, copy, to, hex, err) &&
           (text_equal(hex, file->sha256) || resource_changed(from, err));
}

bool resource_copy_file(const struct resource_listing *listing, const struct resource_file *file, const char *to,
                        struct error *err)
{
    auto_free char *from = path_join(listing->resource, file->name);
    auto_free char *path = path_join(to, file->name);
    if (file->embedded)
        return fs_write(path, file->embedded->data, file->embedded->size, file->executable ? 0755 : 0644, err);
    unlink(path);
    if (!fs_make_parent(path, err))
        return false;
    if (file->link)
        return symlink(file->link, path) == 0 || error_errno(err, "cannot make the link '%s'", path);
    return copy_listed_bytes(from, file, path, err);
}

void resource_listing_clear(struct resource_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++) {
        free(listing->files[i].name);
        free(listing->files[i].link);
    }
    free(listing->files);
    free(listing->resource);
    *listing = (struct resource_listing){0};
}

bool resource_hash(const char *resource, const struct strlist *ignored, char hex[SHA256_HEX_SIZE], struct error *err)
{
    auto_digest_memo struct digest_memo memo = {0};
    auto_resource_listing struct resource_listing listing = {0};
    if (!resource_list(resource, ignored, &memo, &listing, err))
        return false;
    resource_listing_hash(&listing, hex);
    return true;
}

bool resource_copy(const char *resource, const struct strlist *ignored, const char *to, struct error *err)
{
    auto_digest_memo struct digest_memo memo = {0};
    auto_resource_listing struct resource_listing listing = {0};
    if (!resource_list(resource, ignored, &memo, &listing, err))
        return false;
    for (size_t i = 0; i < listing.count; i++)
        if (!resource_copy_file(&listing, &listing.files[i], to, err))
            return false;
    return true;
}
