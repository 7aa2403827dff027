#include "cli/command.h"

/* Build */
extern const struct command targets_command;

/* Diagnose */

/* Archives */
extern const struct command pack_command;

/* Release */

/* Use */

/* Maintain */

// clang-format off
const struct command *const commands[] = {
    /* Build */
    &targets_command,

    /* Diagnose */

    /* Archives */
    &pack_command,

    /* Release */

    /* Use */

    /* Maintain */

    NULL,
};
// clang-format on
