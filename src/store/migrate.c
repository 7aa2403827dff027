#include "store/migrate.h"

#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "store/actions.h"

#include <string.h>

/* Among the actions, so that it is carried to another machine with them. */
#define FORMER_KEY TOOLCHAIN_ACTIONS "/" ACTIONS_FORMER_KEY

/*
 * Each image that was used left its answer in "images/<id>-<8 digits>", and then made the folder of actions.
 * One that is older than our answer came from another machine, or from an image whose answer was pruned.
 */
static bool only_this_image_answered(const struct migration *image, const char *folder)
{
    auto_free char *actions = path_join(folder, TOOLCHAIN_ACTIONS);
    auto_free char *ours = xformat("%.32s-", image->id);
    auto_strlist struct strlist memos = {0};
    auto_free char *images = path_join(image->cache, cache_part_names[CACHE_IMAGES]);
    fs_glob(images, "*-*", &memos);
    struct stat made;
    struct stat asked;
    bool answered_first = false;
    for (size_t i = 0; i < memos.count; i++) {
        auto_free char *answer = fs_read_line(memos.items[i]);
        if (!text_equal(answer, image->versions))
            continue;
        if (!text_starts(path_basename(memos.items[i]), ours))
            return false;
        answered_first |=
            stat(actions, &made) == 0 && stat(memos.items[i], &asked) == 0 && fs_mtime(&asked) <= fs_mtime(&made);
    }
    return answered_first;
}

/* An output base notes the last image that used it. In a VM the note is in a volume, out of our sight. */
static bool only_this_image_built(const struct migration *image, const char *folder)
{
    auto_strlist struct strlist trees = {0};
    fs_glob(folder, TOOLCHAIN_OUTPUT "/*", &trees);
    bool noted = image->in_vm;
    for (size_t i = 0; i < trees.count; i++) {
        auto_free char *note = path_join(trees.items[i], "base.image");
        auto_free char *user = fs_is_file(note) ? fs_read_line(note) : NULL;
        if (text_ends(trees.items[i], ".host") || (user && !text_equal(user, image->id)))
            return false;
        noted |= user != NULL;
    }
    return noted;
}

bool migrate_actions(const struct migration *image, struct error *err)
{
    char key[SHA256_HEX_SIZE];
    sha256_bytes(image->versions, strlen(image->versions), key);
    key[TOOLCHAIN_KEY_SIZE - 1] = '\0';
    auto_free char *from = cache_path(image->cache, CACHE_TOOLCHAINS, "%s", key);
    auto_free char *to = cache_path(image->cache, CACHE_TOOLCHAINS, "%s", image->toolchain);
    if (fs_exists(to) || !fs_is_folder(from))
        return true;
    if (!only_this_image_answered(image, from) || !only_this_image_built(image, from)) {
        log_info("the actions in '%s' may be another image's, so they are not used", from);
        return true;
    }
    auto_free char *note = path_join(from, FORMER_KEY);
    if (!atomic_file_write(note, key, strlen(key), 0644, err) || !fs_rename(from, to, err))
        return false;
    log_info("moved this image's finished actions from '%s' to '%s'", from, to);
    return true;
}

char *migrate_former_key(const char *cache, const char *toolchain)
{
    auto_free char *note = cache_path(cache, CACHE_TOOLCHAINS, "%s/" FORMER_KEY, toolchain);
    auto_free char *former = fs_is_file(note) ? fs_read_line(note) : NULL;
    return actions_is_toolchain(former) ? steal(former) : NULL;
}

char *migrate_undescribed(const struct slot *slot)
{
    auto_strlist struct strlist keys = {0};
    actions_toolchains(slot->cache, &keys);
    const char *newest = NULL;
    int64_t newest_time = 0;
    for_each (key, keys) {
        auto_free char *output =
            cache_path(slot->cache, CACHE_TOOLCHAINS, "%s/" TOOLCHAIN_OUTPUT "/%s", *key, path_basename(slot->work));
        auto_free char *actions = actions_folder(slot->cache, *key);
        auto_strlist struct strlist description = {0};
        actions_read_description(actions, &description);
        struct stat status;
        if (!description.count && stat(output, &status) == 0 && fs_mtime(&status) > newest_time) {
            newest = *key;
            newest_time = fs_mtime(&status);
        }
    }
    return newest ? xstrdup(newest) : NULL;
}
