#include "archive/pack.h"

#include "archive/capacity.h"
#include "archive/gzip_writer.h"
#include "archive/tar_header.h"
#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/units.h"
#include "host/machine.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    START_OF_2000 = 946684800,
    MOST_JOBS = 32, /* past this, the one thread that reads and hashes sets the pace */
    READ_SIZE = 256 * 1024,
};

void pack_list_add(struct pack_list *list, const struct pack_entry *entry)
{
    list->entries = xgrow(list->entries, &list->capacity, list->count + 1, sizeof *entry);
    struct pack_entry *copy = &list->entries[list->count++];
    *copy = *entry;
    copy->name = xstrdup(entry->name);
    copy->source = entry->source ? xstrdup(entry->source) : NULL;
}

bool pack_list_add_file(struct pack_list *list, const char *name, const char *source, bool executable,
                        struct error *err)
{
    struct stat status;
    if (stat(source, &status) != 0)
        return error_errno(err, "cannot read '%s'", source);
    if (!S_ISREG(status.st_mode))
        return error_set(err, STATUS_FAILURE, "'%s' is not an ordinary file", source);
    pack_list_add(list, &(struct pack_entry){name, source, 0, (uint64_t)status.st_size, executable, .whole = true});
    return true;
}

void pack_list_clear(struct pack_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free((char *)list->entries[i].name);
        free((char *)list->entries[i].source);
    }
    free(list->entries);
    *list = (struct pack_list){0};
}

bool pack_time(const char *text, uint64_t *seconds, struct error *err)
{

    *seconds = START_OF_2000;
    if (!text || (parse_count(text, seconds) && *seconds <= TAR_NUMBER_MAX))
        return true;
    error_set(err, STATUS_USAGE, "SOURCE_DATE_EPOCH: '%s' is not a number of seconds from 0 to %llu", text,
              TAR_NUMBER_MAX);
    return error_hint(err, "give the output of 'git log -1 --format=%%ct', or unset it");
}

/* By bytes, one component at a time, so that a folder's contents follow it directly. */
static int compare_entries(const void *left_entry, const void *right_entry)
{
    const unsigned char *left = (const unsigned char *)((const struct pack_entry *)left_entry)->name;
    const unsigned char *right = (const unsigned char *)((const struct pack_entry *)right_entry)->name;
    for (; *left && *left == *right; left++)
        right++;
    if (!*left || !*right)
        return *left - *right;
    return (*left == '/' ? 0 : *left) - (*right == '/' ? 0 : *right);
}

typedef bool entry_visitor(const struct pack_entry *entry, void *context, struct error *err);

/* Visits a sorted list, and each implied folder before its first entry. */
static bool walk_entries(const struct pack_list *list, entry_visitor *visit, void *context, struct error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *name = list->entries[i].name;
        for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
            auto_free char *folder = xstrndup(name, (size_t)(slash - name));
            bool seen = i > 0 && path_is_under(list->entries[i - 1].name, folder);
            if (!seen && !visit(&(struct pack_entry){.name = folder}, context, err))
                return false;
        }
        if (!visit(&list->entries[i], context, err))
            return false;
    }
    return true;
}

static bool check_names(const struct pack_list *list, struct error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct pack_entry *entry = &list->entries[i];
        const char *next = i + 1 < list->count ? entry[1].name : "";
        if (!path_stays_inside(entry->name))
            return error_set(err, STATUS_CHECK, "'%s' is not a plain relative path", entry->name);
        if (text_equal(entry->name, next))
            return error_set(err, STATUS_CHECK, "two entries are named '%s'", next);
        if (entry->source && path_is_under(next, entry->name))
            return error_set(err, STATUS_CHECK, "'%s' is both a file and a folder", entry->name);
    }
    return true;
}

static bool count_entry(const struct pack_entry *entry, void *tally, struct error *err)
{
    return archive_tally_add(tally, entry->name, entry->size, err) ||
           error_hint(err, "leave something out, or use shorter paths");
}

struct packer {
    struct gzip_writer *gzip;
    struct progress *progress;
    unsigned char *buffer;
    uint64_t mtime;
    uint64_t files;
    uint64_t done;
};

static bool source_changed(const struct pack_entry *entry, struct error *err)
{
    error_set(err, STATUS_FAILURE, "'%s' changed size while it was being packed", entry->source);
    return error_hint(err, "pack it again once nothing is writing to it");
}

static bool copy_content(struct packer *packer, const struct pack_entry *entry, struct error *err)
{
    auto_close int fd = -1;
    if (!fs_open(entry->source, &fd, err))
        return false;
    if (entry->offset && lseek(fd, (off_t)entry->offset, SEEK_SET) < 0)
        return error_errno(err, "cannot read '%s'", entry->source);
    for (uint64_t left = entry->size; left > 0;) {
        size_t wanted = left < READ_SIZE ? (size_t)left : READ_SIZE;
        size_t got = 0;
        if (!fs_read_some(fd, packer->buffer, wanted, &got, entry->source, err))
            return false;
        if (got < wanted)
            return source_changed(entry, err);
        if (!gzip_writer_add(packer->gzip, packer->buffer, got, err))
            return false;
        left -= got;
        packer->done += got;
        progress_update(packer->progress, packer->done);
    }
    size_t extra = 0;
    if (entry->whole && !fs_read_some(fd, packer->buffer, 1, &extra, entry->source, err))
        return false;
    return extra == 0 || source_changed(entry, err);
}

static const unsigned char zeros[2 * TAR_BLOCK];

static bool write_entry(const struct pack_entry *entry, void *context, struct error *err)
{
    struct packer *packer = context;
    auto_free char *name = xformat("%s%s", entry->name, entry->source ? "" : "/");
    unsigned char header[TAR_HEADER_MAX];
    size_t length = tar_header_format(
        &(struct tar_header){name, entry->executable, entry->source ? entry->size : 0, packer->mtime}, header);
    if (!gzip_writer_add(packer->gzip, header, length, err))
        return false;
    if (!entry->source)
        return true;
    packer->files++;
    return copy_content(packer, entry, err) && gzip_writer_add(packer->gzip, zeros, tar_padding(entry->size), err);
}

static bool fill(struct atomic_file *file, struct pack_list *list, const char *path, int jobs,
                 struct pack_result *result, struct error *err)
{
    struct packer packer = {.mtime = list->mtime};
    struct archive_tally tally = {0};

    if (list->count)
        qsort(list->entries, list->count, sizeof *list->entries, compare_entries);
    if (!check_names(list, err) || !walk_entries(list, count_entry, &tally, err))
        return error_context(err, "cannot pack '%s'", path);

    auto_gzip_writer struct gzip_writer *gzip = NULL;
    jobs = jobs > 0 ? jobs : machine_cpus();
    if (!atomic_file_open(file, path, 0644, err) ||
        !gzip_writer_open(&gzip, file->fd, path, jobs < MOST_JOBS ? jobs : MOST_JOBS,
                          tally.bytes + tally.entries * TAR_BLOCK, err))
        return false;

    auto_progress struct progress progress = {0};
    auto_free unsigned char *buffer = xmalloc(READ_SIZE);
    progress_start(&progress, "packing", tally.bytes, PROGRESS_BYTES);
    packer.gzip = gzip;
    packer.progress = &progress;
    packer.buffer = buffer;
    if (!walk_entries(list, write_entry, &packer, err) || !gzip_writer_add(gzip, zeros, sizeof zeros, err) ||
        !gzip_writer_finish(gzip, result->sha256, &result->size, err))
        return false;
    result->files = packer.files;
    result->unpacked_size = tally.bytes;
    return true;
}

bool pack_write(struct pack_list *list, const char *path, int jobs, struct pack_result *result, struct error *err)
{
    auto_atomic_file struct atomic_file file = ATOMIC_FILE_INIT;
    return fill(&file, list, path, jobs, result, err) && atomic_file_commit(&file, err);
}

static bool was_packed_here(const char *path)
{
    unsigned char block[TAR_BLOCK];
    gzFile file = gzopen(path, "rb");
    if (!file)
        return false;
    bool ours = gzread(file, block, sizeof block) == sizeof block && !gzdirect(file) && tar_header_is_ours(block);
    gzclose(file);
    return ours;
}

bool pack_write_sparing(struct pack_list *list, const char *path, int jobs, struct pack_result *result,
                        struct error *err)
{
    auto_atomic_file struct atomic_file file = ATOMIC_FILE_INIT;
    return fill(&file, list, path, jobs, result, err) &&
           atomic_file_commit_sparing(&file, was_packed_here, "is not an archive that xlabuild packed", err);
}
