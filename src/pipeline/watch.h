/*
 * Watching a long step: its output goes to the log, its progress to the terminal,
 * and it is stopped at the time limit or before the disk is full.
 *
 * Pass watch_line and watch_tick as a step's or process's callbacks.
 */
#pragma once

#include "pipeline/bazel_display.h"

struct watch {
    const struct plan *plan;
    double deadline;             /* on clock_seconds; 0 is none */
    struct bazel_display *bazel; /* set it if the step runs Bazel */
    struct progress progress;
    uint64_t done;
    double disk_checked;
    bool disk_reported_full;
    struct error reason; /* why the step was stopped */
};

void watch_start(struct watch *watch, const struct plan *plan, double deadline, const char *label);
void watch_line(void *watch, const char *line);
bool watch_tick(void *watch);

/* Runs a script so watched. Its own failure is in *status. */
bool watch_run(struct watch *watch, const struct runner *runner, const char *script, int *status, struct error *err);

void watch_clear(struct watch *watch);
#define auto_watch CLEANUP(watch_clear)
