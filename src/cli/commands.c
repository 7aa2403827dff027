#include "cli/command.h"

/* Build */
extern const struct command targets_command;

/* Diagnose */

/* Archives */

/* Release */

/* Use */

/* Maintain */

// clang-format off
const struct command *const commands[] = {
    /* Build */
    &targets_command,

    /* Diagnose */

    /* Archives */

    /* Release */

    /* Use */

    /* Maintain */

    NULL,
};
// clang-format on
