/*
 * How far a long job has come: a redrawn bar on a terminal, and otherwise an
 * occasional plain line. One at a time, from the main thread. Updating is cheap.
 */
#pragma once

#include "base/memory.h"

#include <stdint.h>

enum progress_unit { PROGRESS_BYTES, PROGRESS_ACTIONS };

/* Start from {0}. `total` may change on the way; 0 means unknown. */
struct progress {
    char *label;
    enum progress_unit unit;
    uint64_t total;
    char *detail; /* for a line below the bar; may be NULL */
    double left;  /* seconds, or 0. The caller sets it for actions, whose count says little */
    double started;
    double shown;
    /* Two earlier readings of bytes. Their estimate runs from the older, so a resumed part soon stops counting. */
    struct {
        double time;
        uint64_t done;
    } marks[2];
};

void progress_start(struct progress *progress, const char *label, uint64_t total, enum progress_unit unit);
void progress_update(struct progress *progress, uint64_t done);
void progress_finish(struct progress *progress);
#define auto_progress CLEANUP(progress_finish)

/* The line for a terminal of `columns`, or with 0 the line for a log. */
NEVER_NULL char *progress_line(const struct progress *progress, uint64_t done, double now, int columns);
