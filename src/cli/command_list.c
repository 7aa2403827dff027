#include "base/text.h"
#include "cli/command.h"

/* Build */
extern const struct command docker_command;
extern const struct command build_command;
extern const struct command render_command;
extern const struct command shell_command;
extern const struct command targets_command;
extern const struct command cache_export_command;
extern const struct command cache_import_command;

/* Diagnose */
extern const struct command doctor_command;
extern const struct command explain_command;
extern const struct command cache_status_command;
extern const struct command cache_prune_command;
extern const struct command cache_clean_command;

/* Archives */
extern const struct command pack_command;
extern const struct command extract_command;
extern const struct command audit_command;
extern const struct command test_command;
extern const struct command checksum_command;

/* Release */
extern const struct command release_draft_command;
extern const struct command release_upload_command;
extern const struct command release_status_command;
extern const struct command release_publish_command;

/* Use */
extern const struct command setup_command;
extern const struct command env_command;
extern const struct command info_command;
extern const struct command fetch_command;

/* Maintain */
extern const struct command init_command;
extern const struct command bump_command;
extern const struct command completion_command;
extern const struct command manual_command;

// clang-format off
const struct command *const commands[] = {
    /* Build */
    &docker_command,
    &build_command,
    &render_command,
    &shell_command,
    &targets_command,
    &cache_export_command,
    &cache_import_command,

    /* Diagnose */
    &doctor_command,
    &explain_command,
    &cache_status_command,
    &cache_prune_command,
    &cache_clean_command,

    /* Archives */
    &pack_command,
    &extract_command,
    &audit_command,
    &test_command,
    &checksum_command,

    /* Release */
    &release_draft_command,
    &release_upload_command,
    &release_status_command,
    &release_publish_command,

    /* Use */
    &setup_command,
    &env_command,
    &info_command,
    &fetch_command,

    /* Maintain */
    &init_command,
    &bump_command,
    &completion_command,
    &manual_command,

    NULL,
};
// clang-format on

const struct command *command_find(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}
