#include "bazel/estimate.h"

#include <stdlib.h>

/* What any source costs, with the system's headers, counted in headers of the project. */
static const double base_weight = 100;
static const double least_seconds = 20;
static const double least_share = 0.1;
static const double steadiness = 3;
enum { LEAST_COMPILES = 10 };

void estimate_set_weights(struct estimate *estimate, const char *text)
{
    auto_strlist struct strlist lines = strlist_pieces(text, "\n");
    estimate->unmade = json_object();
    for_each (line, lines) {
        char *path = NULL;
        double weight = base_weight + (double)strtoul(*line, &path, 10);
        json_object_set_new(estimate->unmade, path + (*path == ' '), json_real(weight));
    }
}

void estimate_add(struct estimate *estimate, const char *object, double now)
{
    const json_t *weight = json_object_get(estimate->unmade, object);
    double work = (estimate->count ? estimate->items[estimate->count - 1].work : 0) +
                  (weight ? json_real_value(weight) : base_weight);
    json_object_del(estimate->unmade, object);
    *list_push(estimate) = (struct estimate_mark){now, work};
}

static double work_at(const struct estimate *estimate, double time)
{
    size_t count = estimate->count;
    while (count > 1 && estimate->items[count - 1].time > time)
        count--;
    return estimate->items[count - 1].work;
}

/* Bazel does not report the objects that an earlier run made. The heaviest are the likeliest to be left. */
static double work_left(const struct estimate *estimate, uint64_t actions_left)
{
    double work = estimate->unmade ? 0 : base_weight * (double)actions_left;
    size_t rank = 0;
    json_each (path, weight, estimate->unmade)
        work += rank++ < actions_left ? json_real_value(weight) : 0;
    return work;
}

double estimate_left(const struct estimate *estimate, uint64_t actions_left, double now)
{
    if (estimate->count < LEAST_COMPILES || now - estimate->items[0].time < least_seconds)
        return 0;
    /* The pace is that of the last two fifths of the time, which must agree. */
    double spent = now - estimate->items[0].time;
    double part = spent / 5;
    double done = work_at(estimate, now);
    double later = done - work_at(estimate, now - part);
    double earlier = work_at(estimate, now - part) - work_at(estimate, now - 2 * part);
    if (later <= 0 || later > earlier * steadiness || earlier > later * steadiness)
        return 0;
    /* The link has no weight, and counts as an average compile. */
    double left = (work_left(estimate, actions_left) + done / (double)estimate->count) * 2 * part / (earlier + later);
    return spent >= least_share * (spent + left) ? left : 0;
}

void estimate_clear(struct estimate *estimate)
{
    json_decref(estimate->unmade);
    free(estimate->items);
    *estimate = (struct estimate){0};
}
