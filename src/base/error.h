/*
 * A failure on its way up to main, which alone prints it and exits.
 *
 * A function that can fail returns false and fills its `struct error`. Every
 * error_* macro evaluates to false, so a failure is one `return` statement.
 * Messages are lower case, problem first, with the subject in quotes. A hint
 * is the user's next step.
 */
#pragma once

#include "base/memory.h"

/* The exit statuses. Signal n gives STATUS_SIGNAL + n. */
enum status {
    STATUS_OK = 0,
    STATUS_FAILURE = 1,
    STATUS_USAGE = 2,
    STATUS_HOST = 3,
    STATUS_BUILD = 4,
    STATUS_CHECK = 5,
    STATUS_NETWORK = 6,
    STATUS_TIME_LIMIT = 75,
    STATUS_SIGNAL = 128,
};

struct error {
    int status;
    char *message;
    char *hint;
};

void error_clear(struct error *err);
#define auto_error CLEANUP(error_clear)

/* Replaces `to` by `from`, which is left empty. Returns false. */
bool error_move(struct error *to, struct error *from);

/* (err, status, format, ...): start an error, replacing any earlier one. */
#define error_set(...) (error_record(__VA_ARGS__), error_false())
/* (err, format, ...): the same with STATUS_FAILURE and errno's text appended. */
#define error_errno(...) (error_record_errno(__VA_ARGS__), error_false())
/* (err, format, ...): put "context: " before the message. */
#define error_context(...) (error_record_context(__VA_ARGS__), error_false())
/* (err, format, ...): add a hint, unless a deeper one is there already. */
#define error_hint(...) (error_record_hint(__VA_ARGS__), error_false())

/* Changes the exit status, unless a signal caused the error. */
static inline bool error_status(struct error *err, int status)
{
    if (err->status < STATUS_SIGNAL)
        err->status = status;
    return false;
}

/* Whether the work was stopped, by a signal or the time limit, and did not fail. */
static inline bool error_is_stop(const struct error *err)
{
    return err->status >= STATUS_SIGNAL || err->status == STATUS_TIME_LIMIT;
}

/* Inline, so that compilers and analysers know what the macros evaluate to. */
static inline bool error_false(void)
{
    return false;
}

void error_record(struct error *err, int status, const char *format, ...) PRINTF_LIKE(3, 4);
void error_record_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_record_context(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_record_hint(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
