/*
 * What a running Bazel is doing. Start from {0}.
 *
 * Its build events say what has finished. They hold no total and nothing of a
 * running action, so those come from its status line, "[1,234 / 5,678] ...".
 */
#pragma once

#include "base/json.h"

#include <stdint.h>

/* Bazel's own count of how its actions were done. */
struct action_counts {
    uint64_t executed;
    uint64_t cached;
    uint64_t remote; /* those of .executed that ran on another machine */
};

struct bazel_activity {
    uint64_t done;
    uint64_t total;    /* 0 until actions run */
    uint64_t packages; /* loaded so far */
    char oldest[200];  /* of the running actions, such as "Compiling xla/a.cc"; or "" */
    double oldest_start;
    uint64_t running;
    uint64_t commands; /* finished actions that have one, whether it ran or a cache had its result */
    uint64_t compile_errors;
    bool system_compiler;        /* a compile ran one that is not in the workspace */
    struct action_counts counts; /* once it has ended */
};

void bazel_activity_line(struct bazel_activity *activity, const char *line, double now);
void bazel_activity_event(struct bazel_activity *activity, const json_t *event);

/* The object file that a finished compile made, or NULL for any other event. */
const char *bazel_event_object(const json_t *event);
