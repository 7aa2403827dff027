/*
 * Everything that goes to stderr, and a build's log file.
 *
 * All text is stripped of terminal escapes and secrets, and under GitHub Actions
 * cannot act as a workflow command. Call these from the main thread only.
 */
#pragma once

#include "base/error.h"

enum log_level { LOG_QUIET = -1, LOG_NORMAL, LOG_VERBOSE };

/* Returns the level that held until now. */
enum log_level log_set_level(enum log_level level);

/* "xlabuild: ...". --quiet hides log_info, only --verbose shows log_detail, and a warning is always shown. */
void log_message(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);
#define log_info(...) log_message(LOG_NORMAL, __VA_ARGS__)
#define log_detail(...) log_message(LOG_VERBOSE, __VA_ARGS__)
#define log_warn(...) log_message(LOG_QUIET, __VA_ARGS__)
/* An error and its hint, always shown. */
void log_error(const struct error *err);
/* Lines without a prefix, shown from `level` up. */
void log_text(enum log_level level, const char *text);

/* Copies every message, whatever the level, to this descriptor; -1 stops that. */
void log_set_file(int fd);
/* "$ line", for a command that is about to run. Shown only with --verbose. */
void log_command(const char *line);

/* Whether stderr is a terminal that can redraw a line, and how wide it is. */
bool log_is_terminal(void);
int log_columns(void);
/* Shows a line or two below the messages until they are replaced; NULL removes them. Terminals only. */
void log_status(const char *line);

/* `text` made safe to show, as the functions above do: for results that quote outside text. */
NEVER_NULL char *log_safe(const char *text);
