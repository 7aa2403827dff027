/* The command lines that build an image and run a container, and the questions around them. */
#pragma once

#include "engine/engine.h"
#include "host/platform.h"

struct mount {
    const char *source; /* a host path; or with `volume` a volume's name */
    const char *target;
    bool read_only;
    bool volume;
};

struct container {
    const char *name;
    const char *image;
    const struct platform *platform;
    const struct mount *mounts;
    size_t mount_count;
    const char *network; /* NULL: the engine's default */
    uint64_t memory;     /* 0: no limit */
    bool interactive;
    const struct strlist *flags; /* the user's, which come last; may be NULL */
};

/* Refuses, with STATUS_USAGE, a path that no engine can mount. */
bool container_check_path(const char *path, struct error *err);
/* Refuses, with STATUS_HOST, one that this engine cannot. */
bool container_check_mount(const struct engine *engine, const char *path, struct error *err);

/* Whether the user's flags mount something, so that a container may hold more than its image does. */
bool container_flags_mount(const struct strlist *flags);

/* Appends "run ... IMAGE". The entry point is /bin/sh, so its arguments follow. Files it makes are the caller's. */
void container_run_command(const struct engine *engine, const struct container *container, struct strlist *argv);

/* Kills and removes a container, even after a signal, and says whether one was running. */
bool container_remove(const char *program, const char *name);

/* One that does not exist counts as removed. */
bool container_remove_volume(const char *program, const char *volume, struct error *err);

/* Appends "build ... CONTEXT". */
void image_build_command(const struct engine *engine, const char *tag, const struct platform *platform,
                         const char *network, const char *context, struct strlist *argv);

/* The id of a local image, or NULL. */
char *image_id(const struct engine *engine, const char *image);
