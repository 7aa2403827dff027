#include "base/error.h"

#include <errno.h>
#include <string.h>

void error_clear(struct error *err)
{
    free(err->message);
    free(err->hint);
    *err = (struct error){0};
}

bool error_move(struct error *to, struct error *from)
{
    error_clear(to);
    *to = *from;
    *from = (struct error){0};
    return false;
}

void error_record(struct error *err, int status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *message = xvformat(format, args);
    va_end(args);
    error_clear(err);
    *err = (struct error){.status = status, .message = message};
}

void error_record_errno(struct error *err, const char *format, ...)
{
    int cause = errno;
    va_list args;
    va_start(args, format);
    auto_free char *subject = xvformat(format, args);
    va_end(args);
    error_record(err, STATUS_FAILURE, "%s: %s", subject, strerror(cause));
    if (cause == ENOSPC || cause == EDQUOT)
        error_record_hint(err, "free some disk space, then run the same command again");
    errno = cause;
}

void error_record_context(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    auto_free char *context = xvformat(format, args);
    va_end(args);
    replace_text(&err->message, xformat("%s: %s", context, err->message));
}

void error_record_hint(struct error *err, const char *format, ...)
{
    if (err->hint || err->status >= STATUS_SIGNAL)
        return;
    va_list args;
    va_start(args, format);
    err->hint = xvformat(format, args);
    va_end(args);
}
