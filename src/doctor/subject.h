/* What is to be used on this machine: an archive, or else what a recipe's target would give. */
#pragma once

#include "recipe/runtime.h"
#include "recipe/variant.h"

/* Start from {0}. The recipe must outlive it. */
struct subject {
    const struct recipe *recipe;
    struct variant variant;
    char *path;       /* NULL without an archive */
    json_t *info;     /* the archive's build-info.json, or what could be told without one; may be NULL */
    json_t *settings; /* the variant's, with the variables of .info */
    struct runtime_needs needs;
};

/* Reads nothing. `path` and `info` may be NULL. */
bool subject_make(struct subject *subject, const struct recipe *recipe, const struct variant *variant, const char *path,
                  json_t *info, struct error *err);

/* For an archive whose variant is known. */
bool subject_read(struct subject *subject, const struct recipe *recipe, const struct variant *variant, const char *path,
                  struct error *err);

/*
 * For an archive from anywhere, under any name. Unless `keep_recipe`, a built-in recipe that knows it replaces
 * `recipe`. `wanted` may be NULL; it stands for what the archive does not say, and must agree with what it does.
 */
bool subject_identify(struct subject *subject, struct recipe *recipe, bool keep_recipe, const char *wanted,
                      const char *path, struct error *err);

/* One of its variables, such as "gfx", or NULL. */
const char *subject_variable(const struct subject *subject, const char *name);

void subject_clear(struct subject *subject);
#define auto_subject CLEANUP(subject_clear)
