/*
 * A container engine that answers, and what it says of itself.
 *
 * Only this folder knows how Docker and Podman differ. The kind comes from the
 * engine's reply and not from its name, because `docker` may be Podman.
 */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

#include <stdint.h>

enum engine_kind { ENGINE_DOCKER, ENGINE_PODMAN };

struct engine {
    const char *program; /* one of engine_names */
    enum engine_kind kind;
    char *version;
    const char *arch; /* of the machine that runs the containers */
    char *storage;    /* the folder of its images, on that machine */
    uint64_t memory;
    int cpus;
    bool rootless;
    bool selinux;
    bool remaps_users;   /* Docker's userns-remap */
    bool limits_memory;  /* whether --memory has an effect */
    bool in_vm;          /* Docker Desktop, or any engine on a Mac */
    bool shares_folders; /* mounts go through a VM's file sharing, which is slow and gives root's files to the caller */
    bool remote;         /* reached over the network */
    bool snap;           /* Docker as a snap, which is confined */
    bool keeps_groups;   /* whether --group-add=keep-groups works */
    bool plain_mounts;   /* --mount knows no quotes */
};

/* "docker", "podman", NULL */
extern const char *const engine_names[];

/* Asks `choice`, or with NULL each engine in turn. Fails with STATUS_HOST and what each one said. */
bool engine_find(const char *choice, struct engine *engine, struct error *err);

/* For --dry-run: a rootful engine under the likeliest name. Nothing is asked. */
void engine_assume(const char *choice, struct engine *engine);

/* "Podman 4.3.1, rootless" */
NEVER_NULL char *engine_describe(const struct engine *engine);

/* Why this engine may be unable to read the absolute `path`, as a next step for the user; or NULL. */
const char *engine_confinement(const struct engine *engine, const char *path);

/* The names of the variables that choose a proxy, then NULL. An engine's own settings can set them in a container. */
extern const char *const engine_proxy_variables[];

void engine_clear(struct engine *engine);
#define auto_engine CLEANUP(engine_clear)
