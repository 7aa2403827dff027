/* Running git so that the user's settings may route a request, but change no file and no message. */
#pragma once

#include "base/strbuf.h"
#include "plan/plan.h"

/* In the work folder. */
#define GIT_INDEX "git-index"

struct git {
    const struct plan *plan;
    const char *repository; /* NULL: none, although a folder above may be one */
    const char *folder;     /* the work tree; may be NULL */
    const char *label;      /* for a progress line; may be NULL */
    struct strbuf *output;  /* may be NULL */
    bool foreign_address;   /* not the user's own, so git must not take it to a local repository */
};

/* `words` is NULL-terminated. git's own refusal has STATUS_FAILURE, and quotes it in English. */
bool git_run(struct git git, const char *const *words, struct error *err);
