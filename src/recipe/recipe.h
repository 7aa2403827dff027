/*
 * Loading a recipe: the JSON file that holds every pin of a build.
 *
 * A loaded recipe has passed the schema, is merged over those that it extends,
 * and names each file as a resource (resource.h). docs/recipes.md has the format.
 */
#pragma once

#include "base/json.h"

/* CMakeLists.txt defines the versions. */
#define RECIPE_DEFAULT "xla-" DEFAULT_XLA_VERSION
#define RECIPE_LOCAL_FILE "xlabuild.json"

struct recipe {
    char *origin; /* the file, as a resource */
    json_t *json;
    const char *name;
    const char *version;
    const char *archive; /* the start of an archive's file name, and its top folder */
};

/*
 * `choice` is a built-in name or a file. NULL means xlabuild.json in the current
 * folder, which is announced, or else the default. Errors have STATUS_USAGE.
 */
bool recipe_load(const char *choice, struct recipe *recipe, struct error *err);

/* The same in silence, and although files that it names are missing: enough to tell where its archives lie. */
bool recipe_load_without_files(const char *choice, struct recipe *recipe, struct error *err);

void recipe_clear(struct recipe *recipe);
#define auto_recipe CLEANUP(recipe_clear)

/* Appends the names of the built-in recipes. */
void recipe_builtin_names(struct strlist *names);

/* "v<version>" */
NEVER_NULL char *recipe_tag(const struct recipe *recipe);
