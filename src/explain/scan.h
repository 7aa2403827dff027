/*
 * Weighs a log's lines against each other. Set .rules, give it each line, then conclude.
 *
 * The first certain cause wins. Failing one, the first doubtful line of a known kind does, then a
 * vague one, and then the first exception, or the first line that looks like an error. A warning of a known
 * kind is the cause only where something failed and no error says why, or where the error's kind lists it as a
 * cause. An uncertain error gives way to its own stated reason. A later sign of progress acquits
 * all but the first. Where there is no cause, a warning, a complaint or known noise is still shown.
 */
#pragma once

#include "explain/excerpt.h"
#include "explain/prefix.h"

/* What follows one of Bazel's ERROR lines. It yields one certain cause: the first of these that it has. */
struct failure_report {
    struct excerpt known; /* of a known kind, or a compiler's error with its place in the source */
    struct excerpt error;
    struct excerpt last_output;
    struct excerpt header;
};

struct scan {
    const struct rules *rules;
    struct line_prefix prefix;
    sign_set signs;
    uint64_t position;
    enum line_role previous_role;
    size_t previous_indent;
    size_t frame_indent;
    bool in_frame; /* a traceback's; the lines that are deeper than it quote source */
    size_t heading_indent;
    bool under_heading; /* a finding ends in a colon; the lines that are deeper than it are its details */
    bool skipping_line; /* the rest of a very long line */
    bool in_command;    /* one that Bazel quotes, with a backslash at each line's end */
    bool in_finished_action;
    bool led_in;                  /* a line has said that the cause comes next */
    struct failure_report report; /* open while it has a header */

    struct excerpt *unfinished; /* the finding whose message the next line may carry on */
    struct excerpt awaiting;    /* a line whose kind depends on those after it */
    struct ruling awaiting_verdict;

    struct excerpt certain;
    struct excerpt doubtful;
    struct excerpt vague;
    struct excerpt warned;
    struct excerpt suspect;
    struct excerpt complaint; /* the last before the first trailer */
    struct excerpt alarm;     /* a warning of no known kind that has words of failure */
    struct excerpt noise;
    struct excerpt trailer;    /* the first */
    uint64_t trailer_number;   /* of the first */
    uint64_t trailer_position; /* of the latest */

    struct excerpt earlier; /* the cause of an attempt that another one followed */
    bool recovered;         /* and that one succeeded */
};

void scan_line(struct scan *scan, struct log_line *line);
/* Closes the report that the log's last lines left open. */
void scan_end(struct scan *scan);
/* Ends the scan. `result` is empty. */
void scan_conclude(struct scan *scan, struct explanation *result);

void scan_clear(struct scan *scan);
#define auto_scan CLEANUP(scan_clear)
