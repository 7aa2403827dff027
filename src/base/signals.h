/*
 * Stopping on request.
 *
 * SIGINT, SIGTERM and SIGHUP only set a flag and interrupt blocking calls. Long
 * loops call signals_check, and so unwind through their ordinary cleanup.
 */
#pragma once

#include "base/error.h"

/* Also turns a closed pipe and a file size limit into ordinary write errors. */
void signals_install(void);

/* The signal that asked for a stop, or 0. Safe in any thread. */
int signals_received(void);

/* Fails with STATUS_SIGNAL + n once a signal has come. */
bool signals_check(struct error *err);

/*
 * Dies by the signal that came, if one did. A shell stops its script only after a
 * child that died so. It returns in a container's first process, which cannot.
 */
void signals_reraise(void);

/* Sleeps, but fails as soon as a signal comes. */
bool signals_sleep(double seconds, struct error *err);

/* Seconds on a clock that never steps back. */
double clock_seconds(void);
