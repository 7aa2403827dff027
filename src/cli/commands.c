#include "cli/command.h"

/* Build */
extern const struct command targets_command;

/* Diagnose */
extern const struct command explain_command;

/* Archives */
extern const struct command pack_command;

/* Release */

/* Use */

/* Maintain */
extern const struct command init_command;

// clang-format off
const struct command *const commands[] = {
    /* Build */
    &targets_command,

    /* Diagnose */
    &explain_command,

    /* Archives */
    &pack_command,

    /* Release */

    /* Use */

    /* Maintain */
    &init_command,

    NULL,
};
// clang-format on
