#include "audit/origin.h"

#include "archive/reader.h"
#include "audit/contents.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

bool origin_read(const char *path, json_t **info, struct error *err)
{
    if (fs_is_folder(path)) {
        auto_free char *file = path_join(path, CONTENTS_BUILD_INFO);
        *info = json_read_state(file);
        return true;
    }
    auto_archive_reader struct archive_reader *reader = NULL;
    if (!archive_reader_open(&reader, path, "reading", err))
        return false;
    for (struct reader_entry entry = {ENTRY_FILE}; entry.kind != ENTRY_END;) {
        if (!archive_reader_next(reader, &entry, err))
            return false;
        if (contents_is_build_info(&entry))
            return contents_read_json(reader, info, err);
    }
    return true;
}

char *origin_archive_name(const json_t *info)
{
    auto_strlist struct strlist parts = {0};
    for (const char *const *key = WORDS("archive", "version", "platform", "target"); *key; key++) {
        /* The name is used for a file, and the archive may be anybody's. */
        if (!text_only(json_text_or(info, *key, ""), TEXT_ALNUM "._+-"))
            return NULL;
        strlist_add(&parts, json_text(info, *key));
    }
    auto_free char *stem = strlist_join(&parts, "-");
    return xformat("%s.tar.gz", stem);
}

bool origin_read_gfx(const char *path, struct strlist *gfx, struct error *err)
{
    struct audit_policy anything = {0};
    CLEANUP(contents_clear) struct contents contents = {0};
    if (!contents_read(path, &anything, &contents, err))
        return false;
    for (size_t i = 0; i < contents.library_count; i++)
        for_each (target, contents.libraries[i].facts.gfx)
            strlist_add_once(gfx, *target);
    return true;
}
