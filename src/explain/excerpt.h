/* A line that may be the cause, kept in a form fit to show. Start from {0}, which is empty. */
#pragma once

#include "explain/explain.h"
#include "explain/rules.h"

struct finding {
    char *line; /* NULL while it is empty */
    uint64_t number;
    uint64_t position; /* among the lines that are not empty */
    size_t indent;
    const struct failure_kind *kind;
    const char *summary; /* for a line of no kind; NULL gives the usual one */
    char *capture;
    char *action;
    struct strlist details;
};

/* Replaces what it held. */
void finding_set(struct finding *finding, const struct log_line *line, uint64_t position,
                 const struct verdict *verdict);
/* Keeps a line that directly follows the finding or its details, while there is room. */
void finding_add_detail(struct finding *finding, const struct log_line *line, uint64_t position);
/* Replaces `to`, and leaves `from` empty. */
void finding_move(struct finding *to, struct finding *from);
void finding_clear(struct finding *finding);

/* "Compiling a.cc", from the line in which Bazel reports that action's failure. May be NULL. */
char *finding_action_name(const struct finding *header);

void finding_explain(const struct finding *finding, enum explain_outcome outcome, struct explanation *result);
