#include "pipeline/bazel_display.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"
#include "store/actions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const double look_every = 2;

void bazel_display_start(struct bazel_display *display, const struct runner *runner)
{
    *display = (struct bazel_display){runner, BAZEL_EVENTS_INIT, .started = time(NULL), .looked = clock_seconds(),
                                      .cached_before = actions_count(runner->here.disk_cache)};
}

static void take_event(const json_t *event, void *context)
{
    struct bazel_display *display = context;
    bazel_activity_event(&display->activity, event);
    if (bazel_event_object(event))
        estimate_add(&display->estimate, bazel_event_object(event), clock_seconds());
}

/* A fault in either file costs only the display. */
void bazel_display_follow(struct bazel_display *display)
{
    auto_free char *events = path_join(display->runner->here.work, WORK_EVENTS);
    auto_free char *weights = path_join(display->runner->here.work, WORK_WEIGHTS);
    auto_error struct error ignored = {0};
    auto_strbuf struct strbuf text = {0};
    if (!display->estimate.unmade && fs_is_file(weights) && fs_read(weights, 64 * MIB, &text, &ignored))
        estimate_set_weights(&display->estimate, strbuf_text(&text));
    bazel_events_read(&display->events, events, take_event, display, &ignored);
}

/* Bazel reports a fetch only afterwards. Meanwhile the repository's folder is new, and has no marker. */
static char *repository_being_fetched(const struct bazel_display *display)
{
    auto_strlist struct strlist folders = {0};
    fs_glob(display->runner->here.output_base, "external/[!@_]*", &folders);
    for_each (folder, folders) {
        const char *name = path_basename(*folder);
        auto_free char *marker = xformat("%.*s@%s.marker", (int)(name - *folder), *folder, name);
        struct stat status;
        if (!fs_exists(marker) && lstat(*folder, &status) == 0 && S_ISDIR(status.st_mode) &&
            status.st_mtime >= display->started)
            return xstrdup(name);
    }
    return NULL;
}

/* No event tells a cache hit from a run, but each run adds an entry to the disk cache. */
static uint64_t percent_from_cache(const struct bazel_display *display)
{
    const struct plan *plan = display->runner->plan;
    uint64_t commands = display->activity.commands;
    uint64_t ran = actions_count(display->runner->here.disk_cache) - display->cached_before;
    return plan->options->no_disk_cache || plan->remote.executor || ran >= commands ? 0
                                                                                    : (commands - ran) * 100 / commands;
}

static char *describe_running(const struct bazel_display *display, double now)
{
    const struct bazel_activity *activity = &display->activity;
    struct strbuf text = {0};
    if (*activity->oldest) {
        auto_free char *subject = text_replace(
            strchr(activity->oldest, ' ') ? strchr(activity->oldest, ' ') + 1 : activity->oldest, " [for tool]", "");
        strbuf_add(&text, path_basename(subject));
        if (now - activity->oldest_start >= 1)
            strbuf_addf(&text, " for %s", format_duration(now - activity->oldest_start).text);
    }
    if (*activity->oldest && activity->running > 1)
        strbuf_addf(&text, ", and %" PRIu64 " more", activity->running - 1);
    if (display->cached_percent)
        strbuf_addf(&text, "%s%" PRIu64 "%% from the cache", text.length ? "; " : "", display->cached_percent);
    return strbuf_take(&text);
}

void bazel_display_show(struct bazel_display *display, struct progress *progress)
{
    const struct bazel_activity *activity = &display->activity;
    double now = clock_seconds();
    bazel_display_follow(display);
    if (now - display->looked >= look_every) {

        replace_text(&display->fetching, activity->total ? NULL : repository_being_fetched(display));
        display->cached_percent = percent_from_cache(display);
        progress->left = estimate_left(&display->estimate, activity->total - activity->done, now);
        /* Counting a large cache must not take time from the build. */
        display->looked = now + 50 * (clock_seconds() - now);
    }
    progress->total = activity->total;
    if (activity->total) {
        bool linking =
            text_starts(activity->oldest, "Linking ") && activity->total - activity->done <= activity->running + 1;
        progress->left = linking ? 0 : progress->left;
        replace_text(&progress->label, xstrdup(linking ? "linking" : "compiling"));
        replace_text(&progress->detail, describe_running(display, now));
    } else {
        replace_text(&progress->label,
                     display->fetching ? xformat("fetching %s", display->fetching) : xstrdup("analysing"));
        replace_text(&progress->detail,
                     activity->packages > 1 ? xformat("%" PRIu64 " packages loaded", activity->packages) : NULL);
    }
    progress_update(progress, activity->done);
}

void bazel_display_clear(struct bazel_display *display)
{
    bazel_events_clear(&display->events);
    estimate_clear(&display->estimate);
    free(display->fetching);
}
