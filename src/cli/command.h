/*
 * A command and its options, said once: the tables drive parsing, help,
 * completions and the man page. Each command has a file, and a line in command_list.c.
 */
#pragma once

#include "base/error.h"
#include "base/strlist.h"
#include "recipe/recipe.h"
#include "store/layout.h"

#include <stdint.h>

enum option_kind {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char * */
    OPTION_LIST,     /* struct strlist; the option may be repeated */
    OPTION_NUMBER,   /* int, from .least to .most (0: no upper limit) */
    OPTION_SIZE,     /* uint64_t bytes */
    OPTION_DURATION, /* double seconds */
};

/* A table ends with {0}. The command line beats .env, which beats .env_alias. */
struct option_spec {
    const char *name;
    const char *value; /* its name in help; FILE, DIR and PATH also complete as such */
    const char *env;
    const char *env_alias; /* upstream's variable for the same setting */
    const char *const *choices;
    const char *help;
    size_t offset;
    enum option_kind kind;
    bool of_store; /* it is bound to the invocation's .store, and not to the command's own struct */
    int least;
    int most;
    char letter;
};

/* A row of such a table. */
#define OPTION(...) \
    { \
        __VA_ARGS__ \
    }

/* Stores an option in a member, whose type gives the option's kind. */
// clang-format off
#define BIND(type, member) \
    .offset = offsetof(type, member), \
    .kind = _Generic(((type *)0)->member, bool: OPTION_FLAG, const char *: OPTION_TEXT, struct strlist: OPTION_LIST, \
                     int: OPTION_NUMBER, uint64_t: OPTION_SIZE, double: OPTION_DURATION)
// clang-format on

/* A table whose struct lies at `offset` in a command's arguments, so that commands can share it. */
struct option_group {
    const char *title; /* NULL: "Options" */
    const struct option_spec *options;
    size_t offset;
};

#define GROUPS(...) ((const struct option_group[]){__VA_ARGS__, {0}})

struct invocation {
    void *args; /* the command's own struct, filled in */
    struct store store;
    struct strlist operands;
    struct strlist rest; /* what follows "--", for a command with .rest */
};

enum { ANY_NUMBER = 1 << 30 };

struct command {
    const char *name;     /* one word, or two: "release upload" */
    const char *section;  /* Build, Diagnose, Archives, Release, Use or Maintain */
    const char *operands; /* as in a usage line: "[TARGET]" */
    const char *rest;     /* what may follow "--"; without it those are operands */
    const char *summary;
    const char *description;
    const char *const *examples; /* whole command lines; one may end in "  # comment" */
    const char *const *operand_choices;
    size_t least_operands;
    size_t most_operands;
    const struct option_group *groups;
    size_t args_size;
    const void *defaults; /* copied into the arguments first; NULL means zeroes */
    bool (*run)(const struct invocation *call, struct error *err);
};

/* Every command, in the order of the help, then NULL. */
extern const struct command *const commands[];

/* NULL when no command has this name. */
const struct command *command_find(const char *name);

/* An archive's file name, for a command's examples. */
#define EXAMPLE_ARCHIVE(target) "xla_extension-" DEFAULT_XLA_VERSION "-x86_64-linux-gnu-" target ".tar.gz"

/* Rows that many tables share. The member is named `recipe`, `json` or `ca_cert`. */
#define RECIPE_OPTION(type) \
    { \
        .name = "recipe", .value = "NAME|FILE", .env = "XLABUILD_RECIPE", \
        .help = "A built-in recipe or a recipe file (default: ./xlabuild.json, else " RECIPE_DEFAULT ")", \
        BIND(type, recipe) \
    }
#define OUTPUT_DIR_OPTION \
    { \
        .name = "output-dir", .value = "DIR", .env = "XLABUILD_OUTPUT_DIR", \
        .help = "Where built archives and logs are (default: builds/output)", .of_store = true, \
        BIND(struct store, output_dir) \
    }
#define JSON_OPTION(type) \
    { \
        .name = "json", .help = "Print the result as JSON", BIND(type, json) \
    }
#define CA_CERT_OPTION(type) \
    { \
        .name = "ca-cert", .value = "FILE", .env = "XLABUILD_CA_CERT", \
        .help = "Also trust the certificate authorities in this PEM file", BIND(type, ca_cert) \
    }
