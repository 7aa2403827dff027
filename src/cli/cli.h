/* From a command line to the command that it names. */
#pragma once

#include "base/error.h"

bool cli_run(int argc, char **argv, struct error *err);
