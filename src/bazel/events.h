/*
 * Reading the file that Bazel writes with --build_event_json_file: one JSON object a line.
 *
 * Start from BAZEL_EVENTS_INIT. Each call to bazel_events_read goes on where the
 * last one ended, so a file can be followed while Bazel writes it. Only one
 * event is in memory at a time.
 */
#pragma once

#include "base/json.h"
#include "base/strbuf.h"

struct bazel_events {
    int fd;
    struct strbuf pending; /* a line that has not ended yet */
    size_t line_number;
};

#define BAZEL_EVENTS_INIT ((struct bazel_events){.fd = -1})

/* The event is borrowed. Its 64-bit numbers are strings, and its zeros and falses are left out. */
typedef void bazel_event_visitor(const json_t *event, void *context);

/*
 * Visits each whole line that is new. A file that is not there yet has none.
 * A build wrote it, so a link or a device is refused; that and a line that is no JSON have STATUS_BUILD.
 */
bool bazel_events_read(struct bazel_events *events, const char *path, bazel_event_visitor *visit, void *context,
                       struct error *err);

void bazel_events_clear(struct bazel_events *events);
#define auto_bazel_events CLEANUP(bazel_events_clear)
