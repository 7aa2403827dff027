#include "recipe/resource.h"

#include "base/embedded.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree.h"
#include "base/units.h"

#include <string.h>

/* One file of a resource: compiled in, or on disk. A lone file's name is "". */
struct member {
    const char *name;
    bool executable;
    const struct embedded_file *embedded;
    const struct tree_entry *entry;
};

struct walk {
    bool (*visit)(const struct member *member, void *context, struct error *err);
    void *context;
    const struct strlist *ignored;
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

static bool visit_entry(struct tree_entry *entry, void *context, struct error *err)
{
    const struct walk *walk = context;
    mode_t mode = entry->status.st_mode;
    entry->skip = text_equal(path_basename(entry->name), ".git") ||
                  (S_ISLNK(mode) && text_starts(entry->name, "bazel-")) ||
                  (walk->ignored && strlist_has(walk->ignored, entry->path));
    if (entry->skip || !(S_ISREG(mode) || S_ISLNK(mode)))
        return true;
    struct member member = {.name = entry->name, .executable = S_ISREG(mode) && (mode & S_IXUSR), .entry = entry};
    return walk->visit(&member, walk->context, err);
}

static bool walk_builtin(const char *path, const struct walk *walk, struct error *err)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!path_is_under(file->path, path))
            continue;
        const char *rest = file->path + strlen(path);
        struct member member = {rest + (*rest == '/'), text_starts(file->data, "#!"), file, NULL};
        if (!walk->visit(&member, walk->context, err))
            return false;
    }
    return true;
}

static bool walk_resource(const char *resource, struct walk *walk, struct error *err)
{
    const char *builtin = text_after(resource, RESOURCE_BUILTIN);
    if (builtin)
        return walk_builtin(builtin, walk, err);
    struct tree_entry entry = {.path = resource, .name = ""};
    if (stat(resource, &entry.status) != 0)
        return error_errno(err, "cannot read '%s'", resource);
    if (S_ISDIR(entry.status.st_mode))
        return tree_walk(resource, visit_entry, walk, err);
    if (!S_ISREG(entry.status.st_mode))
        return error_set(err, STATUS_USAGE, "'%s' is neither an ordinary file nor a folder", resource);
    return visit_entry(&entry, walk, err);
}

static bool describe_member(const struct member *member, void *context, struct error *err)
{
    char hex[SHA256_HEX_SIZE] = "";
    auto_free char *link = NULL;
    if (member->embedded)
        sha256_bytes(member->embedded->data, member->embedded->size, hex);
    else if (S_ISLNK(member->entry->status.st_mode))
        link = tree_link_text(member->entry->path);
    else if (!sha256_file(member->entry->path, hex, err))
        return false;
    strlist_addf(context, "%zu %s %s%s", strlen(member->name), member->name,
                 link                 ? "link "
                 : member->executable ? "program "
                                      : "file ",
                 link ? link : hex);
    return true;
}

bool resource_hash(const char *resource, const struct strlist *ignored, char hex[SHA256_HEX_SIZE], struct error *err)
{
    auto_strlist struct strlist lines = {0};
    if (!walk_resource(resource, &(struct walk){describe_member, &lines, ignored}, err))
        return false;
    strlist_sort(&lines);
    struct sha256 hash = {0};
    for (size_t i = 0; i < lines.count; i++)
        sha256_add_field(&hash, lines.items[i]);
    sha256_finish(&hash, hex);
    return true;
}

static bool copy_member(const struct member *member, void *context, struct error *err)
{
    auto_free char *to = path_join(context, member->name);
    if (member->embedded)
        return fs_write(to, member->embedded->data, member->embedded->size, member->executable ? 0755 : 0644, err);
    return tree_copy_entry(member->entry, to, err);
}

bool resource_copy(const char *resource, const struct strlist *ignored, const char *to, struct error *err)
{
    return walk_resource(resource, &(struct walk){copy_member, (void *)to, ignored}, err);
}
