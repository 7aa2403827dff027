#include "archive/tree_writer.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC, FOLDER_MODE = 0755 };

bool tree_writer_open(struct tree_writer *writer, const char *folder, const char *shown, struct error *err)
{
    writer->shown = shown;
    if (mkdir(folder, FOLDER_MODE) != 0 || (writer->folders[0] = open(folder, FOLDER_FLAGS)) < 0)
        return error_errno(err, "cannot make the folder '%s'", folder);
    writer->folder_count = 1;
    return true;
}

static void leave_folder(struct tree_writer *writer)
{
    close(writer->folders[--writer->folder_count]);
    replace_text(&writer->open.items[--writer->open.count], NULL);
}

void tree_writer_close(struct tree_writer *writer)
{
    while (writer->folder_count > 0)
        close(writer->folders[--writer->folder_count]);
    strlist_clear(&writer->open);
}

static int current_folder(const struct tree_writer *writer)
{
    return writer->folders[writer->folder_count - 1];
}

/* Whether the archive is at fault, rather than the disk. */
static bool is_clash(int cause)
{
    return cause == ENOTDIR || cause == ELOOP || cause == EEXIST;
}

static bool cannot_write(const struct tree_writer *writer, const char *name, struct error *err)
{
    if (!is_clash(errno))
        return error_errno(err, "cannot write '%s%s'", writer->shown, name + strcspn(name, "/"));
    error_set(err, STATUS_CHECK, "'%s' clashes with an earlier entry, or lies behind a link", name);
    return error_hint(err, "check where the archive came from; 'tar tvf' lists it without unpacking");
}

/* Opens the folder that the first `depth` of `parts` name, after the top one. Entries come in order, so most is open.
 */
static bool enter(struct tree_writer *writer, const struct strlist *parts, size_t depth)
{
    size_t shared = 0;
    while (shared < writer->open.count && shared + 1 < depth &&
           text_equal(writer->open.items[shared], parts->items[shared + 1]))
        shared++;
    while (writer->open.count > shared)
        leave_folder(writer);

    for (size_t i = shared + 1; i < depth; i++) {
        if (mkdirat(current_folder(writer), parts->items[i], FOLDER_MODE) != 0 && errno != EEXIST)
            return false;
        int folder = openat(current_folder(writer), parts->items[i], FOLDER_FLAGS);
        if (folder < 0)
            return false;
        writer->folders[writer->folder_count++] = folder;
        strlist_add(&writer->open, parts->items[i]);
    }
    return true;
}

/* After an attempt to make `base` has failed: removes an earlier file or link of that name. */
static bool made_room(int folder, const char *base)
{
    if (errno != EEXIST)
        return false;
    bool removed = unlinkat(folder, base, 0) == 0;
    errno = EEXIST;
    return removed;
}

static bool write_file(const struct tree_writer *writer, struct archive_reader *reader,
                       const struct reader_entry *entry, struct error *err)
{
    const char *base = path_basename(entry->name);
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    mode_t mode = (entry->mode & ~(unsigned)S_IWOTH) | S_IRUSR;
    int fd = openat(current_folder(writer), base, flags, mode);
    if (fd < 0 && made_room(current_folder(writer), base))
        fd = openat(current_folder(writer), base, flags, mode);
    if (fd < 0)
        return cannot_write(writer, entry->name, err);

    auto_free char *shown = path_join(writer->shown, strchr(entry->name, '/') + 1);
    bool copied = archive_reader_copy(reader, fd, shown, err);
    /* A network filesystem may report a full disk only now. */
    bool closed = close(fd) == 0 || errno == EINTR;
    return copied && (closed || cannot_write(writer, entry->name, err));
}

static bool write_symlink(const struct tree_writer *writer, const struct reader_entry *entry, struct error *err)
{
    const char *base = path_basename(entry->name);
    int folder = current_folder(writer);
    return symlinkat(entry->target, folder, base) == 0 ||
           (made_room(folder, base) && symlinkat(entry->target, folder, base) == 0) ||
           cannot_write(writer, entry->name, err);
}

/* A hard link to a symlink is that symlink in a new place, from where it may point elsewhere. */
static bool is_safe_to_share(int folder, const struct reader_entry *entry)
{
    const char *base = path_basename(entry->target);
    struct stat status;
    if (!strchr(entry->target, '/') || fstatat(folder, base, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    char text[ARCHIVE_MAX_NAME + 1] = {0};
    return S_ISREG(status.st_mode) ||
           (readlinkat(folder, base, text, ARCHIVE_MAX_NAME) > 0 && archive_link_stays_inside(entry->name, text));
}

static bool write_hardlink(struct tree_writer *writer, const struct reader_entry *entry, struct error *err)
{
    auto_close int folder = fcntl(current_folder(writer), F_DUPFD_CLOEXEC, 0);
    auto_strlist struct strlist parts = strlist_pieces(entry->target, "/");
    if (folder < 0)
        return cannot_write(writer, entry->name, err);
    if (parts.count > ARCHIVE_MAX_DEPTH || !enter(writer, &parts, parts.count - 1) ||
        !is_safe_to_share(current_folder(writer), entry))
        return error_set(err, STATUS_CHECK, "the hard link '%s' is to '%s', which is no earlier file", entry->name,
                         entry->target);
    /* GNU tar stores a file that it was given twice as a link to itself. */
    if (text_equal(entry->name, entry->target))
        return true;

    const char *base = path_basename(entry->name);
    const char *shared = path_basename(entry->target);
    return linkat(current_folder(writer), shared, folder, base, 0) == 0 ||
           (made_room(folder, base) && linkat(current_folder(writer), shared, folder, base, 0) == 0) ||
           cannot_write(writer, entry->name, err);
}

bool tree_writer_add(struct tree_writer *writer, struct archive_reader *reader, const struct reader_entry *entry,
                     struct error *err)
{
    auto_strlist struct strlist parts = strlist_pieces(entry->name, "/");
    if (!enter(writer, &parts, entry->kind == ENTRY_FOLDER ? parts.count : parts.count - 1))
        return cannot_write(writer, entry->name, err);
    switch (entry->kind) {
    case ENTRY_FILE:
        return write_file(writer, reader, entry, err);
    case ENTRY_SYMLINK:
        return write_symlink(writer, entry, err);
    case ENTRY_HARDLINK:
        return write_hardlink(writer, entry, err);
    default:
        return true;
    }
}
