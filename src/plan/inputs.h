/*
 * All that can change an archive, and nothing else: its fingerprint, and the
 * description that goes into the archive as build-info.json.
 *
 * Files count by content. Jobs, caches, paths, the time, --ca-cert and the
 * address of the git repository do not count.
 */
#pragma once

#include "base/sha256.h"
#include "plan/plan.h"
#include "recipe/resource.h"

struct inputs {
    json_t *description;
    char fingerprint[SHA256_HEX_SIZE];
    struct resource_listing source; /* of a source folder; its .resource is NULL for a commit */
    json_t *digests;                /* of every other resource */
};

/*
 * Reads the files that the plan names. `commit` is the source's revision in full,
 * or NULL for a folder. `host_toolchain` is the toolchain's key for a build on the
 * host, and NULL for one in a container, where the Dockerfile stands for it.
 * Unless this is a dry run, a source folder's digests are remembered, so the caller holds the work folder's lock.
 */
bool inputs_read(const struct plan *plan, const char *commit, const char *host_toolchain, struct inputs *inputs,
                 struct error *err);

/* Fails, naming it, if a patch or one of the recipe's files is no longer what inputs_read found. */
bool inputs_check_files(const struct plan *plan, const struct inputs *inputs, struct error *err);

void inputs_clear(struct inputs *inputs);
#define auto_inputs CLEANUP(inputs_clear)
