/* Can this machine finish this build? `engine` is NULL for a build on the host. */
#pragma once

#include "engine/engine.h"
#include "plan/plan.h"

enum check_level { CHECK_OK, CHECK_SKIPPED, CHECK_WARNING, CHECK_PROBLEM };

struct check {
    const char *name;
    enum check_level level;
    char *detail;
    char *fix; /* with every warning and problem */
};

/* Start from {0}. */
struct checks {
    LIST_OF(struct check);
    bool rebuild; /* one of the problems would go with an archive that is built for this machine */
};

/* Adds a check, taking both strings. */
void checks_add(struct checks *checks, const char *name, enum check_level level, char *detail, char *fix);
/* Adds a problem made of an error's message and hint. */
void checks_add_error(struct checks *checks, const char *name, const struct error *err);

size_t checks_problems(const struct checks *checks);

void checks_clear(struct checks *checks);
#define auto_checks CLEANUP(checks_clear)

/* engine_find, with the fix that `explain` has for an engine's refusal. */
bool doctor_find_engine(const char *choice, struct engine *engine, struct error *err);

/* How to get access to a device, or NULL for someone who has it. */
char *doctor_device_fix(const char *path);

/* The checks that start no container. */
void doctor_cheap_checks(const struct plan *plan, const struct engine *engine, struct checks *checks);

/* Makes the cheap checks, logs their warnings, and fails with STATUS_HOST on a problem. */
bool doctor_before_build(const struct plan *plan, const struct engine *engine, struct error *err);

/* Writes a file from inside a container, if the engine has the image or its base. */
void doctor_check_mounts(const struct plan *plan, const struct engine *engine, struct checks *checks);

/* Reports the cards that a GPU target would be built for, and a missing ROCm. A build in a container needs neither. */
void doctor_check_gpus(const struct plan *plan, struct checks *checks);
