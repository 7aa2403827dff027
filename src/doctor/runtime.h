/* Can this machine compile EXLA against an archive, load it and run it? Nothing of the archive is run. */
#pragma once

#include "doctor/doctor.h"
#include "doctor/subject.h"

/* The user's variables that decide it, and what has been asked of the machine. Set the first, and zero the rest. */
struct runtime_host {
    const char *compiler; /* may be several words */
    const char *rocm_path;
    const char *cuda_home;
    const char *xla_flags;
    const char *gfx_override;
    bool exporting; /* the caller is about to set the variables that the cards need */

    /* Each is read once, when it is first needed. */
    bool read_amd;
    bool read_nvidia;
    bool read_cache;
    struct host_facts facts;
    char *driver;
    struct strlist cached_libraries;
};

void runtime_host_clear(struct runtime_host *host);
#define auto_runtime_host CLEANUP(runtime_host_clear)

/* With its AMD cards and its ROCm. */
const struct host_facts *runtime_host_amd(struct runtime_host *host);
/* Fills in .driver and, if there is one, the capabilities in .facts. */
void runtime_host_nvidia(struct runtime_host *host);
/* Where the loader finds a library, or NULL. */
char *runtime_host_library(struct runtime_host *host, const char *soname);

/* One check for each of the subject's needs. They take a fraction of a second. */
void runtime_check(const struct subject *subject, struct runtime_host *host, struct checks *checks);

/* Adds whether the archive's libraries would load, unless there are problems already. This reads all of it. */
bool runtime_check_loading(const struct subject *subject, struct checks *checks, struct error *err);

/* The recipe's target for this machine's hardware and driver. `why` is a clause that says what was found. */
const char *runtime_choose_target(const struct recipe *recipe, const struct platform *platform,
                                  struct runtime_host *host, char **why);

/* The parts of runtime_check. The first is false if the driver or the cards rule the subject out. */
bool runtime_check_nvidia(const struct subject *subject, struct runtime_host *host, struct checks *checks);
void runtime_check_rocm(const struct subject *subject, struct runtime_host *host, struct checks *checks);
void runtime_check_devices(const struct subject *subject, struct checks *checks);
/* The first of a file's paths that exists under `root`, or NULL. */
char *runtime_find_file(const struct runtime_file *file, const char *root);
