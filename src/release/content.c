#include "release/content.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/units.h"
#include "github/asset.h"

#include <string.h>

static const uint64_t size_limit = 2 * GIB;
/* With both of our suffixes a name still fits in 255 characters. */
enum { LONGEST_NAME = 230 };

static bool check_name(const char *name, struct error *err)
{
    if (!text_only(name, TEXT_ALNUM "._+@-") || *name == '.' || text_ends(name, ".") || strstr(name, ".."))
        return error_set(err, STATUS_USAGE, "GitHub would change the name '%s'", name) ||
               error_hint(err, "rename the file: use letters, digits and '_+@-', with single dots between them");
    auto_free char *shorter = asset_final_name(name);
    if (strlen(name) > LONGEST_NAME || shorter)
        return error_set(err, STATUS_USAGE, "cannot use the name '%s'", name) ||
               error_hint(err, "rename the file: use %d characters at most, and do not end in '%s' or '%s'",
                          LONGEST_NAME, ASSET_SPARE_SUFFIX, ASSET_ASIDE_SUFFIX);
    return true;
}

bool content_check_file(const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        error_errno(err, "cannot read '%s'", path);
        if (strpbrk(path, "*?["))
            error_hint(err, "the pattern matches no file, so there is nothing to upload");
        return error_status(err, STATUS_USAGE);
    }
    if (!S_ISREG(status.st_mode))
        return error_set(err, STATUS_USAGE, "'%s' is not an ordinary file", path) ||
               error_hint(err, "name the files to upload; 'xlabuild pack' makes an archive of a folder");
    if (status.st_size == 0)
        return error_set(err, STATUS_USAGE, "'%s' is empty, and GitHub takes no empty asset", path);
    if ((uint64_t)status.st_size >= size_limit)
        return error_set(err, STATUS_USAGE, "'%s' is %s, and GitHub takes only files under 2 GiB", path,
                         format_size((uint64_t)status.st_size).text) ||
               error_hint(err, "build for fewer GPU architectures (--cuda-caps, --gfx), or host the file elsewhere "
                               "and point XLA_ARCHIVE_URL at it");
    return check_name(path_basename(path), err);
}

bool content_open_file(struct content *content, const char *path, struct error *err)
{
    content->name = path_basename(path);
    content->file.path = path;
    if (!fs_open(path, &content->file.fd, err))
        return false;
    if (fstat(content->file.fd, &content->opened) != 0)
        return error_errno(err, "cannot read '%s'", path);
    content->file.size = (uint64_t)content->opened.st_size;
    file_hasher_start(&content->hasher, content->file.fd, content->file.size);
    return true;
}

void content_set_text(struct content *content, const char *name, const char *text)
{
    content->name = name;
    content->text = text;
    content->file.size = strlen(text);
    sha256_bytes(text, strlen(text), content->sha256);
}

bool content_hash(struct content *content, struct error *err)
{
    if (content->text)
        return true;
    if (content->hasher.running && !file_hasher_finish(&content->hasher, content->file.path, content->sha256, err))
        return false;
    struct stat now;
    if (fstat(content->file.fd, &now) == 0 && now.st_size == content->opened.st_size &&
        fs_mtime(&now) == fs_mtime(&content->opened))
        return true;
    error_set(err, STATUS_FAILURE, "'%s' changed while it was being uploaded", content->file.path);
    return error_hint(err, "wait until it is written, then run the same command again");
}

void content_close(struct content *content)
{
    file_hasher_cancel(&content->hasher);
    fs_close(&content->file.fd);
}
