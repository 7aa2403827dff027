/* The parts of the manual that belong to no one command. */
#pragma once

#include "cli/markup.h"

/* How options are read, and what goes to each stream. */
void manual_print_conventions(const struct markup *markup);

/* Exit statuses, variables and files. */
void manual_print_reference(const struct markup *markup);
