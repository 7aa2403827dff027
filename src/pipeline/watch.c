#include "pipeline/watch.h"

#include "base/actions.h"
#include "base/log.h"
#include "base/signals.h"
#include "base/units.h"
#include "store/space.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double disk_every = 0.5;

void watch_start(struct watch *watch, const struct plan *plan, double deadline, const char *label)
{
    *watch = (struct watch){.plan = plan, .deadline = deadline};
    progress_start(&watch->progress, label, 0, PROGRESS_ACTIONS);
}

/* An engine prints "Step 2/5" as that step begins. */
static void read_image_step(struct watch *watch, const char *line)
{
    char *end = NULL;
    uint64_t step = strncasecmp(line, "step ", strlen("step ")) == 0 ? strtoull(line + strlen("step "), &end, 10) : 0;
    if (step && *end == '/' && strtoull(end + 1, NULL, 10) >= step) {
        watch->done = step - 1;
        watch->progress.total = strtoull(end + 1, NULL, 10);
    }
}

void watch_line(void *watch, const char *line)
{
    struct watch *self = watch;
    /* Under Actions the output is folded away, and is all that remains if the runner dies. */
    log_text(actions_active() ? LOG_NORMAL : LOG_VERBOSE, line);
    if (self->bazel)
        bazel_activity_line(&self->bazel->activity, line, clock_seconds());
    else
        read_image_step(self, line);
    self->disk_reported_full |= space_line_reports_full_disk(line);
}

bool watch_tick(void *watch)
{
    struct watch *self = watch;
    double now = clock_seconds();
    if (self->bazel)
        bazel_display_show(self->bazel, &self->progress);
    else
        progress_update(&self->progress, self->done);
    if (self->deadline > 0 && now >= self->deadline)
        return error_set(&self->reason, STATUS_TIME_LIMIT, "the time limit of %s is reached",
                         format_duration(self->plan->options->time_limit).text) ||
               error_hint(&self->reason, "run the same command again: it goes on from what is in '%s'",
                          self->plan->slot.cache);
    if (now - self->disk_checked < disk_every)
        return true;
    self->disk_checked = now;
    return space_check(self->plan->slot.cache, self->plan->options->min_free, &self->reason);
}

bool watch_run(struct watch *watch, const struct runner *runner, const char *script, int *status, struct error *err)
{
    struct step step = {.script = script, .on_line = watch_line, .on_tick = watch_tick, .context = watch};
    bool ran = watch_tick(watch) && runner_run(runner, &step, err);
    *status = step.status;
    /* A step that finished although it was told to stop has done its work. */
    return watch->reason.message && !(ran && step.status == 0) ? error_move(err, &watch->reason) : ran;
}

void watch_clear(struct watch *watch)
{
    progress_finish(&watch->progress);
    error_clear(&watch->reason);
}
