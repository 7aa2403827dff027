/* Where a build's folders are, on this machine and as a container sees them. */
#pragma once

#include "store/slot.h"

/* Names in the work folder. A build can write there, so this side follows no link in it. */
#define WORK_WORKSPACE "workspace"
#define WORK_HOME "home"
#define WORK_PROFILE "profile.json.gz"
#define WORK_EVENTS "build-events.json"
#define WORK_WEIGHTS "weights.txt"
#define WORK_CREDENTIALS "credentials.json"
#define WORK_CREDENTIAL_HELPER "credential-helper"
#define WORK_HEADER_LIST "headers.txt"
#define WORK_HEADERS "headers.tar"
#define WORK_LIBRARY_PREFIX "library-"
#define WORK_REPOSITORY_PREFIX "repository-"

enum { TOOLCHAIN_KEY_SIZE = 17 };

struct places {
    char *work;
    char *output; /* Bazel's output root */
    char *output_base;
    char *disk_cache;
    char *repositories;
    char *bazel;
    char silo[TOOLCHAIN_KEY_SIZE]; /* what Bazel files actions under */
};

/* Both replace what `places` held. `bazel` is its file on this machine, or NULL for the one on PATH. */
void places_on_host(const struct slot *slot, const char *bazel, const char *toolchain, struct places *places);
/* The same on every machine, so that cache entries are valid everywhere. */
void places_in_container(const char *bazel, struct places *places);

/* Makes the folders of places_on_host, and marks them as used. It says so if earlier work is of no use. */
bool places_make(const struct slot *slot, const struct places *here, struct error *err);

void places_clear(struct places *places);
#define auto_places CLEANUP(places_clear)
