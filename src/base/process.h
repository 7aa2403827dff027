/*
 * Running other programs, from an argument vector and never through a shell.
 *
 * Fill in a `struct process` and call process_run. The child reads /dev/null
 * unless it is interactive. When a signal, the timeout or on_tick asks for a
 * stop, the child gets SIGTERM, and SIGKILL four seconds later.
 */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "base/strlist.h"

struct process {
    const struct strlist *argv;
    const char *folder;        /* NULL: the current one */
    const struct strlist *env; /* "NAME=value" sets a variable, and "NAME" removes one */
    bool interactive;          /* share our stdin, stdout and stderr */
    bool despite_signal;       /* for cleaning up: run to the end although we are being stopped */
    double timeout;            /* seconds; 0 is none */
    double grace;              /* seconds before SIGKILL when no signal hurries us; 0 is four */

    /* Gets each line of stdout and stderr. Without it they are collected in `out` and `errors`. */
    void (*on_line)(void *context, const char *line);
    /* Called about ten times a second. Returning false stops the child. */
    bool (*on_tick)(void *context);
    void *context;

    int status;   /* the exit status, or 128+n after signal n */
    bool stopped; /* by the timeout or on_tick */
    struct strbuf out;
    struct strbuf errors;
};

/* Fails if the program cannot start (STATUS_HOST) or a signal came. Its own failure is in .status. */
bool process_run(struct process *process, struct error *err);

/* Also fails unless the status is 0, quoting the end of what the program said. */
bool process_check(struct process *process, struct error *err);

void process_clear(struct process *process);
#define auto_process CLEANUP(process_clear)

/* A quick question: the trimmed stdout of a NULL-terminated vector, or NULL on any failure. */
char *process_output(const char *const *argv);

/* The full path of a program on PATH, or NULL. */
char *process_find(const char *program);
