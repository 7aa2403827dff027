/* A line that may be the cause, kept in a form fit to show. Start from {0}, which is empty. */
#pragma once

#include "explain/explain.h"
#include "explain/rules.h"

struct excerpt {
    char *line; /* NULL while it is empty */
    uint64_t number;
    uint64_t position; /* among the lines that are not empty */
    size_t indent;
    const struct failure_kind *kind;
    enum certainty certainty;
    enum line_role role;
    sign_set signs;
    const char *summary; /* for a line of no kind; NULL gives the usual one */
    char *capture;
    char *action;
    struct strlist details;
};

/* Replaces what it held. */
void excerpt_set(struct excerpt *excerpt, const struct log_line *line, uint64_t position, const struct ruling *ruling);
/* `ruling` is that of `text`. */
void excerpt_set_kind(struct excerpt *excerpt, const char *text, const struct ruling *ruling);
/* Keeps a line that directly follows the excerpt or its details, while there is room. */
void excerpt_add_detail(struct excerpt *excerpt, const struct log_line *line, uint64_t position);
/* Replaces `to`, and leaves `from` empty. */
void excerpt_move(struct excerpt *to, struct excerpt *from);
void excerpt_clear(struct excerpt *excerpt);

/* "Compiling a.cc", from the line in which Bazel reports that action's failure. May be NULL. */
char *excerpt_action_name(const struct excerpt *header);

/* `later_signs` count for the fix beside the line's own. */
void excerpt_explain(const struct excerpt *excerpt, enum explain_outcome outcome, const struct rules *rules,
                     sign_set later_signs, struct explanation *result);
/* The line as valid UTF-8. */
char *excerpt_text(const struct excerpt *excerpt);
