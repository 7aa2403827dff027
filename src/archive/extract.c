#include "archive/extract.h"

#include "archive/earlier_tree.h"
#include "archive/tree_writer.h"
#include "base/fs.h"
#include "base/keep.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/tree.h"

#include <string.h>

struct extraction {
    const char *archive;
    const char *expected;
    struct archive_reader *reader;
    struct reader_entry entry;
    char *top;
    char *folder;
    char *staging;
    char *aside; /* holds the earlier folder, where two cannot be swapped in one step */
    char *stamp;
    char *new_stamp; /* takes the stamp's place once the folder has been replaced */
    struct lock lock;
};

static void extraction_clear(struct extraction *job)
{
    auto_error struct error ignored = {0};
    archive_reader_free(&job->reader);
    if (job->lock.fd >= 0 && !(tree_remove(job->new_stamp, &ignored) && tree_remove(job->staging, &ignored)))
        log_warn("%s", ignored.message);
    lock_remove(&job->lock);
    free(job->top);
    free(job->folder);
    free(job->staging);
    free(job->aside);
    free(job->stamp);
    free(job->new_stamp);
}

static bool check_sum(const struct extraction *job, const char *actual, struct error *err)
{
    if (!job->expected || text_equal(actual, job->expected))
        return true;
    error_set(err, STATUS_CHECK, "'%s' has the checksum %s, not %s", job->archive, actual, job->expected);
    return error_hint(err, "download it again, and check that the checksum is for this file");
}

static bool next_entry(struct extraction *job, struct error *err)
{
    /* tar on a Mac keeps the top folder's extended attributes beside it, in "._TOP". */
    do {
        if (!archive_reader_next(job->reader, &job->entry, err))
            return false;
    } while (job->entry.kind == ENTRY_FILE && text_starts(job->entry.name, "._") && !strchr(job->entry.name, '/'));
    return true;
}

static bool check_in_top(const struct extraction *job, struct error *err)
{
    const char *name = job->entry.name;
    if (path_is_under(name, job->top) && (job->entry.kind == ENTRY_FOLDER || strchr(name, '/')))
        return true;
    if (text_equal(name, job->top))
        error_set(err, STATUS_CHECK, "'%s' holds '%s' outside any folder", job->archive, name);
    else
        error_set(err, STATUS_CHECK, "'%s' holds '%s' beside its top folder '%s'", job->archive, name, job->top);
    return error_hint(err, "xlabuild unpacks archives that have everything in one folder; use tar for others");
}

static bool find_top(struct extraction *job, const char *destination, struct error *err)
{
    if (!archive_reader_open(&job->reader, job->archive, "extracting", err) || !next_entry(job, err))
        return false;
    if (job->entry.kind == ENTRY_END)
        return error_set(err, STATUS_CHECK, "'%s' holds nothing", job->archive) ||
               error_hint(err, "download or build it again");
    job->top = xstrndup(job->entry.name, strcspn(job->entry.name, "/"));
    job->folder = path_join(destination, job->top);
    job->staging = path_sibling(job->folder, ".tmp");
    job->aside = path_sibling(job->folder, ".replaced");
    job->stamp = path_sibling(job->folder, ".extracted");
    job->new_stamp = path_sibling(job->folder, ".extracted.tmp");
    return check_in_top(job, err);
}

static bool check_replaceable(const struct extraction *job, struct error *err)
{
    struct stat status;
    if (lstat(job->folder, &status) == 0 && !S_ISDIR(status.st_mode))
        return error_set(err, STATUS_USAGE, "cannot replace '%s': it is %s, not a folder", job->folder,
                         S_ISLNK(status.st_mode) ? "a link" : "a file") ||
               error_hint(err, "move it away, or choose another folder with -C");
    auto_free char *folder = realpath(job->folder, NULL);
    auto_free char *archive = realpath(job->archive, NULL);
    if (folder && archive && path_is_under(archive, folder))
        return error_set(err, STATUS_USAGE, "cannot replace '%s': the archive itself is in it", job->folder) ||
               error_hint(err, "move the archive out, or choose another folder with -C");
    return true;
}

/* Waits for its turn, and undoes what a killed run left. */
static bool take_over(struct extraction *job, struct error *err)
{
    auto_free char *lock = path_sibling(job->folder, ".lock");
    auto_free char *doing = xformat("extracting '%s'", job->folder);
    if (!lock_acquire(&job->lock, lock, LOCK_EXCLUSIVE, doing, err))
        return error_hint(err, "choose a writable folder with -C");
    if (fs_exists(job->aside) && !fs_exists(job->folder) && !fs_rename(job->aside, job->folder, err))
        return false;
    return tree_remove(job->aside, err) && tree_remove(job->staging, err);
}

/* A pipe can be read only once, so it is always unpacked. */
static bool is_unchanged(const struct extraction *job, char sha256[SHA256_HEX_SIZE])
{
    auto_error struct error ignored = {0};
    auto_stamp struct stamp stamp = {0};
    if (fs_is_file(job->archive))
        stamp_read(job->stamp, job->folder, &stamp);
    return stamp.intact && sha256_file(job->archive, sha256, &ignored) && text_equal(sha256, stamp.archive_sha256);
}

static bool stage(struct extraction *job, char sha256[SHA256_HEX_SIZE], struct error *err)
{
    auto_tree_writer struct tree_writer writer = {0};
    if (!tree_writer_open(&writer, job->staging, job->folder, err))
        return false;
    while (job->entry.kind != ENTRY_END)
        if (!check_in_top(job, err) || !tree_writer_add(&writer, job->reader, &job->entry, err) ||
            !next_entry(job, err))
            return false;
    memcpy(sha256, archive_reader_summary(job->reader).sha256, SHA256_HEX_SIZE);
    return check_sum(job, sha256, err);
}

/* Leaves the earlier folder, if any, under the staging name. */
static bool swap_in(const struct extraction *job, struct error *err)
{
    if (!fs_exists(job->folder))
        return fs_rename(job->staging, job->folder, err);
    if (fs_exchange(job->staging, job->folder))
        return true;
    if (!fs_rename(job->folder, job->aside, err))
        return false;
    if (fs_rename(job->staging, job->folder, err))
        return fs_rename(job->aside, job->staging, err);
    auto_error struct error ignored = {0};
    fs_rename(job->aside, job->folder, &ignored);
    return false;
}

static bool replace_folder(const struct extraction *job, char **kept, struct error *err)
{
    auto_stamp struct stamp stamp = {0};
    auto_earlier_tree struct earlier_tree earlier = {0};
    stamp_read(job->stamp, job->folder, &stamp);
    if (!stamp.intact && !earlier_tree_survey(job->folder, &stamp, job->staging, &earlier, err))
        return false;
    if (!earlier.has_users_data)
        return signals_check(err) && swap_in(job, err);

    const char *why = stamp.entries ? "has files that were added or changed after xlabuild unpacked it"
                                    : "was not unpacked by xlabuild";
    if (!keep_aside(job->folder, why, kept, err) || !fs_rename(job->staging, job->folder, err))
        return false;
    earlier_tree_thin(&earlier, *kept);
    return true;
}

bool archive_extract(const char *archive, const char *sha256, const char *destination, struct extract_result *result,
                     struct error *err)
{
    CLEANUP(extraction_clear) struct extraction job = {.archive = archive, .expected = sha256, .lock = LOCK_INIT};
    if (!find_top(&job, destination, err) || !check_replaceable(&job, err) || !take_over(&job, err))
        return false;
    result->folder = xstrdup(job.folder);
    result->unchanged = is_unchanged(&job, result->sha256);
    if (result->unchanged)
        return check_sum(&job, result->sha256, err);
    return stage(&job, result->sha256, err) && stamp_write(job.new_stamp, job.staging, result->sha256, err) &&
           replace_folder(&job, &result->kept, err) && fs_rename(job.new_stamp, job.stamp, err);
}

void extract_result_clear(struct extract_result *result)
{
    free(result->folder);
    free(result->kept);
    *result = (struct extract_result){0};
}
