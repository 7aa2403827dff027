#include "store/migrate.h"

#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "store/layout.h"

#include <stdio.h>
#include <string.h>

/* Among the actions, so that it is carried to another machine with them. */
#define FORMER_KEY CACHE_DISK "/former-key"

static char *folder_of(const struct plan *plan, const char *key)
{
    return xformat("%s/" CACHE_TOOLCHAINS "/%s", plan->cache, key);
}

/*
 * Each image that was used left its answer in "images/<id>-<8 digits>", and then made the folder of actions.
 * One that is older than our answer came from another machine, or from an image whose answer was pruned.
 */
static bool only_this_image_answered(const struct runner *runner, const char *versions, const char *folder)
{
    auto_free char *actions = path_join(folder, CACHE_DISK);
    auto_free char *ours = xformat("%.32s-", runner->image_id);
    auto_strlist struct strlist memos = {0};
    fs_glob(runner->plan->cache, CACHE_IMAGES "/*-*", &memos);
    struct stat made;
    struct stat asked;
    bool answered_first = false;
    for (size_t i = 0; i < memos.count; i++) {
        auto_free char *answer = fs_read_line(memos.items[i]);
        if (!text_equal(answer, versions))
            continue;
        if (!text_starts(path_basename(memos.items[i]), ours))
            return false;
        answered_first |=
            stat(actions, &made) == 0 && stat(memos.items[i], &asked) == 0 && fs_mtime(&asked) <= fs_mtime(&made);
    }
    return answered_first;
}

/* An output base notes the last image that used it. In a VM the note is in a volume, out of our sight. */
static bool only_this_image_built(const struct runner *runner, const char *folder)
{
    auto_strlist struct strlist trees = {0};
    fs_glob(folder, CACHE_OUTPUT "/*", &trees);
    bool noted = runner->engine->in_vm;
    for (size_t i = 0; i < trees.count; i++) {
        auto_free char *note = path_join(trees.items[i], "base.image");
        auto_free char *image = fs_is_file(note) ? fs_read_line(note) : NULL;
        if (text_ends(trees.items[i], ".host") || (image && !text_equal(image, runner->image_id)))
            return false;
        noted |= image != NULL;
    }
    return noted;
}

bool toolchain_migrate(const struct runner *runner, const char *versions, struct error *err)
{
    char key[SHA256_HEX_SIZE];
    sha256_bytes(versions, strlen(versions), key);
    key[TOOLCHAIN_KEY_SIZE - 1] = '\0';
    auto_free char *from = folder_of(runner->plan, key);
    auto_free char *to = folder_of(runner->plan, runner->toolchain);
    if (fs_exists(to) || !fs_is_folder(from))
        return true;
    if (!only_this_image_answered(runner, versions, from) || !only_this_image_built(runner, from)) {
        log_info("the actions in '%s' may be another image's, so they are not used", from);
        return true;
    }
    auto_free char *note = path_join(from, FORMER_KEY);
    if (!atomic_file_write(note, key, strlen(key), 0644, err) || !fs_rename(from, to, err))
        return false;
    log_info("moved this image's finished actions from '%s' to '%s'", from, to);
    return true;
}

static bool names_other_cache(const struct strlist *flags)
{
    for (size_t i = 0; i < flags->count; i++)
        for (const char *const *flag = WORDS("--remote_cache", "--remote_executor", "--disk_cache"); *flag; flag++)
            if (text_starts(flags->items[i], *flag))
                return true;
    return false;
}

void toolchain_choose_silo(struct runner *runner)
{
    const struct plan *plan = runner->plan;
    auto_free char *folder = folder_of(plan, runner->toolchain);
    auto_free char *note = path_join(folder, FORMER_KEY);
    auto_free char *former = fs_is_file(note) ? fs_read_line(note) : NULL;
    if (!former || strlen(former) != TOOLCHAIN_KEY_SIZE - 1 || !text_only(former, TEXT_ALNUM))
        return;
    /* Under the former key a shared cache holds what other images compiled. */
    if (plan->remote.cache || plan->remote.executor || names_other_cache(&plan->flags) ||
        names_other_cache(&plan->user_flags))
        log_info("the actions that were moved to '%s' serve only builds without a remote cache", folder);
    else
        snprintf(runner->silo, sizeof runner->silo, "%s", former);
}
