/* Reading a command line and the environment into a command's arguments. Errors have STATUS_USAGE. */
#pragma once

#include "cli/command.h"

/* What every command takes. */
struct common_args {
    bool help;
    bool quiet;
    bool verbose;
};

extern const struct option_spec common_options[];

/* argv[0] is the command's last word. Text options point into argv and the environment. */
bool options_parse(const struct command *command, int argc, char **argv, struct invocation *call,
                   struct common_args *common, struct error *err);

void options_release(const struct command *command, struct invocation *call);
