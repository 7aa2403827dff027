/*
 * What one line of a log is, by the rules in rules/.
 *
 * lines.json gives a line its role in the log. The other files hold the kinds of failure. In
 * each, the first rule that matches wins, but a family's only if no other does. docs/troubleshooting.md describes the
 * format.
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
    ROLE_FRAME,           /* a traceback's frame, which lines of source may follow */
    ROLE_DETAIL,          /* belongs to the line before */
    ROLE_QUOTED,          /* source in a traceback */
    ROLE_HARMLESS,        /* unless it is a warning of a known kind */
    /* Lines that may be of a known kind. */
    ROLE_PLAIN,
    ROLE_FAILED_ACTION, /* the action's output follows */
    ROLE_FAILED_FETCH,  /* a repository rule's traceback follows */
    ROLE_BAZEL_ERROR,   /* complete in itself */
    ROLE_TRAILER,       /* says only that the build has failed */
    ROLE_WRAPPER,       /* says only that a tool has failed, within an action's output */
    ROLE_COMPILER_ERROR,
    ROLE_ERROR,
    ROLE_FATAL, /* an exception, or an error that aborts the program */
};

/* Bit n stands for the nth sign of lines.json: something that the log has shown so far, such as which tool is running.
 */
typedef uint32_t sign_set;

struct patterns {
    struct pattern *items;
    size_t count;
};

struct failure_kind {
    const char *name;
    const char *text; /* its rule, for advice.h */
    bool out_of_memory;
    bool routine;         /* programs that work print its warning all the time */
    struct patterns then; /* if there are any, the kind holds only when one matches a line soon after */
    bool general;         /* `then` only names the family of a line that has no kind, and gives it no weight */
};

enum certainty {
    SURE,
    DOUBTFUL, /* builds that go on print this line too */
    VAGUE,    /* it sums up a failure whose cause is often on another line */
    WARNED,   /* the program goes on after it, often without its GPU */
    NOISE,    /* programs that work print it */
    GENERAL,  /* it names only a family, so the line weighs as much as one of no kind */
};

enum { MOST_AWAITED = 4 };

struct ruling {
    enum line_role role;
    const struct failure_kind *kind;
    enum certainty certainty;
    struct pattern_match match;
    sign_set signs; /* with this line's */
    bool leads_in;  /* the cause is on the next line */
    bool is_reason; /* it gives the reason for a line before it */
    bool complains; /* it has words of failure, and may be no error */
    size_t opening; /* where the tool's own text starts, if that is known to be behind a prefix; or 0 */
    const struct failure_kind *awaited[MOST_AWAITED]; /* kinds that come before .kind, if their `then` follows */
    size_t awaited_count;
};

struct rules;

/* The built-in rules, which are compiled on first use and then kept. Main thread only. */
bool rules_get(const struct rules **rules, struct error *err);

/* `signs` are those of the lines before. */
void rules_judge(const struct rules *rules, const struct log_line *line, sign_set signs, struct ruling *ruling);
/* 0 when there is no such sign. */
sign_set rules_sign(const struct rules *rules, const char *name);
/* The signs that hold for the lines before them too. */
sign_set rules_whole_log_signs(const struct rules *rules);

bool failure_kind_confirmed(const struct failure_kind *kind, const char *later_line);
