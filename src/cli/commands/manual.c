/* The man page and docs/commands.md, made from the command tables. */
#include "base/text.h"
#include "cli/help.h"
#include "cli/manual_topics.h"
#include "cli/options.h"

static const char *const *cells_of(const struct strlist *list)
{
    return (const char *const *)list->items;
}

static void add_rows(struct strlist *cells, const struct option_spec *spec)
{
    for (; spec->name; spec++) {
        auto_free char *letter = spec->letter ? xformat("-%c, ", spec->letter) : xstrdup("");
        strlist_addf(cells, "%s--%s%s%s", letter, spec->name, spec->value ? " " : "", spec->value ? spec->value : "");
        strlist_add_owned(cells, help_option_text(spec));
    }
}

/* Lists the commands that have the table, in quotes, and returns the first of them. */
static const struct command *find_users(const struct option_spec *table, struct strlist *names)
{
    const struct command *first = NULL;
    for (const struct command *const *command = commands; *command; command++) {
        for (const struct option_group *group = (*command)->groups; group && group->options; group++) {
            if (group->options != table)
                continue;
            strlist_addf(names, "'%s'", (*command)->name);
            first = first ? first : *command;
        }
    }
    return first;
}

/* A titled table that several commands have is printed once, apart from them. */
static bool is_shared(const struct option_group *group)
{
    auto_strlist struct strlist users = {0};
    find_users(group->options, &users);
    return group->title && users.count > 1;
}

static void print_options(const struct markup *markup, const struct command *command)
{
    auto_strlist struct strlist cells = {0};
    auto_strlist struct strlist shared = {0};
    for (const struct option_group *group = command->groups; group && group->options; group++) {
        if (!is_shared(group))
            add_rows(&cells, group->options);
        else
            for (const struct option_spec *spec = group->options; spec->name; spec++)
                strlist_addf(&shared, "'--%s'", spec->name);
    }
    if (cells.count)
        markup->definitions("Option", "Meaning", cells_of(&cells));
    auto_free char *names = strlist_join(&shared, ", ");
    auto_free char *sentence = xformat("Shared options: %s.", names);
    if (shared.count)
        markup->paragraphs(sentence);
}

static void print_command(const struct markup *markup, const struct command *command)
{
    auto_free char *usage = help_usage(command);
    auto_free char *prose =
        xformat("'%s'\n%s.\n%s", usage, command->summary, command->description ? command->description : "");
    markup->heading(2, command->name);
    markup->paragraphs(prose);
    print_options(markup, command);
    markup->code(command->examples);
}

static void print_overview(const struct markup *markup)
{
    auto_strlist struct strlist cells = {0};
    for (const struct command *const *command = commands; *command; command++)
        strlist_push(&cells, (*command)->name, (*command)->summary);
    markup->heading(1, "Synopsis");
    markup->paragraphs("'xlabuild COMMAND [OPTIONS]'\n'xlabuild --version'");
    markup->definitions("Command", "What it does", cells_of(&cells));
}

static void print_commands(const struct markup *markup)
{
    const char *section = NULL;
    for (const struct command *const *command = commands; *command; command++) {
        auto_free char *title = xformat("Commands: %s", (*command)->section);
        if (!text_equal(section, (*command)->section))
            markup->heading(1, title);
        section = (*command)->section;
        print_command(markup, *command);
    }
}

static void print_table(const struct markup *markup, const char *users, const struct option_spec *table)
{
    auto_free char *sentence = xformat("For %s:", users);
    auto_strlist struct strlist cells = {0};
    add_rows(&cells, table);
    markup->paragraphs(sentence);
    markup->definitions("Option", "Meaning", cells_of(&cells));
}

static void print_shared_options(const struct markup *markup)
{
    markup->heading(1, "Shared options");
    print_table(markup, "every command", common_options);
    const char *title = NULL;
    for (const struct command *const *command = commands; *command; command++) {
        for (const struct option_group *group = (*command)->groups; group && group->options; group++) {
            auto_strlist struct strlist users = {0};
            if (!is_shared(group) || find_users(group->options, &users) != *command)
                continue;
            if (!text_equal(title, group->title))
                markup->heading(2, title = group->title);
            auto_free char *names = strlist_join(&users, ", ");
            print_table(markup, names, group->options);
        }
    }
}

struct manual_args {
    const char *format;
};

static bool run(const struct invocation *call, struct error *err)
{
    (void)err;
    const struct manual_args *args = call->args;
    const struct markup *markup = text_equal(args->format, "markdown") ? &markup_markdown : &markup_man;
    markup->start("build, check and publish prebuilt XLA archives");
    print_overview(markup);
    manual_print_conventions(markup);
    print_commands(markup);
    print_shared_options(markup);
    manual_print_reference(markup);
    return true;
}

static const struct option_spec options[] = {
    OPTION(.name = "format", .value = "NAME", .choices = WORDS("man", "markdown"), .help = "The markup (default: man)",
           BIND(struct manual_args, format)),
    {0},
};

const struct command manual_command = {
    .name = "manual",
    .section = "Maintain",
    .summary = "Print the manual of every command",
    .examples = WORDS("xlabuild manual  # to read it: xlabuild manual | man -l -", "xlabuild manual --format markdown"),
    .groups = GROUPS({.options = options}),
    .args_size = sizeof(struct manual_args),
    .run = run,
};
