/*
 * The text that a CI service or a logger puts before every line, known by its shape.
 *
 * It is learnt from a line that is known to start later, as Bazel's "ERROR: /" does. Its numbers
 * may then change from line to line, and so may one word, such as the stream's name. Start from {0}.
 */
#pragma once

#include "explain/lines.h"

enum { PREFIX_MOST = 200 };

struct line_prefix {
    char sample[PREFIX_MOST + 1]; /* "" until one is learnt */
};

/* Takes the first `length` bytes of `line` as the prefix, unless they do not look like one. */
bool prefix_learn(struct line_prefix *prefix, const struct log_line *line, size_t length);

/* Moves the line's start past the prefix, if it has it. */
void prefix_strip(const struct line_prefix *prefix, struct log_line *line);
