/* Where a build's folders are, on this machine and as a container sees them. */
#pragma once

#include "plan/plan.h"

/* Names in the work folder. A build can write there, so this side follows no link in it. */
#define WORK_WORKSPACE "workspace"
#define WORK_HOME "home"
#define WORK_PROFILE "profile.json.gz"
#define WORK_EVENTS "build-events.json"
#define WORK_CREDENTIALS "credentials.json"
#define WORK_CREDENTIAL_HELPER "credential-helper"
#define WORK_HEADER_LIST "headers.txt"
#define WORK_HEADERS "headers.tar"
#define WORK_LIBRARY_PREFIX "library-"
#define WORK_REPOSITORY_PREFIX "repository-"

struct places {
    char *work;
    char *output; /* Bazel's output root */
    char *disk_cache;
    char *repositories;
    char *bazel;
};

void places_on_host(const struct plan *plan, const char *toolchain, struct places *places);
/* The same on every machine, so that cache entries are valid everywhere. */
void places_in_container(const struct plan *plan, struct places *places);

void places_clear(struct places *places);
#define auto_places CLEANUP(places_clear)
