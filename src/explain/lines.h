/*
 * Turns a log's bytes into the lines that the tools printed: without escapes, control characters,
 * timestamps, builders' prefixes and surrounding blanks. Empty lines are dropped.
 *
 * Set .take and .context, feed the bytes in pieces of any size, then end. A carriage return
 * starts a new line with the same number. A very long line arrives in overlapping parts.
 */
#pragma once

#include "base/strbuf.h"

#include <stdint.h>

struct log_line {
    char *text; /* the receiver may shorten it, and may not keep it */
    size_t indent;
    uint64_t number;
    bool continued; /* a later part of a very long line */
};

struct line_splitter {
    void (*take)(void *context, struct log_line *line);
    void *context;
    struct strbuf raw;
    struct strbuf plain;
    uint64_t lines_ended;
    bool continued;
};

/* Moves the line's start past its indent, timestamps and the builders' prefixes. */
void log_line_strip_prefixes(struct log_line *line);

/* Only counts lines. */
void line_splitter_skip(struct line_splitter *splitter, const char *bytes, size_t size);
void line_splitter_feed(struct line_splitter *splitter, const char *bytes, size_t size);
void line_splitter_end(struct line_splitter *splitter);

void line_splitter_clear(struct line_splitter *splitter);
#define auto_line_splitter CLEANUP(line_splitter_clear)
