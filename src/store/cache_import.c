#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"
#include "host/machine.h"
#include "store/actions.h"
#include "store/cache_pack.h"
#include "store/migrate.h"
#include "store/staging.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_TEXT (4 * MIB)

struct reading {
    struct archive *tar;
    struct archive_entry *entry;
    struct sha256 seal;
    bool sealing; /* the contents of the entry at hand */
    struct staging staging;
    json_t *names; /* of each toolchain's entries */
    struct cache_tally added;
};

static struct reading reading_new(void)
{
    struct reading self = {archive_read_new(), .staging = STAGING_INIT, .names = json_object()};
    archive_read_support_filter_zstd(self.tar);
    archive_read_support_format_tar(self.tar);
    return self;
}

static void reading_clear(struct reading *self)
{
    archive_read_free(self->tar);
    sha256_clear(&self->seal);
    staging_close(&self->staging);
    json_decref(self->names);
}

static bool damaged(const struct reading *self, struct error *err)
{
    return signals_check(err) && error_set(err, STATUS_CHECK, "it is cut off or damaged: %s",
                                           archive_error_string(self->tar) ?: "it ends before its seal");
}

static bool read_bytes(void *context, void *buffer, size_t size, struct error *err)
{
    struct reading *self = context;
    if (size && archive_read_data(self->tar, buffer, size) != (ssize_t)size)
        return damaged(self, err);
    if (self->sealing)
        sha256_add(&self->seal, buffer, size);
    return true;
}

static bool next_entry(struct reading *self, const char **name, struct error *err)
{
    if (archive_read_next_header(self->tar, &self->entry) != ARCHIVE_OK)
        return damaged(self, err);
    self->sealing = false;
    *name = archive_entry_pathname(self->entry) ?: "";
    return signals_check(err);
}

static char *read_text(struct reading *self)
{
    uint64_t size = (uint64_t)archive_entry_size(self->entry);
    auto_error struct error cut = {0};
    auto_free char *text = size <= LARGEST_TEXT ? xcalloc(size + 1, 1) : NULL;
    return text && read_bytes(self, text, size, &cut) ? steal(text) : NULL;
}

static json_t *read_head(struct reading *self)
{
    const char *name = NULL;
    auto_error struct error none = {0};
    auto_free char *text = next_entry(self, &name, &none) && text_equal(name, PACK_HEAD) ? read_text(self) : NULL;
    sha256_add_field(&self->seal, text ?: "");
    return text ? json_loads(text, 0, NULL) : NULL;
}

json_t *cache_pack_head(const void *start, size_t size)
{
    CLEANUP(reading_clear) struct reading self = reading_new();
    return archive_read_open_memory(self.tar, start, size) == ARCHIVE_OK ? read_head(&self) : NULL;
}

json_t *cache_pack_head_of(const char *path)
{
    CLEANUP(reading_clear) struct reading self = reading_new();
    return fs_is_file(path) && archive_read_open_filename(self.tar, path, 64 * KIB) == ARCHIVE_OK ? read_head(&self)
                                                                                                  : NULL;
}

bool cache_is_pack(const char *path)
{
    json_auto_t *head = cache_pack_head_of(path);
    return head != NULL;
}

static bool take_entry(struct reading *self, const char *whole, struct error *err)
{
    auto_free char *key = xstrndup(whole, strcspn(whole, "/"));
    const char *name = whole + strlen(key) + (whole[strlen(key)] == '/');
    json_t *names = json_object_get(self->names, key);
    uint64_t size = (uint64_t)archive_entry_size(self->entry);
    if (!names || !actions_is_entry(name) || archive_entry_filetype(self->entry) != AE_IFREG ||
        archive_entry_hardlink(self->entry))
        return error_set(err, STATUS_CHECK, "it holds '%.120s', which is no entry of a cache", whole);
    uint64_t room = 0;
    if (size > STAGING_BATCH_BYTES && machine_free_disk(self->staging.cache, &room) && size > room)
        return error_set(err, STATUS_HOST, "it holds a file of %s, and the cache's disk has %s free",
                         format_size(size).text, format_size(room).text);
    sha256_add_field(&self->seal, whole);
    self->sealing = text_starts(name, "ac/");
    json_array_append_new(names, json_string_nocheck(name));
    auto_free char *folder = actions_folder(self->staging.cache, key);
    auto_free char *path = path_join(folder, name);
    if (access(path, F_OK) != 0) {
        self->added.actions += self->sealing;
        self->added.entries++;
        self->added.bytes += size;
    }
    return staging_add(&self->staging, whole, size, read_bytes, self, err);
}

static bool read_entries(struct reading *self, uint64_t file_size, char hex[SHA256_HEX_SIZE], struct error *err)
{
    auto_progress struct progress progress = {0};
    progress_start(&progress, "importing", file_size, PROGRESS_BYTES);
    for (const char *name = NULL; next_entry(self, &name, err);) {
        progress_update(&progress, (uint64_t)archive_filter_bytes(self->tar, -1));
        if (!text_equal(name, PACK_SEAL)) {
            if (!take_entry(self, name, err))
                return false;
            continue;
        }
        auto_free char *stated = read_text(self);
        sha256_finish(&self->seal, hex);
        if (!stated || archive_read_next_header(self->tar, &self->entry) != ARCHIVE_EOF)
            return damaged(self, err);
        return staging_settle(&self->staging, err) &&
               (text_equal(stated, hex) ||
                error_set(err, STATUS_CHECK, "it was altered: its seal does not match its contents"));
    }
    return false;
}

/* Entries serve only under the key by which Bazel filed them. A folder that has none yet can take on another. */
static bool adopt_key(const char *cache, const char *key, const char *former, struct error *err)
{
    auto_free char *folder = actions_folder(cache, key);
    auto_free char *note = path_join(folder, ACTIONS_FORMER_KEY);
    auto_free char *ours = migrate_former_key(cache, key);
    if (text_equal(former ?: key, ours ?: key))
        return true;
    if (former && actions_is_toolchain(former) && !actions_count(folder))
        return atomic_file_write(note, former, strlen(former), 0644, err);
    log_warn("the pack or this cache was taken over from an older xlabuild, so the pack's actions will not be found; "
             "they would be in an empty cache");
    return true;
}

static bool commit(struct reading *self, const json_t *head, const char *id, struct error *err)
{
    json_each (key, names, self->names) {
        const json_t *toolchain = json_object_get(json_at(head, "toolchains"), key);
        auto_free char *folder = actions_folder(self->staging.cache, key);
        auto_free char *list_path = xformat("%s/%s/" ACTIONS_IMPORTS "/%s", self->staging.folder, key, id);
        auto_strbuf struct strbuf list = {0};
        for (size_t i = 0; i < json_array_size(names); i++)
            strbuf_addf(&list, "%s\n", json_string_value(json_array_get(names, i)));
        auto_strlist struct strlist description = json_texts(json_at(toolchain, "description"));
        if (!fs_write(list_path, strbuf_text(&list), list.length, 0644, err) ||
            !adopt_key(self->staging.cache, key, json_text(toolchain, "former_key"), err) ||
            (!fs_exists(folder) && !actions_write_description(folder, &description, err)) ||
            !staging_commit(&self->staging, key, err))
            return false;
    }
    return true;
}

bool cache_import(const char *cache, const char *path, const char *id, struct cache_tally *tally, struct error *err)
{
    auto_close int fd = -1;
    struct stat status;
    CLEANUP(reading_clear) struct reading self = reading_new();
    if (!fs_open(path, &fd, err) || fstat(fd, &status) != 0)
        return false;
    json_auto_t *head = archive_read_open_fd(self.tar, fd, 256 * KIB) == ARCHIVE_OK ? read_head(&self) : NULL;
    if (json_count(head, "format") > CACHE_PACK_FORMAT)
        return error_set(err, STATUS_CHECK, "a newer xlabuild made it") || error_hint(err, "install that one");
    if (json_count(head, "format") != CACHE_PACK_FORMAT)
        return error_set(err, STATUS_CHECK, "it is cut off, or is not what 'xlabuild cache export' writes");
    json_each (key, toolchain, json_at(head, "toolchains"))
        if (actions_is_toolchain(key))
            json_object_set_new(self.names, key, json_array());
    char seal[SHA256_HEX_SIZE];
    if (!staging_open(&self.staging, cache, err) || !read_entries(&self, (uint64_t)status.st_size, seal, err) ||
        !commit(&self, head, id ? id : seal, err))
        return false;
    tally->actions += self.added.actions;
    tally->entries += self.added.entries;
    tally->bytes += self.added.bytes;
    return true;
}

bool cache_has_imported(const char *cache, const char *toolchain, const char *id)
{
    auto_free char *folder = actions_folder(cache, toolchain);
    auto_free char *list = xformat("%s/" ACTIONS_IMPORTS "/%s", folder, id);
    return fs_exists(list);
}

bool cache_pack_serves(const json_t *head, const char *name, const char *cache, const char *toolchain)
{
    json_t *toolchains = json_at(head, "toolchains");
    if (!json_object_size(toolchains) || json_object_get(toolchains, toolchain))
        return true;
    auto_free char *folder = actions_folder(cache, toolchain);
    auto_free char *what = xformat("'%s'", name);
    auto_strlist struct strlist theirs =
        json_texts(json_at(json_object_iter_value(json_object_iter(toolchains)), "description"));
    actions_warn_of_other(what, &theirs, folder);
    return false;
}
