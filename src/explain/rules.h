/*
 * What one line of a log is, by the rules in explain_rules/.
 *
 * lines.json gives a line its role in the log. The other files hold the kinds of failure. In
 * each, the first rule that matches wins. docs/troubleshooting.md describes the format.
 */
#pragma once

#include "base/error.h"
#include "explain/lines.h"
#include "explain/pattern.h"

enum line_role {
    /* Lines that are never a cause. */
    ROLE_COMMAND,         /* a command that xlabuild or a user ran */
    ROLE_OWN,             /* a message of xlabuild's */
    ROLE_SUCCESS,         /* a build has succeeded */
    ROLE_PROGRESS,        /* a step has been passed, so its errors were survived */
    ROLE_FINISHED_ACTION, /* the output of an action that succeeded follows */
    ROLE_STATUS,          /* Bazel speaks, so an action's output has ended */
    ROLE_COMMAND_END,     /* ends the command that --verbose_failures quotes */
    ROLE_FRAME,           /* a traceback's frame, which a line of source may follow */
    ROLE_DETAIL,          /* belongs to the line before */
    ROLE_HARMLESS,
    /* Lines that may be of a known kind. */
    ROLE_PLAIN,
    ROLE_FAILED_ACTION, /* the action's output follows */
    ROLE_FAILED_FETCH,  /* a repository rule's traceback follows */
    ROLE_BAZEL_ERROR,   /* complete in itself */
    ROLE_TRAILER,       /* says only that the build has failed */
    ROLE_WRAPPER,       /* says only that a tool has failed, within an action's output */
    ROLE_COMPILER_ERROR,
    ROLE_ERROR,
};

struct failure_kind {
    const char *name;
    const char *summary; /* "{}" here and in .fix stands for the pattern's capture */
    const char *fix;
    bool out_of_memory;
    struct pattern *then; /* if there are any, the kind holds only when one matches a line soon after */
    size_t then_count;
};

enum { MOST_AWAITED = 4 };

struct ruling {
    enum line_role role;
    const struct failure_kind *kind;
    bool doubtful; /* builds that go on print this line too */
    struct pattern_match match;
    const struct failure_kind *awaited[MOST_AWAITED]; /* kinds that come before .kind, if their `then` follows */
    size_t awaited_count;
};

struct rules;

/* The built-in rules, which are compiled on first use and then kept. Main thread only. */
bool rules_get(const struct rules **rules, struct error *err);

void rules_judge(const struct rules *rules, const struct log_line *line, struct ruling *ruling);
bool failure_kind_confirmed(const struct failure_kind *kind, const char *later_line);
