#include "pipeline/watch.h"

#include "base/actions.h"
#include "base/log.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"
#include "store/space.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const double disk_every = 0.5;

void watch_start(struct watch *watch, const struct plan *plan, double deadline, const char *label)
{
    *watch = (struct watch){.plan = plan, .deadline = deadline};
    progress_start(&watch->progress, label, 0, PROGRESS_ACTIONS);
}

/* Reads a number that may have thousands separators, after any spaces. */
static bool read_count(const char **text, uint64_t *count)
{
    const char *at = *text + strspn(*text, " ");
    if (!isdigit((unsigned char)*at))
        return false;
    for (*count = 0; isdigit((unsigned char)*at) || (*at == ',' && isdigit((unsigned char)at[1])); at++)
        if (*at != ',')
            *count = *count % 100000000000U * 10 + (uint64_t)(*at - '0');
    *text = at + strspn(at, " ");
    return true;
}

static void read_fraction(struct watch *watch, const char *at)
{
    uint64_t done = 0;
    uint64_t total = 0;
    if (read_count(&at, &done) && *at++ == '/' && read_count(&at, &total) && (*at == ']' || *at == ':') &&
        done <= total) {
        watch->done = done;
        watch->progress.total = total;
    }
}

/* "12 disk cache hit, 5 internal, 3 local." */
static void read_processes(struct action_counts *actions, const char *at)
{
    for (uint64_t count = 0; read_count(&at, &count); at += *at != '\0') {
        auto_free char *how = xstrndup(at, strcspn(at, ",."));
        if (strstr(how, "cache hit"))
            actions->cached += count;
        else if (!text_equal(how, "internal"))
            actions->executed += count;
        if (text_equal(how, "remote"))
            actions->remote += count;
        at += strlen(how);
    }
}

void watch_parse(struct watch *watch, const char *line)
{
    const char *info = text_after(line, "INFO: ");
    uint64_t count = 0;
    if (line[0] == '[')
        read_fraction(watch, line + 1);
    else if (strncasecmp(line, "step ", strlen("step ")) == 0)
        read_fraction(watch, line + strlen("step "));
    else if (info && read_count(&info, &count) && text_starts(info, "process") && strchr(info, ':'))
        read_processes(&watch->actions, strchr(info, ':') + 1);
}

void watch_line(void *watch, const char *line)
{
    /* Under Actions the output is folded away, and is all that remains if the runner dies. */
    log_text(actions_active() ? LOG_NORMAL : LOG_VERBOSE, line);
    watch_parse(watch, line);
    ((struct watch *)watch)->disk_reported_full |= space_line_reports_full_disk(line);
}

bool watch_tick(void *watch)
{
    struct watch *self = watch;
    double now = clock_seconds();
    progress_update(&self->progress, self->done);
    if (self->deadline > 0 && now >= self->deadline) {
        error_set(&self->reason, STATUS_TIME_LIMIT, "the time limit of %s is reached",
                  format_duration(self->plan->options->time_limit).text);
        return error_hint(&self->reason, "run the same command again: it goes on from what is in '%s'",
                          self->plan->slot.cache);
    }
    if (now - self->disk_checked < disk_every)
        return true;
    self->disk_checked = now;
    return space_check(self->plan->slot.cache, self->plan->options->min_free, &self->reason);
}

void watch_clear(struct watch *watch)
{
    progress_finish(&watch->progress);
    error_clear(&watch->reason);
}
