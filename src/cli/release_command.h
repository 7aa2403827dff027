/* What the commands that talk to GitHub share: their options, and finding the release that these name. */
#pragma once

#include "cli/command.h"
#include "cli/output.h"
#include "github/release.h"
#include "recipe/recipe.h"

struct release_args {
    const char *recipe;
    const char *repo;
    const char *tag;
    const char *release_id;

    bool dry_run;
    bool json;
    struct github_access access;
};

#define RELEASE_ARGS_DEFAULT \
    { \
        .access.network.retries = HTTP_DEFAULT_RETRIES \
    }

/* Tables over struct release_args. A command adds one of the two --repo tables. */
extern const struct option_spec release_options[];
extern const struct option_spec named_repository_options[];
extern const struct option_spec default_repository_options[];
extern const struct option_spec dry_run_options[];
extern const struct option_spec network_options[];

/* The groups of a command whose arguments begin with a struct release_args. */
#define RELEASE_GROUPS(repository_table) \
    {.options = (repository_table)}, {.options = release_options}, \
    { \
        .title = "Network", .options = network_options, .offset = offsetof(struct release_args, access.network) \
    }

/* Start from {0}. */
struct release_context {
    struct recipe recipe;
    char *recipe_tag;
    struct release_choice choice;
    struct github_access access; /* with the token */
    struct github github;
};

void release_context_clear(struct release_context *context);
#define auto_release_context CLEANUP(release_context_clear)

/* Fills all but context->github. */
bool release_context_choose(struct release_context *context, const struct release_args *args, struct error *err);

enum release_access { RELEASE_READ, RELEASE_WRITE };

/* Fills all of it. No repository is assumed, and writing needs a token. */
bool release_context_open(struct release_context *context, const struct release_args *args, enum release_access access,
                          struct error *err);

/* The members that every --json result about a release begins with. */
NEVER_NULL json_t *release_context_describe(const struct release_context *context, const struct release *release);

/* Prints the result or the table, and under GitHub Actions adds the table to the step's summary. */
void release_report(const json_t *result, const struct table *table, bool as_json);
