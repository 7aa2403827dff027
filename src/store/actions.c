#include "store/actions.h"

#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/units.h"
#include "store/places.h"

#include <string.h>

#define HEX TEXT_DIGITS "abcdef"
#define STARTED "started"
#define DESCRIPTION "toolchain.txt"

enum { MOST_DIFFERENCES = 6 };

char *actions_folder(const char *cache, const char *toolchain)
{
    return cache_path(cache, CACHE_TOOLCHAINS, "%s/" TOOLCHAIN_ACTIONS, toolchain);
}

bool actions_is_toolchain(const char *name)
{
    return name && strlen(name) == TOOLCHAIN_KEY_SIZE - 1 && text_only(name, HEX);
}

bool actions_is_entry(const char *name)
{
    const char *rest = text_after(name, "ac/") ?: text_after(name, "cas/");
    return rest && strlen(rest) == strlen("xx/") + SHA256_HEX_SIZE - 1 && rest[2] == '/' && text_only(rest + 3, HEX) &&
           strncmp(rest, rest + 3, 2) == 0;
}

void actions_toolchains(const char *cache, struct strlist *keys)
{
    auto_free char *part = path_join(cache, cache_part_names[CACHE_TOOLCHAINS]);
    auto_strlist struct strlist folders = {0};
    fs_glob(part, "*", &folders);
    for_each (folder, folders)
        if (actions_is_toolchain(path_basename(*folder)))
            strlist_add(keys, path_basename(*folder));
}

size_t actions_count(const char *folder)
{
    auto_strlist struct strlist entries = {0};
    fs_glob(folder, "ac/*/*", &entries);
    return entries.count;
}

/* These two lie beside the folder, where a build cannot write. */
bool actions_mark_start(const char *folder, struct error *err)
{
    auto_free char *path = path_sibling(folder, "." STARTED);
    return fs_write(path, "\n", 1, 0644, err);
}

int64_t actions_last_start(const char *folder)
{
    auto_free char *path = path_sibling(folder, "." STARTED);
    struct stat status;
    return stat(path, &status) == 0 ? fs_mtime(&status) : -1;
}

void actions_read_description(const char *folder, struct strlist *lines)
{
    auto_free char *path = path_sibling(folder, "." DESCRIPTION);
    auto_error struct error missing = {0};
    auto_strbuf struct strbuf text = {0};
    if (fs_read(path, MIB, &text, &missing))
        strlist_split(lines, strbuf_text(&text), "\n");
}

bool actions_write_description(const char *folder, const struct strlist *lines, struct error *err)
{
    auto_free char *path = path_sibling(folder, "." DESCRIPTION);
    auto_strlist struct strlist before = {0};
    actions_read_description(folder, &before);
    auto_free char *text = strlist_join(lines, "\n");
    auto_free char *text_before = strlist_join(&before, "\n");
    return text_equal(text, text_before) || atomic_file_write(path, text, strlen(text), 0644, err);
}

static void add_lacking(struct strbuf *out, const char *whose, const struct strlist *lines,
                        const struct strlist *others)
{
    size_t count = 0;
    for_each (line, *lines)
        if (!strlist_has(others, *line) && ++count <= MOST_DIFFERENCES)
            strbuf_addf(out, "\n  %s %.150s", whose, *line);
    if (count > MOST_DIFFERENCES)
        strbuf_addf(out, "\n  %s %zu more", whose, count - MOST_DIFFERENCES);
}

void actions_warn_of_other(const char *what, const struct strlist *theirs, const char *folder)
{
    auto_strlist struct strlist ours = {0};
    auto_strbuf struct strbuf text = {0};
    actions_read_description(folder, &ours);
    add_lacking(&text, "there:", theirs, &ours);
    add_lacking(&text, "here: ", &ours, theirs);
    log_warn("%s: made with another toolchain, so this one gains nothing%s", what, strbuf_text(&text));
}

void actions_warn_of_imports(const char *cache, const char *toolchain)
{
    auto_free char *ours = actions_folder(cache, toolchain);
    auto_strlist struct strlist keys = {0};
    actions_toolchains(cache, &keys);
    for_each (key, keys) {
        auto_free char *folder = actions_folder(cache, *key);
        auto_free char *imports = path_join(folder, ACTIONS_IMPORTS);
        auto_strlist struct strlist theirs = {0};
        /* Those that a build here has started with are of use to that one. */
        if (text_equal(*key, toolchain) || !fs_exists(imports) || actions_last_start(folder) >= 0)
            continue;
        actions_read_description(folder, &theirs);
        actions_warn_of_other("the imported packs", &theirs, ours);
    }
}
