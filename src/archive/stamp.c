#include "archive/stamp.h"

#include "base/fs.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum { STAMP_LIMIT = 64 << 20, KEY_LENGTH = 32 };

/* A digest of what a copy keeps. A folder's size and time follow from its contents, so they are left out. */
static void entry_key(const struct tree_entry *entry, char key[SHA256_HEX_SIZE])
{
    const struct stat *status = &entry->status;
    int64_t facts[] = {status->st_mode & S_IFMT, status->st_size, fs_mtime(status)};
    struct sha256 hash = {0};
    sha256_add_field(&hash, entry->name);
    sha256_add(&hash, facts, S_ISDIR(status->st_mode) ? sizeof facts[0] : sizeof facts);
    sha256_finish(&hash, key);
    key[KEY_LENGTH] = '\0';
}

struct survey {
    struct sha256 hash;
    struct strbuf *lines; /* or NULL */
};

static bool add_entry(struct tree_entry *entry, void *context, struct error *err)
{
    (void)err;
    struct survey *survey = context;
    const struct stat *status = &entry->status;
    int64_t facts[] = {(int64_t)status->st_ino, status->st_mode, status->st_size, fs_mtime(status), fs_ctime(status)};
    sha256_add_field(&survey->hash, entry->name);
    sha256_add(&survey->hash, facts, sizeof facts);
    if (survey->lines) {
        char key[SHA256_HEX_SIZE];
        entry_key(entry, key);
        strbuf_addf(survey->lines, "%s %" PRIu64 " %" PRId64 "\n", key, (uint64_t)status->st_ino, fs_ctime(status));
    }
    return true;
}

static bool digest_tree(const char *folder, char hex[SHA256_HEX_SIZE], struct strbuf *lines, struct error *err)
{
    struct survey survey = {.lines = lines};
    bool walked = tree_walk(folder, add_entry, &survey, err);
    sha256_finish(&survey.hash, hex);
    return walked;
}

bool stamp_write(const char *path, const char *folder, const char *archive_sha256, struct error *err)
{
    char tree[SHA256_HEX_SIZE];
    auto_strbuf struct strbuf lines = {0};
    if (!digest_tree(folder, tree, &lines, err))
        return false;
    auto_free char *text = xformat("%s %s\n%s", archive_sha256, tree, strbuf_text(&lines));
    return fs_write(path, text, strlen(text), 0644, err);
}

void stamp_read(const char *path, const char *folder, struct stamp *stamp)
{
    auto_error struct error ignored = {0};
    auto_strbuf struct strbuf text = {0};
    if (!fs_is_folder(folder) || !fs_read(path, STAMP_LIMIT, &text, &ignored) || !text.length)
        return;
    char *rest = text.data;
    char *recorded = strsep(&rest, "\n");
    char tree[SHA256_HEX_SIZE];
    if (!sha256_parse(strsep(&recorded, " "), stamp->archive_sha256))
        return;
    stamp->intact = digest_tree(folder, tree, NULL, &ignored) && text_equal(tree, recorded);
    stamp->entries = json_object();
    for (char *line = NULL; !stamp->intact && (line = strsep(&rest, "\n"));) {
        const char *key = strsep(&line, " ");
        if (line)
            json_object_set_new_nocheck(stamp->entries, key, json_string_nocheck(line));
    }
}

bool stamp_has(const struct stamp *stamp, const struct tree_entry *entry)
{
    char key[SHA256_HEX_SIZE];
    entry_key(entry, key);
    const char *state = json_string_value(json_object_get(stamp->entries, key));
    if (!state || S_ISDIR(entry->status.st_mode))
        return state || stamp->intact;
    /* The same inode, changed later under the same size and time: it may have been edited, and its time set back. */
    char *change_time = NULL;
    return strtoull(state, &change_time, 10) != entry->status.st_ino ||
           strtoll(change_time, NULL, 10) == fs_ctime(&entry->status);
}

void stamp_clear(struct stamp *stamp)
{
    json_decref(stamp->entries);
    *stamp = (struct stamp){0};
}
