/* Showing a running Bazel: its phase, its running actions, the share from the cache and the time left. */
#pragma once

#include "base/progress.h"
#include "bazel/activity.h"
#include "bazel/estimate.h"
#include "bazel/events.h"
#include "pipeline/runner.h"

#include <time.h>

struct bazel_display {
    const struct runner *runner;
    struct bazel_events events;
    struct bazel_activity activity;
    struct estimate estimate;
    time_t started;
    size_t cached_before; /* actions in the disk cache at the start */
    double looked;        /* when the disk was last asked for the next two */
    uint64_t cached_percent;
    char *fetching;
};

void bazel_display_start(struct bazel_display *display, const struct runner *runner);
/* Reads the events that are new. */
void bazel_display_follow(struct bazel_display *display);
void bazel_display_show(struct bazel_display *display, struct progress *progress);
void bazel_display_clear(struct bazel_display *display);
