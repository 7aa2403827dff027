/* Bazel's command line for a plan. */
#pragma once

#include "pipeline/runner.h"

/* What may change between attempts without changing the result. */
struct bazel_attempt {
    int jobs;
    bool jobs_forced; /* after running out of memory, even over a --jobs among the user's flags */
    bool without_remote_cache;
    bool without_overrides; /* while the repositories to patch are fetched */
};

/* Appends the program and its startup options. */
void bazel_startup(const struct runner *runner, struct strlist *argv);

/* Appends all of "bazel ... build FLAGS --", so that the labels follow. The user's flags come last. */
void bazel_build_command(const struct runner *runner, const struct bazel_attempt *attempt, struct strlist *argv);

/* Bazel writes one file of JSON events. This is the one that the user's or the recipe's flags ask for, or NULL for
 * ours. */
const char *bazel_users_events_file(const struct plan *plan);

/* Appends "bazel ... query FLAGS", with those of the build's flags that bear on fetching repositories. */
void bazel_query_command(const struct runner *runner, struct strlist *argv);

/* Bazel's output base, as a step sees it. */
NEVER_NULL char *bazel_output_base(const struct runner *runner);
