/* Help on stdout, made from the command tables. */
#pragma once

#include "cli/command.h"

/* Lists the commands: all, or with `family` ("release") those under that word. */
void help_overview(const char *family);

void help_command(const struct command *command);

/* "xlabuild docker [OPTIONS] TARGET... [-- BAZEL_FLAG...]" */
NEVER_NULL char *help_usage(const struct command *command);

/* An option's help, with its choices and variables. */
NEVER_NULL char *help_option_text(const struct option_spec *spec);
