/* What `env`, `setup` and `doctor --runtime` share. */
#pragma once

#include "cli/command.h"
#include "doctor/runtime.h"

#define SHELL_OPTION(type) \
    { \
        .name = "shell", .value = "SHELL", .choices = WORDS("sh", "bash", "zsh", "fish"), \
        .help = "The shell that reads the lines", BIND(type, shell) \
    }
#define COMPILER_OPTION(type) \
    { \
        .name = "compiler", .value = "PROGRAM", .env = "XLABUILD_COMPILER", .env_alias = "CXX", \
        .help = "The C++ compiler", BIND(type, compiler) \
    }
#define DEFAULT_COMPILER "c++"

/* With the user's variables filled in. */
struct runtime_host use_host(const char *compiler);

/* config_variant, but without an operand or XLA_TARGET the hardware decides. */
bool use_variant(const struct recipe *recipe, const char *operand, struct runtime_host *host, struct variant *variant,
                 struct error *err);

/*
 * The variables that point EXLA at `path` on this machine; a null value is one to unset. `recorded` are the
 * build's own NAME=value lines, or NULL. They stand in where no AMD GPU can be seen.
 */
NEVER_NULL json_t *use_variables(const struct subject *subject, const char *path, const json_t *recorded,
                                 struct runtime_host *host);
void use_print_variables(json_t *variables, const char *shell);
NEVER_NULL json_t *use_variables_json(json_t *variables);

NEVER_NULL json_t *use_checks_json(const struct checks *checks);
void use_print_checks(const struct checks *checks);
