/*
 * Running a step of a plan, in its container or on the host.
 *
 * A step is a few lines of shell that follow driver.sh, in a fixed environment
 * and with the workspace as the current folder; $work is the work folder. The caller holds the work
 * folder's lock. However a step ends, its container is gone afterwards; after
 * SIGKILL, orphan.h stops it.
 */
#pragma once

#include "base/strbuf.h"
#include "engine/engine.h"
#include "plan/plan.h"
#include "store/places.h"

struct runner {
    const struct plan *plan;
    const struct engine *engine;        /* NULL on the host */
    char toolchain[TOOLCHAIN_KEY_SIZE]; /* until it is set, only the work folder is mounted */
    struct places here;
    struct places seen; /* the same, as a step sees them */
    char *image_id;
    struct strlist extra_flags; /* for the engine, before the user's */
};

struct step {
    const char *script;
    bool interactive;
    /* As in process.h; either may be NULL. */
    void (*on_line)(void *context, const char *line);
    bool (*on_tick)(void *context);
    void *context;

    int status;
};

/* Sets .toolchain, which may be "", and the places that follow from it. */
void runner_locate(struct runner *runner, const char *toolchain);

/* The PATH on which a step finds its programs. */
NEVER_NULL char *runner_path(const struct runner *runner);

/* The command that runs the script with this name in the work folder. */
void runner_command(const struct runner *runner, const char *script_name, bool interactive, struct strlist *argv);

/* Fails with STATUS_HOST if the script never started, or failed on a full disk. Any other failure is in .status. */
bool runner_run(const struct runner *runner, struct step *step, struct error *err);

/* Runs a script that must succeed, and appends what it prints. */
bool runner_capture(const struct runner *runner, const char *script, struct strbuf *output, struct error *err);

/* Appends one command to a script, with each word quoted. */
void script_add(struct strbuf *script, const struct strlist *words);
void script_add_words(struct strbuf *script, const char *const *words);

void runner_clear(struct runner *runner);
