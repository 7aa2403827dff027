#include "store/space.h"

#include "base/path.h"
#include "base/text.h"
#include "base/units.h"
#include "host/machine.h"
#include "store/layout.h"

#include <string.h>

/* A program that finds the disk full often removes a little before it ends. */
#define AS_GOOD_AS_FULL MIB

static const char make_room[] = "free some space ('xlabuild cache prune --max-size SIZE'), or use --no-disk-cache or "
                                "another --cache-dir; finished work is kept";

/* With remote execution a job is only a request in flight. */
enum { REMOTE_JOBS = 64, MOST_JOBS = 5000 };

uint64_t resources_memory(const struct plan *plan, const struct engine *engine)
{
    uint64_t memory = engine && engine->memory ? engine->memory : machine_memory();
    uint64_t limit = plan->options->memory;
    return limit && limit < memory ? limit : memory;
}

/* A plain number after Bazel's own --jobs or -j, or 0. */
static int jobs_in_flags(const struct strlist *flags)
{
    uint64_t jobs = 0;
    for (size_t i = 0; i < flags->count; i++) {
        const char *value = text_after(flags->items[i], "--jobs=");
        if (text_among(flags->items[i], WORDS("--jobs", "-j")))
            value = flags->items[i + 1];
        if (value && !parse_count(value, &jobs))
            jobs = 0;
    }
    return jobs <= MOST_JOBS ? (int)jobs : 0;
}

int resources_jobs(const struct plan *plan, const struct engine *engine)
{
    if (jobs_in_flags(&plan->user_flags))
        return jobs_in_flags(&plan->user_flags);
    if (plan->options->jobs)
        return plan->options->jobs;
    if (plan->remote.executor)
        return REMOTE_JOBS;
    uint64_t jobs = (uint64_t)(engine && engine->cpus ? engine->cpus : machine_cpus());
    uint64_t memory = resources_memory(plan, engine);
    uint64_t for_bazel = plan_need(plan, "memory_for_bazel");
    uint64_t per_job = plan_need(plan, "memory_per_job");
    uint64_t affordable = per_job ? (memory > for_bazel ? memory - for_bazel : 0) / per_job : jobs;
    if (affordable < jobs)
        jobs = affordable;
    return jobs ? (int)jobs : 1;
}

bool resources_check_disk(const struct plan *plan, const char *path, struct error *err)
{
    uint64_t free_bytes = 0;
    if (!machine_free_disk(path, &free_bytes) || free_bytes >= plan->options->min_free)
        return true;
    error_set(err, STATUS_HOST, "the disk of '%s' is nearly full: %s is free, and --min-free is %s", path,
              format_size(free_bytes).text, format_size(plan->options->min_free).text);
    return error_hint(err, "%s", make_room);
}

/* As the end of an error, and not as words in a command or a source line that is quoted. */
bool resources_line_reports_full_disk(const char *line)
{
    for (const char *const *text =
             WORDS("No space left on device", "no space left on device", "Disk quota exceeded", "disk quota exceeded");
         *text; text++) {
        const char *found = strstr(line, *text);
        if (found && found - line >= 2 && (found[-1] == '(' || strchr(":]", found[-2])) &&
            strchr(").", found[strlen(*text)]))
            return true;
    }
    return false;
}

bool resources_check_after_failure(const struct plan *plan, const struct engine *engine, bool reported,
                                   struct error *err)
{
    auto_strlist struct strlist paths = {0};
    auto_strbuf struct strbuf others = {0};
    strlist_add(&paths, plan->cache);
    /* The user may have made these links, to other disks. */
    for (const char *const *part = WORDS(CACHE_WORK, CACHE_TOOLCHAINS, CACHE_REPOSITORIES); *part; part++)
        strlist_add_owned(&paths, path_join(plan->cache, *part));
    strlist_add(&paths, plan->slot_folder);
    bool elsewhere = engine && (engine->in_vm || engine->remote);
    if (!elsewhere)
        strlist_add(&paths, engine && text_starts(engine->storage, "/") ? engine->storage : "/tmp");
    for (size_t i = 0; i < paths.count; i++) {
        uint64_t free_bytes = 0;
        if ((i && machine_same_disk(paths.items[i], plan->cache)) || !machine_free_disk(paths.items[i], &free_bytes))
            continue;
        if (free_bytes < AS_GOOD_AS_FULL) {
            error_set(err, STATUS_HOST, "the disk of '%s' is full: %s is free", paths.items[i],
                      format_size(free_bytes).text);
            return error_hint(err, "%s",
                              path_is_under(paths.items[i], plan->cache)
                                  ? make_room
                                  : "free some space there; finished work is kept");
        }
        strbuf_addf(&others, "\n  %s is free for '%s'", format_size(free_bytes).text, paths.items[i]);
    }
    if (!reported)
        return true;
    if (elsewhere)
        strbuf_addf(&others, "\n  '%s system df' shows the engine's own disk", engine->program);
    error_set(err, STATUS_HOST, "a disk or a quota was full during the build; now%s", strbuf_text(&others));
    return error_hint(err, "%s", make_room);
}
