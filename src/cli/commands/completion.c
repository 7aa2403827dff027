#include "base/embedded.h"
#include "cli/command.h"

#include <stdio.h>

static bool run(const struct invocation *call, struct error *err)
{
    (void)err;
    auto_free char *path = xformat("src/cli/shells/xlabuild.%s", call->operands.items[0]);
    fputs(embedded_find(path)->data, stdout);
    return true;
}

const struct command completion_command = {
    .name = "completion",
    .section = "Maintain",
    .operands = "SHELL",
    .summary = "Print the completion script for bash, zsh or fish",
    .description = "It completes commands, options, their values, files, and the targets of the recipe in use. The "
                   "packages and 'cmake --install' put these scripts in place already.",
    .examples = WORDS("xlabuild completion bash  # in ~/.bashrc: eval \"$(xlabuild completion bash)\"",
                      "xlabuild completion zsh  # in ~/.zshrc, after compinit: eval \"$(xlabuild completion zsh)\"",
                      "xlabuild completion fish  # in config.fish: xlabuild completion fish | source"),
    .operand_choices = WORDS("bash", "zsh", "fish"),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
