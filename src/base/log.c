#include "base/log.h"

#include "base/actions.h"
#include "base/secrets.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_STATUS "\r\033[J"

static enum log_level shown_level = LOG_NORMAL;
static int log_fd = -1;
static char *status_line;

enum log_level log_set_level(enum log_level level)
{
    enum log_level before = shown_level;
    shown_level = level;
    return before;
}

void log_set_file(int fd)
{
    log_fd = fd;
}

bool log_is_terminal(void)
{
    return isatty(STDERR_FILENO) && !text_equal(env_text("TERM"), "dumb");
}

int log_columns(void)
{
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static char *plain_and_hidden(const char *text)
{
    auto_strbuf struct strbuf plain = {0};
    text_add_plain(&plain, text, strlen(text));
    return secrets_hide(strbuf_text(&plain));
}

char *log_safe(const char *text)
{
    auto_free char *plain = plain_and_hidden(text);
    return actions_defuse(plain);
}

/* Cut to the width, because a line that wraps cannot be redrawn. */
static void draw_row(const char *row)
{
    size_t length = 0;
    for (int room = log_columns() - 1; row[length] && row[length] != '\n'; length++)
        if ((row[length] & 0xC0) != 0x80 && room-- <= 0)
            break;
    fprintf(stderr, "\r%.*s\033[K", (int)length, row);
}

/* The cursor ends on the first row, so that CLEAR_STATUS removes both. */
static void draw_status(void)
{
    const char *second = strchr(status_line, '\n');
    draw_row(status_line);
    if (!second) {
        fputs("\033[J", stderr);
        return;
    }
    fputc('\n', stderr);
    draw_row(second + 1);
    fputs("\033[J\033[A\r", stderr);
}

void log_status(const char *line)
{
    if (shown_level == LOG_QUIET || !log_is_terminal())
        return;
    if (status_line && !line)
        fputs(CLEAR_STATUS, stderr);
    replace_text(&status_line, line ? log_safe(line) : NULL);
    if (status_line)
        draw_status();
}

static void to_file(const char *prefix, const char *text)
{
    if (log_fd < 0)
        return;
    auto_free char *safe = plain_and_hidden(text);
    dprintf(log_fd, "%s%s%s", prefix, safe, text_ends(safe, "\n") ? "" : "\n");
}

static void emit(enum log_level level, const char *colour, const char *prefix, const char *text)
{
    to_file(prefix, text);
    if (level > shown_level)
        return;
    auto_free char *safe = log_safe(text);
    bool coloured = colour && log_is_terminal() && !env_text("NO_COLOR");
    fprintf(stderr, "%s%s%s%s%s%s", status_line ? CLEAR_STATUS : "", coloured ? colour : "", prefix,
            coloured ? "\033[0m" : "", safe, text_ends(safe, "\n") ? "" : "\n");
    if (status_line)
        draw_status();
}

void log_text(enum log_level level, const char *text)
{
    emit(level, NULL, "", text);
}

void log_command(const char *line)
{
    emit(LOG_VERBOSE, NULL, "$ ", line);
}

void log_message(enum log_level level, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    auto_free char *text = xvformat(format, args);
    va_end(args);
    bool warning = level == LOG_QUIET;
    emit(level, warning ? "\033[1;33m" : "\033[2m", warning ? "xlabuild: warning: " : "xlabuild: ", text);
    if (warning)
        actions_annotate("warning", text);
}

void log_error(const struct error *err)
{
    log_status(NULL);
    actions_fold(NULL);
    emit(LOG_QUIET, "\033[1;31m", "xlabuild: ", err->message);
    if (err->hint)
        emit(LOG_QUIET, "\033[1;36m", "hint: ", err->hint);
    auto_free char *whole = xformat("%s%s%s", err->message, err->hint ? "\nhint: " : "", err->hint ? err->hint : "");
    actions_annotate(err->status == STATUS_TIME_LIMIT ? "notice" : "error", whole);
}
