#include "base/progress.h"

#include "base/log.h"
#include "base/signals.h"
#include "base/strbuf.h"
#include "base/units.h"

#include <inttypes.h>
#include <string.h>

static const double redraw_every = 0.1;
static const double log_every = 30;
enum { NARROWEST_BAR = 8, WIDEST_BAR = 30 };

void progress_start(struct progress *progress, const char *label, uint64_t total, enum progress_unit unit)
{
    progress_finish(progress);
    double now = clock_seconds();
    *progress = (struct progress){
        .label = xstrdup(label), .unit = unit, .total = total, .started = now, .shown = now, .marks = {{now}, {now}}};
}

static void add_amount(struct strbuf *out, const struct progress *progress, uint64_t done)
{
    if (progress->unit == PROGRESS_ACTIONS && progress->total)
        strbuf_addf(out, " %" PRIu64 "/%" PRIu64, done, progress->total);
    else if (progress->total)
        strbuf_addf(out, " %s of %s", format_size(done).text, format_size(progress->total).text);
    else if (progress->unit == PROGRESS_BYTES)
        strbuf_addf(out, " %s", format_size(done).text);
}

static void add_estimate(struct strbuf *out, const struct progress *progress, uint64_t done, double now)
{
    double span = now - progress->marks[0].time;
    double left = progress->left;
    if (progress->unit == PROGRESS_BYTES && done < progress->total && done > progress->marks[0].done && span >= 2)
        left = span * (double)(progress->total - done) / (double)(done - progress->marks[0].done);
    if (left > 0)
        strbuf_addf(out, ", about %s left", format_duration(left).text);
}

char *progress_line(const struct progress *progress, uint64_t done, double now, int columns)
{
    auto_strbuf struct strbuf figures = {0};
    add_amount(&figures, progress, done);
    strbuf_addf(&figures, "  %s", format_duration(now - progress->started).text);
    size_t essential = figures.length;
    add_estimate(&figures, progress, done, now);
    if (!columns)
        return xformat("%s%s", progress->label, figures.data);

    /* As the terminal narrows, the bar goes first, then the estimate, then the label's end. */
    int label = (int)strlen(progress->label);
    int room = columns - 1 - label - (int)figures.length;
    struct strbuf line = {0};
    if (room < 0)
        strbuf_truncate(&figures, essential);
    int for_label = columns - 1 - (int)figures.length;
    strbuf_addf(&line, "%.*s", for_label > 0 ? for_label : 0, progress->label);
    int width = room - 3 < WIDEST_BAR ? room - 3 : WIDEST_BAR;
    if (progress->total && width >= NARROWEST_BAR) {
        double filled = (double)done / (double)progress->total * width;
        strbuf_add(&line, " [");
        for (int i = 1; i <= width; i++)
            strbuf_add_char(&line, i <= filled ? '#' : '.');
        strbuf_add_char(&line, ']');
    }
    strbuf_add(&line, figures.data);
    return strbuf_take(&line);
}

void progress_update(struct progress *progress, uint64_t done)
{
    double now = clock_seconds();
    if (!progress->label || now - progress->shown < redraw_every)
        return;
    if (now - progress->marks[1].time > 3 + (now - progress->started) / 4) {
        progress->marks[0] = progress->marks[1];
        progress->marks[1].time = now;
        progress->marks[1].done = done;
    }
    bool terminal = log_is_terminal();
    if (!terminal && now - progress->shown < log_every)
        return;
    progress->shown = now;
    auto_free char *line = progress_line(progress, done, now, terminal ? log_columns() : 0);
    if (progress->detail && *progress->detail)
        replace_text(&line, xformat("%s%s%s", line, terminal ? "\n  " : "; ", progress->detail));
    if (terminal)
        log_status(line);
    else
        log_info("%s", line);
}

void progress_finish(struct progress *progress)
{
    if (progress->label)
        log_status(NULL);
    replace_text(&progress->label, NULL);
    replace_text(&progress->detail, NULL);
}
