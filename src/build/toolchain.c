#include "build/toolchain.h"

#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "recipe/cache_layout.h"

#include <stdio.h>
#include <string.h>
#include <sys/time.h>

#define ANSWER_FILE "toolchain.txt"

/* Into a file, because an engine's own warnings would mix with the output. */
static char *question(const struct plan *plan)
{
    auto_strlist struct strlist words = {0};
    strlist_push(&words, "describe_toolchain", "cc", "c++", "ld");
    json_add_texts(&words, json_at(plan->settings, "needs.toolchain"));
    struct strbuf script = {0};
    strbuf_add(&script, "exec >\"$work/" ANSWER_FILE "\"\n");
    script_add(&script, &words);
    return strbuf_take(&script);
}

static bool ask(const struct runner *runner, const char *script, char **answer, struct error *err)
{
    auto_strbuf struct strbuf said = {0};
    auto_free char *path = path_join(runner->plan->work, ANSWER_FILE);
    if (!fs_make_folders(runner->plan->work, err) || !runner_capture(runner, script, &said, err))
        return false;
    *answer = fs_read_line(path);
    return *answer || error_set(err, STATUS_HOST, "cannot read '%s'", path);
}

static bool ask_image_once(const struct runner *runner, const char *script, char **answer, struct error *err)
{
    char hex[SHA256_HEX_SIZE];
    sha256_bytes(script, strlen(script), hex);
    auto_free char *memo = xformat("%s/" CACHE_IMAGES "/%.32s-%.8s", runner->plan->cache, runner->image_id, hex);
    *answer = fs_read_line(memo);
    return *answer ||
           (ask(runner, script, answer, err) && atomic_file_write(memo, *answer, strlen(*answer), 0644, err));
}

/* Pruning goes by these folders' times. */
static bool make_folders(const struct runner *runner, struct error *err)
{
    auto_places struct places here = {0};
    places_on_host(runner->plan, runner->toolchain, &here);
    if (!fs_make_folders(here.output, err) || !fs_make_folders(here.disk_cache, err) ||
        !fs_make_folders(here.repositories, err))
        return false;
    utimes(here.output, NULL);
    return true;
}

bool toolchain_bind(struct runner *runner, struct error *err)
{
    auto_free char *script = question(runner->plan);
    auto_free char *answer = NULL;
    if (!(runner->engine ? ask_image_once : ask)(runner, script, &answer, err))
        return false;
    char hex[SHA256_HEX_SIZE];
    sha256_bytes(answer, strlen(answer), hex);
    snprintf(runner->toolchain, sizeof runner->toolchain, "%.16s", hex);
    auto_free char *one_line = text_replace(answer, "\n", " ");
    log_detail("toolchain %s: %s", runner->toolchain, one_line);
    return make_folders(runner, err);
}
