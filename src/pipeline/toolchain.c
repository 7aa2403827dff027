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
#include "store/layout.h"
#include "store/migrate.h"

#include <stdio.h>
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
    json_add_texts(&words, json_at(runner->plan->settings, "needs.toolchain"));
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
    auto_free char *path = path_join(runner->plan->work, DIGEST_FILE);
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
    const struct runner plain = {.plan = runner->plan, .engine = runner->engine, .image_id = runner->image_id};
    auto_strbuf struct strbuf said = {0};
    auto_free char *versions = path_join(runner->plan->work, VERSIONS_FILE);
    auto_free char *list = path_join(runner->plan->work, LIST_FILE);
    if (!fs_make_folders(runner->plan->work, err) || !runner_capture(&plain, script, &said, err))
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
    auto_free char *environment = json_dumps(json_at(plan->settings, "bazel.environment"), JSON_COMPACT);
    struct sha256 hash = {0};
    char hex[SHA256_HEX_SIZE];
    sha256_add_field(&hash, script);
    sha256_add_field(&hash, environment ?: "");
    for (size_t i = 0; i < plan->engine_flags.count; i++)
        sha256_add_field(&hash, plan->engine_flags.items[i]);
    sha256_finish(&hash, hex);
    return xformat("%s/" CACHE_IMAGES "/%.32s.%.16s", plan->cache, runner->image_id, hex);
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
    snprintf(runner->toolchain, sizeof runner->toolchain, "%.16s", hex);
    auto_free char *one_line = text_replace(answer->versions, "\n", " ");
    log_detail("toolchain %s: %s [headers and libraries] %.16s", runner->toolchain, one_line, answer->system);
}

static void explain_fresh_start(const struct plan *plan, const struct places *here)
{
    auto_free char *pattern = xformat(CACHE_TOOLCHAINS "/*/" CACHE_OUTPUT "/%s", path_basename(plan->work));
    auto_strlist struct strlist earlier = {0};
    fs_glob(plan->cache, pattern, &earlier);
    if (earlier.count && !fs_exists(here->disk_cache))
        log_info("no earlier build had this compiler with these system headers and libraries, so this one starts "
                 "afresh; 'xlabuild cache prune' frees the space of the others");
}

/* Pruning goes by these folders' times. */
static bool make_folders(const struct runner *runner, struct error *err)
{
    auto_places struct places here = {0};
    places_on_host(runner->plan, runner->toolchain, &here);
    explain_fresh_start(runner->plan, &here);
    if (!fs_make_folders(here.output, err) || !fs_make_folders(here.disk_cache, err) ||
        !fs_make_folders(here.repositories, err))
        return false;
    utimes(here.output, NULL);
    return true;
}

bool toolchain_bind(struct runner *runner, struct error *err)
{
    auto_free char *script = question(runner);
    CLEANUP(answer_clear) struct answer answer = {0};
    if (!(runner->engine ? ask_image : ask)(runner, script, &answer, err))
        return false;
    set_key(runner, &answer);
    auto_free char *lock_path = path_join(runner->plan->cache, CACHE_LOCKS "/.toolchains");
    auto_lock struct lock lock = LOCK_INIT;
    if (!lock_acquire(&lock, lock_path, LOCK_EXCLUSIVE, "preparing a toolchain's folder", err) ||
        (runner->engine && !toolchain_migrate(runner, answer.versions, err)) || !make_folders(runner, err))
        return false;
    toolchain_choose_silo(runner);
    return true;
}
