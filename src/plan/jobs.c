#include "plan/jobs.h"

#include "base/text.h"
#include "base/units.h"
#include "host/machine.h"

/* With remote execution a job is only a request in flight. */
enum { REMOTE_JOBS = 64, MOST_JOBS = 5000 };

uint64_t jobs_memory(const struct plan *plan, const struct engine *engine)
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

int jobs_choose(const struct plan *plan, const struct engine *engine)
{
    if (jobs_in_flags(&plan->user_flags))
        return jobs_in_flags(&plan->user_flags);
    if (plan->options->jobs)
        return plan->options->jobs;
    if (plan->remote.executor)
        return REMOTE_JOBS;
    uint64_t jobs = (uint64_t)(engine && engine->cpus ? engine->cpus : machine_cpus());
    uint64_t memory = jobs_memory(plan, engine);
    uint64_t for_bazel = plan->spec.needs.memory_for_bazel;
    uint64_t per_job = plan->spec.needs.memory_per_job;
    uint64_t affordable = per_job ? (memory > for_bazel ? memory - for_bazel : 0) / per_job : jobs;
    if (affordable < jobs)
        jobs = affordable;
    return jobs ? (int)jobs : 1;
}
