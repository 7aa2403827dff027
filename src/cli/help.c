#include "cli/help.h"

#include "base/text.h"
#include "cli/options.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 100, OPTION_COLUMN = 28 };

/* Prints `text` from `column` on, wrapping to `indent`, and ends the line. */
static void print_wrapped(const char *text, int column, int indent)
{
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " \n");
        if (!first && column + 1 + length > WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        else if (!first)
            column += printf(" ");
        column += printf("%.*s", length, text);
        text += length + strspn(text + length, " ");
        if (*text == '\n') {
            putchar('\n');
            print_wrapped(text + 1, 0, indent);
            return;
        }
    }
    putchar('\n');
}

void help_overview(const char *family)
{
    if (!family)
        puts("xlabuild builds, checks and publishes prebuilt XLA archives.\n");
    printf("Usage: xlabuild %s%sCOMMAND [OPTIONS]\n", family ? family : "", family ? " " : "");
    auto_free char *prefix = family ? xformat("%s ", family) : xstrdup("");
    const char *section = NULL;
    for (const struct command *const *command = commands; *command; command++) {
        if (!text_starts((*command)->name, prefix))
            continue;
        if (!text_equal(section, (*command)->section))
            printf("\n%s:\n", section = (*command)->section);
        printf("  %-17s %s\n", (*command)->name, (*command)->summary);
    }
    puts("\nSee 'xlabuild COMMAND --help' for options and examples, and 'xlabuild --version' for versions.");
}

char *help_usage(const struct command *command)
{
    struct strbuf usage = {0};
    strbuf_addf(&usage, "xlabuild %s [OPTIONS]", command->name);
    if (command->operands)
        strbuf_addf(&usage, " %s", command->operands);
    if (command->rest)
        strbuf_addf(&usage, " [-- %s]", command->rest);
    return strbuf_take(&usage);
}

char *help_option_text(const struct option_spec *spec)
{
    struct strbuf text = {0};
    strbuf_add(&text, spec->help);
    for (const char *const *choice = spec->choices; choice && *choice; choice++)
        strbuf_addf(&text, "%s%s", choice == spec->choices ? ": " : ", ", *choice);
    if (spec->env)
        strbuf_addf(&text, " [%s%s%s]", spec->env, spec->env_alias ? ", " : "", spec->env_alias ? spec->env_alias : "");
    return strbuf_take(&text);
}

static void print_options(const struct option_spec *spec)
{
    for (; spec->name; spec++) {
        int column = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
        column += printf("--%s%s%s", spec->name, spec->value ? " " : "", spec->value ? spec->value : "");
        if (column >= OPTION_COLUMN - 1)
            printf("\n%*s", OPTION_COLUMN, "");
        else
            printf("%*s", OPTION_COLUMN - column, "");
        auto_free char *text = help_option_text(spec);
        print_wrapped(text, OPTION_COLUMN, OPTION_COLUMN);
    }
}

void help_command(const struct command *command)
{
    auto_free char *usage = help_usage(command);
    printf("Usage: %s\n\n%s.\n", usage, command->summary);
    if (command->description) {
        putchar('\n');
        print_wrapped(command->description, 0, 0);
    }
    const char *title = NULL;
    for (const struct option_group *group = command->groups; group && group->options; group++) {
        const char *wanted = group->title ? group->title : "Options";
        if (!text_equal(title, wanted))
            printf("\n%s:\n", title = wanted);
        print_options(group->options);
    }
    if (!text_equal(title, "Options"))
        puts("\nOptions:");
    print_options(common_options);
    puts("\nExamples:");
    for (const char *const *example = command->examples; *example; example++)
        printf("  %s\n", *example);
}
