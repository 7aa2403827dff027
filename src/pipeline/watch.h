/*
 * Watching a long step: its output goes to the log, its progress to the terminal,
 * and it is stopped at the time limit or before the disk is full.
 *
 * Pass watch_line and watch_tick as a step's or process's callbacks.
 */
#pragma once

#include "base/progress.h"
#include "plan/plan.h"

/* Bazel's own count of how its actions were done. */
struct action_counts {
    uint64_t executed;
    uint64_t cached;
    uint64_t remote; /* those of .executed that ran on another machine */
};

struct watch {
    const struct plan *plan;
    double deadline; /* on clock_seconds; 0 is none */
    struct progress progress;
    uint64_t done;
    struct action_counts actions;
    double disk_checked;
    bool disk_reported_full;
    struct error reason; /* why the step was stopped */
};

void watch_start(struct watch *watch, const struct plan *plan, double deadline, const char *label);
void watch_line(void *watch, const char *line);
bool watch_tick(void *watch);

/* Reads "[1,234 / 5,678] ...", "Step 2/5 ..." and "INFO: 9 processes: ...". */
void watch_parse(struct watch *watch, const char *line);

void watch_clear(struct watch *watch);
#define auto_watch CLEANUP(watch_clear)
