/*
 * A step that outlived its xlabuild, which only SIGKILL brings about.
 *
 * A note beside the work folder says what is running. Whoever takes that
 * folder's lock and finds a note has found an orphan.
 */
#pragma once

#include "base/error.h"

/* `program` and `container` are NULL for a step on the host. */
bool orphan_note(const char *work, const char *program, const char *container, struct error *err);
void orphan_forget(const char *work);

/* Stops what the note names, if there is one, and removes the secrets that a killed run can leave. */
void orphan_stop(const char *work);
/* The same for each work folder of a cache. */
void orphan_stop_all(const char *cache);
