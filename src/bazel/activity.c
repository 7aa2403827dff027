#include "bazel/activity.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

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

/* "Compiling a.cc; 45s disk-cache, local ... (3 actions, 2 running)". One that has yet to start has "[Prepa] " or the
 * like before it. */
static void read_running(struct bazel_activity *activity, const char *text, double now)
{
    text = *text == '[' && strstr(text, "] ") ? strstr(text, "] ") + 2 : text;
    const char *age = strstr(text, "; ");
    const char *others = strstr(text, " ... (");
    const char *end = age ?: others ?: text + strlen(text);
    uint64_t seconds = 0;
    snprintf(activity->oldest, sizeof activity->oldest, "%.*s", isupper((unsigned char)*text) ? (int)(end - text) : 0,
             text);
    if (age) {
        age++;
        read_count(&age, &seconds);
    }
    activity->oldest_start = now - (double)seconds;
    activity->running = 1;
    if (others) {
        others = (strchr(others, ',') ?: strchr(others, '(')) + 1;
        read_count(&others, &activity->running);
    }
}

static void count_runner(struct action_counts *counts, const char *name, uint64_t count)
{
    if (strstr(name, "cache hit"))
        counts->cached += count;
    else if (!text_among(name, WORDS("internal", "total")))
        counts->executed += count;
    if (text_equal(name, "remote"))
        counts->remote += count;
}

/* "9 processes: 2 disk cache hit, 4 internal, 3 local." Bazel 4 has these in no event. */
static void read_summary(struct action_counts *counts, const char *at)
{
    uint64_t count = 0;
    if (!read_count(&at, &count) || !text_starts(at, "process") || !(at = strchr(at, ':')))
        return;
    *counts = (struct action_counts){0};
    for (at++; read_count(&at, &count); at += *at != '\0') {
        auto_free char *name = xstrndup(at, strcspn(at, ",."));
        count_runner(counts, name, count);
        at += strlen(name);
    }
}

void bazel_activity_line(struct bazel_activity *activity, const char *line, double now)
{
    const char *at = line + 1;
    uint64_t done = 0;
    uint64_t total = 0;
    if (line[0] == '[' && read_count(&at, &done) && *at++ == '/' && read_count(&at, &total) && *at++ == ']' &&
        done <= total) {
        activity->done = done;
        activity->total = total;
        read_running(activity, at + strspn(at, " "), now);
    } else if (text_starts(line, "Analyzing: ") && (at = strchr(line, '('))) {
        at++;
        activity->total = 0;
        read_count(&at, &activity->packages);
    } else if (text_starts(line, "INFO: ")) {
        read_summary(&activity->counts, line + strlen("INFO: "));
    } else if (strstr(line, ": error: ") || strstr(line, ": fatal error: ")) {
        /* The compiler's driver adds one of its own, with no line number. */
        activity->compile_errors +=
            strcspn(line, ":") + 1 < strlen(line) && isdigit((unsigned char)line[strcspn(line, ":") + 1]);
    }
}

void bazel_activity_event(struct bazel_activity *activity, const json_t *event)
{
    const json_t *runners = json_at(event, "buildMetrics.actionSummary.runnerCount");
    activity->commands += json_at(event, "action.commandLine") != NULL;
    const char *program = json_string_value(json_array_get(json_at(event, "action.commandLine"), 0));
    if (bazel_event_object(event) && program && (program[0] == '/' || strstr(program, "local_config_cc")))
        activity->system_compiler = true;
    if (runners)
        activity->counts = (struct action_counts){0};
    json_each_item (runner, runners)
        count_runner(&activity->counts, json_text_or(runner, "name", ""), (uint64_t)json_count(runner, "count"));
}

const char *bazel_event_object(const json_t *event)
{
    return text_equal(json_text(event, "action.type"), "CppCompile")
               ? json_text(event, "id.actionCompleted.primaryOutput")
               : NULL;
}
