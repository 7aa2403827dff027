/* What an audit found wrong. Each finding names the file, the fact and the fix. */
#pragma once

#include "base/strlist.h"

enum severity { FINDING_WARNING, FINDING_ERROR };

struct finding {
    enum severity severity;
    const char *kind; /* a stable word for scripts, listed in docs/audit.md */
    char *file;       /* in the archive; NULL for the archive itself */
    char *fact;
    char *fix;
};

/* Start from {0}. */
struct findings {
    LIST_OF(struct finding);
    size_t errors;
};

/* Follow each of these with findings_fix. */
void findings_add(struct findings *findings, enum severity severity, const char *kind, const char *file,
                  const char *format, ...) PRINTF_LIKE(5, 6);
void findings_fix(struct findings *findings, const char *format, ...) PRINTF_LIKE(2, 3);

/* Turns the warnings of these kinds into errors. */
void findings_promote(struct findings *findings, const struct strlist *kinds);

void findings_clear(struct findings *findings);

enum { FINDINGS_MOST_NAMED = 8 };

/* "a, b and 3 more": the first few of `total` names. */
NEVER_NULL char *findings_name_some(const struct strlist *names, size_t total);

/* The file and the fact, as one sentence. `archive` is the archive's name. */
NEVER_NULL char *finding_line(const struct finding *finding, const char *archive);
