#include "bazel/events.h"

#include "base/fs.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

/* One event lists all of a target's files, at about 400 bytes each. */
#define LONGEST_EVENT (256 * MIB)

static bool open_events(struct bazel_events *events, const char *path, struct error *err)
{
    struct stat status;
    events->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (events->fd < 0 && errno != ELOOP)
        return errno == ENOENT || error_errno(err, "cannot read '%s'", path);
    if (events->fd >= 0 && fstat(events->fd, &status) == 0 && S_ISREG(status.st_mode))
        return true;
    fs_close(&events->fd);
    return error_set(err, STATUS_BUILD, "the build left no ordinary file at '%s'", path);
}

static bool end_line(struct bazel_events *events, bazel_event_visitor *visit, void *context, struct error *err)
{
    json_error_t fault;
    json_auto_t *event = json_loadb(strbuf_text(&events->pending), events->pending.length, JSON_ALLOW_NUL, &fault);
    strbuf_clear(&events->pending);
    events->line_number++;
    if (!event)
        return error_set(err, STATUS_BUILD, "line %zu of Bazel's build events is not JSON", events->line_number);
    visit(event, context);
    return true;
}

bool bazel_events_read(struct bazel_events *events, const char *path, bazel_event_visitor *visit, void *context,
                       struct error *err)
{
    if (events->fd < 0 && !open_events(events, path, err))
        return false;
    char chunk[64 * KIB];
    for (size_t got = sizeof chunk; events->fd >= 0 && got == sizeof chunk;) {
        if (!fs_read_some(events->fd, chunk, sizeof chunk, &got, path, err))
            return false;
        for (size_t at = 0; at < got;) {
            const char *end = memchr(chunk + at, '\n', got - at);
            size_t length = end ? (size_t)(end - chunk) - at : got - at;
            strbuf_add_bytes(&events->pending, chunk + at, length);
            at += length + 1;
            if (end && !end_line(events, visit, context, err))
                return false;
        }
        if (events->pending.length > LONGEST_EVENT)
            return error_set(err, STATUS_BUILD, "line %zu of Bazel's build events is over the limit of %s",
                             events->line_number + 1, format_size(LONGEST_EVENT).text);
    }
    return true;
}

void bazel_events_clear(struct bazel_events *events)
{
    fs_close(&events->fd);
    strbuf_clear(&events->pending);
}
