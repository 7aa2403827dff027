/*
 * The time that a build has left. Start from {0}.
 *
 * A compile's cost grows with the headers that it includes, and those with many
 * come last, so a count of actions misleads. With the weights from work.bzl, the
 * work left is that of the objects not yet made. Without them each counts alike.
 */
#pragma once

#include "base/json.h"

#include <stdint.h>

struct estimate {
    json_t *unmade; /* each object's weight by its path, heaviest first; NULL without weights */
    /* The work that was done when each compile ended. */
    struct estimate_mark {
        double time;
        double work;
    } * items;
    size_t count;
    size_t capacity;
};

/* `text` has a number of headers and a path on each line. */
void estimate_set_weights(struct estimate *estimate, const char *text);
void estimate_add(struct estimate *estimate, const char *object, double now);

/* Seconds, or 0 while there is no basis: too little is done, or the pace is still changing, as after cache hits. */
double estimate_left(const struct estimate *estimate, uint64_t actions_left, double now);

void estimate_clear(struct estimate *estimate);
