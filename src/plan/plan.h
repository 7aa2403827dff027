/*
 * A recipe resolved for one target, platform and set of options.
 *
 * Making a plan writes nothing, and needs neither an engine nor the network. It
 * refuses what cannot work. --dry-run, render, shell, doctor and the real build
 * all read the same plan. The recipe and the options must outlive it.
 */
#pragma once

#include "plan/options.h"
#include "plan/remote.h"
#include "recipe/variant.h"

/* Stands for Bazel's HOME in .flags, which keeps a host's path out of the fingerprint. */
#define PLAN_HOME "%HOME%"
/* The file in an image's context that holds --ca-cert. */
#define PLAN_CA_FILE "xlabuild-ca.crt"
/* The next step when --offline finds something missing. */
#define PLAN_OFFLINE_HINT "run once without --offline; --analyze-only fetches all that a build needs"

struct plan {
    const struct recipe *recipe;
    const struct build_options *options;
    struct variant variant;
    const char *mode;
    /* The variant's settings, with the options and the environment folded in and each template filled. */
    json_t *settings;

    struct strlist flags;        /* the recipe's Bazel flags and the mode */
    struct strlist user_flags;   /* see user_flags.h */
    struct strlist labels;       /* what Bazel builds */
    struct strlist engine_flags; /* XLA_DOCKER_FLAGS */
    struct strlist run_env;      /* "NAME=value", to set where the archive is used */
    struct remote remote;

    /* These three are NULL for a build on the host. */
    char *dockerfile;
    char *dockerfile_without_ca;
    char *image;

    char *bazel; /* the file on this machine; NULL means the "bazel" on the runner's PATH */
    char *slot;
    char *slot_folder; /* the log, the profile and the record of the last build */
    char *archive;
    char *cache;
    char *work; /* in the cache: the workspace, and what a step exports */
};

/*
 * `operand` is a TARGET, or NULL. Errors have STATUS_USAGE or STATUS_HOST. A plan
 * that fails has its paths all the same, unless the target or the platform is at fault.
 */
bool plan_make(const struct recipe *recipe, const struct build_options *options, const char *operand, struct plan *plan,
               struct error *err);

/* Whether .bazel is a download, from the settings' bazel.url. */
bool plan_downloads_bazel(const struct plan *plan);
/* Its name at Bazel's makers, which is also the key of its checksum: "7.7.0-linux-x86_64". */
NEVER_NULL char *plan_bazel_release(const struct plan *plan);

/* A size under "needs", or 0. */
uint64_t plan_need(const struct plan *plan, const char *name);

void plan_clear(struct plan *plan);
#define auto_plan CLEANUP(plan_clear)
