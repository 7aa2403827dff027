/* Uploading files to a release, each with its ".sha256" beside it. */
#pragma once

#include "recipe/recipe.h"
#include "release/converge.h"
#include "store/layout.h"

struct upload_file {
    char *path;
    const char *name;
    bool done; /* the rest is set once it is */
    enum asset_outcome outcome;
    json_int_t id;
    json_int_t sidecar_id; /* 0 for a file that gets none */
    uint64_t size;
    char sha256[SHA256_HEX_SIZE];
};

/* Start from {0}. */
struct upload {
    struct upload_file *files;
    size_t count;
    struct release release; /* where they went */
};

void upload_clear(struct upload *upload);
#define auto_upload CLEANUP(upload_clear)

/* Appends the paths of the recipe's archives in the output folder. Finding none is an error. */
bool upload_find_archives(const struct recipe *recipe, const struct store *store, struct strlist *paths,
                          struct error *err);

/* Takes the files, after every check that needs neither their bytes nor the network. */
bool upload_prepare(struct upload *upload, const struct strlist *paths, struct error *err);

/* Makes the draft if need be. It succeeds only if every file is there, and else names those that are not. */
bool upload_run(struct upload *upload, struct github *github, const struct release_choice *choice, bool clobber,
                struct error *err);
