#include "archive/stamp.h"

#include "base/fs.h"
#include "base/text.h"
#include "base/tree.h"

static bool add_entry(struct tree_entry *entry, void *hash, struct error *err)
{
    (void)err;
    const struct stat *status = &entry->status;
    int64_t facts[] = {(int64_t)status->st_ino, status->st_mode, status->st_size, fs_mtime(status), fs_ctime(status)};
    sha256_add_field(hash, entry->name);
    sha256_add(hash, facts, sizeof facts);
    return true;
}

static bool digest_tree(const char *folder, char hex[SHA256_HEX_SIZE], struct error *err)
{
    auto_sha256 struct sha256 hash = {0};
    if (!tree_walk(folder, add_entry, &hash, err))
        return false;
    sha256_finish(&hash, hex);
    return true;
}

bool stamp_write(const char *path, const char *folder, const char *archive_sha256, struct error *err)
{
    char tree[SHA256_HEX_SIZE];
    if (!digest_tree(folder, tree, err))
        return false;
    auto_strbuf struct strbuf line = {0};
    strbuf_addf(&line, "%s %s\n", archive_sha256, tree);
    return fs_write(path, line.data, line.length, 0644, err);
}

bool stamp_read(const char *path, const char *folder, char archive_sha256[SHA256_HEX_SIZE])
{
    auto_error struct error ignored = {0};
    auto_free char *line = fs_read_line(path);
    auto_strlist struct strlist fields = {0};
    strlist_split(&fields, line ? line : "", " ");
    char tree[SHA256_HEX_SIZE];
    return fields.count == 2 && sha256_parse(fields.items[0], archive_sha256) && fs_is_folder(folder) &&
           digest_tree(folder, tree, &ignored) && text_equal(tree, fields.items[1]);
}
