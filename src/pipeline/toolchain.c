#include "pipeline/toolchain.h"

#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "engine/container.h"
#include "pipeline/system_files.h"
#include "store/migrate.h"

#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#define VERSIONS_FILE "toolchain.txt"
#define LIST_FILE "system-files"
#define DIGEST_FILE "system.txt"

struct answer {
    char *versions;
    char system[SHA256_HEX_SIZE];
};

static void answer_clear(struct answer *answer)
{
    free(answer->versions);
}

/* Into files, because an engine's own warnings would mix with the output. */
static char *question(const struct runner *runner)
{
    auto_strlist struct strlist words = {0};
    strlist_push(&words, "describe_toolchain", "cc", "c++", "ld");
    strlist_add_list(&words, &runner->plan->spec.needs.toolchain);
    struct strbuf script = {0};
    strbuf_add(&script, "exec >\"$work/" VERSIONS_FILE "\"\n");
    script_add(&script, &words);
    system_files_script(runner, LIST_FILE, &script);
    if (runner->engine)
        strbuf_add(&script, "digest_system \"$work/" LIST_FILE "\" >\"$work/" DIGEST_FILE "\"\n");
    return strbuf_take(&script);
}

static bool read_image_digest(const struct runner *runner, char hex[SHA256_HEX_SIZE], struct error *err)
{
    auto_free char *path = path_join(runner->plan->slot.work, DIGEST_FILE);
    auto_free char *digest = fs_read_line(path);
    if (!text_equal(digest, "unknown"))
        return (digest && sha256_parse(digest, hex)) || error_set(err, STATUS_HOST, "cannot read '%s'", path);
    log_info("the image lacks GNU's find, grep or coreutils, so its finished actions will serve no other image");
    sha256_bytes(runner->image_id, strlen(runner->image_id), hex);
    return true;
}

static bool ask(const struct runner *runner, const char *script, struct answer *answer, struct error *err)
{
    /* Without `shell --gpus`, which would put the driver's libraries among the image's. */
    CLEANUP(runner_clear) struct runner plain = {.plan = runner->plan, .engine = runner->engine};
    runner_locate(&plain, "");
    auto_strbuf struct strbuf said = {0};
    auto_free char *versions = path_join(runner->plan->slot.work, VERSIONS_FILE);
    auto_free char *list = path_join(runner->plan->slot.work, LIST_FILE);
    if (!fs_make_folders(runner->plan->slot.work, err) || !runner_capture(&plain, script, &said, err))
        return false;
    answer->versions = fs_read_line(versions);
    if (!answer->versions)
        return error_set(err, STATUS_HOST, "cannot read '%s'", versions);
    bool digested = runner->engine ? read_image_digest(runner, answer->system, err)
                                   : system_files_digest(runner->plan, list, answer->system, err);
    unlink(list);
    return digested;
}

/* Named for the image and for all else that the answer depends on. */
static char *memo_path(const struct runner *runner, const char *script)
{
    const struct plan *plan = runner->plan;

    struct sha256 hash = {0};
    char hex[SHA256_HEX_SIZE];
    sha256_add_field(&hash, script);
    for_each (variable, plan->spec.bazel.environment) {
        sha256_add_field(&hash, variable->name);
        sha256_add_field(&hash, variable->value);
    }
    for (size_t i = 0; i < plan->engine_flags.count; i++)
        sha256_add_field(&hash, plan->engine_flags.items[i]);
    sha256_finish(&hash, hex);
    return cache_path(plan->slot.cache, CACHE_IMAGES, "%.32s.%.16s", runner->image_id, hex);
}

/* A memo is the digest on one line, and then the versions. */
static bool recall(const char *memo, struct answer *answer)
{
    auto_free char *text = fs_read_line(memo);
    char *end = text ? strchr(text, '\n') : NULL;
    if (!end)
        return false;
    *end = '\0';
    if (!sha256_parse(text, answer->system))
        return false;
    answer->versions = xstrdup(end + 1);
    utimes(memo, NULL);
    return true;
}

static bool ask_image(const struct runner *runner, const char *script, struct answer *answer, struct error *err)
{
    /* What the user mounts can change under one image. */
    if (container_flags_mount(&runner->plan->engine_flags))
        return ask(runner, script, answer, err);
    auto_free char *memo = memo_path(runner, script);
    if (recall(memo, answer))
        return true;
    if (!ask(runner, script, answer, err))
        return false;
    auto_free char *text = xformat("%s\n%s\n", answer->system, answer->versions);
    return atomic_file_write(memo, text, strlen(text), 0644, err);
}

static void set_key(struct runner *runner, const struct answer *answer)
{
    struct sha256 hash = {0};
    char hex[SHA256_HEX_SIZE];
    sha256_add_field(&hash, answer->versions);
    sha256_add_field(&hash, answer->system);
    sha256_finish(&hash, hex);
    runner_locate(runner, hex);
    auto_free char *one_line = text_replace(answer->versions, "\n", " ");
    log_detail("toolchain %s: %s [headers and libraries] %.16s", runner->toolchain, one_line, answer->system);
}

static bool names_other_cache(const struct strlist *flags)
{
    for (size_t i = 0; i < flags->count; i++)
        for (const char *const *flag = WORDS("--remote_cache", "--remote_executor", "--disk_cache"); *flag; flag++)
            if (text_starts(flags->items[i], *flag))
                return true;
    return false;
}

static void choose_silo(struct runner *runner)
{
    const struct plan *plan = runner->plan;
    auto_free char *former = migrate_former_key(plan->slot.cache, runner->toolchain);
    /* Under the former key a shared cache holds what other images compiled. */
    if (former && (plan->remote.cache || plan->remote.executor || names_other_cache(&plan->flags) ||
                   names_other_cache(&plan->user_flags)))
        log_info("the actions that were moved to '%s' serve only builds without a remote cache",
                 runner->here.disk_cache);
    else if (former)
        memcpy(runner->seen.silo, former, TOOLCHAIN_KEY_SIZE);
}

bool toolchain_bind(struct runner *runner, struct error *err)
{
    const struct slot *slot = &runner->plan->slot;
    auto_free char *script = question(runner);
    CLEANUP(answer_clear) struct answer answer = {0};
    if (!(runner->engine ? ask_image : ask)(runner, script, &answer, err))
        return false;
    set_key(runner, &answer);
    auto_free char *lock_path = cache_path(slot->cache, CACHE_LOCKS, ".toolchains");
    struct migration image = {slot->cache, runner->toolchain, runner->image_id, answer.versions,
                              runner->engine && runner->engine->in_vm};
    auto_lock struct lock lock = LOCK_INIT;
    if (!lock_acquire(&lock, lock_path, LOCK_EXCLUSIVE, "preparing a toolchain's folder", err) ||
        (runner->engine && !migrate_actions(&image, err)) || !places_make(slot, &runner->here, err))
        return false;
    choose_silo(runner);
    return true;
}
