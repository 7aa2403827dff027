#include "cli/complete.h"

#include "base/text.h"
#include "cli/config.h"
#include "cli/options.h"
#include "recipe/recipe.h"

#include <stdio.h>
#include <string.h>

struct answer {
    const char *typed;
    const char *paths;
    struct strlist lines;
};

/* What the finished words after a command's name amount to. */
struct line_so_far {
    const struct option_spec *wants_value;
    const char *recipe;
    size_t operands;
    bool after_dashes;
};

static void offer(struct answer *answer, const char *word, const char *description)
{
    auto_strbuf struct strbuf line = {0};
    strbuf_add(&line, word);
    if (description) {
        strbuf_add_char(&line, '\t');
        text_add_plain(&line, description, strcspn(description, "\t\n"));
    }
    if (text_starts(word, answer->typed))
        strlist_add_once(&answer->lines, line.data);
}

static void offer_all(struct answer *answer, const char *const *words)
{
    for (; words && *words; words++)
        offer(answer, *words, NULL);
}

/* `prefix` is "" or a first word and a space. */
static void offer_commands(struct answer *answer, const char *prefix)
{
    for (const struct command *const *command = commands; *command; command++) {
        const char *rest = text_after((*command)->name, prefix);
        auto_free char *word = rest ? xstrndup(rest, strcspn(rest, " ")) : NULL;
        if (word)
            offer(answer, word, strchr(rest, ' ') ? NULL : (*command)->summary);
    }
    if (*answer->typed == '-')
        offer_all(answer, *prefix ? WORDS("--help") : WORDS("--help", "--version"));
}

static void offer_table(struct answer *answer, const struct option_spec *spec)
{
    for (; spec->name; spec++) {
        auto_free char *word = xformat("--%s", spec->name);
        offer(answer, word, spec->help);
    }
}

static void offer_options(struct answer *answer, const struct command *command)
{
    for (const struct option_group *group = command->groups; group && group->options; group++)
        offer_table(answer, group->options);
    offer_table(answer, common_options);
}

/* The targets, or else the released platforms. Full names are offered when no plain target fits. */
static void offer_from_recipe(struct answer *answer, const char *choice, bool targets)
{
    auto_recipe struct recipe recipe = {0};
    auto_error struct error ignored = {0};
    if (!recipe_load(choice, &recipe, &ignored))
        return;
    json_each (name, value, json_at(recipe.json, targets ? "targets" : "release.platforms"))
        offer(answer, name, json_text(value, "description"));
    if (!targets || answer->lines.count)
        return;
    json_each (name, value, json_at(recipe.json, "release.platforms")) {
        auto_strlist struct strlist released = json_texts(json_at(value, "targets"));
        for (size_t i = 0; i < released.count; i++) {
            auto_free char *full = xformat("%s-%s", name, released.items[i]);
            offer(answer, full, NULL);
        }
    }
}

/* `kind` is the value's name in the help. */
static void offer_values(struct answer *answer, const char *kind, const char *recipe)
{
    if (text_among(kind, WORDS("FILE", "PATH", "ARCHIVE", "LOG", "PACK", "NAME|FILE")))
        answer->paths = "files";
    else if (text_equal(kind, "DIR"))
        answer->paths = "folders";
    else if (text_equal(kind, "ARCH"))
        offer_all(answer, WORDS("x86_64", "aarch64"));
    else if (text_among(kind, WORDS("TARGET", "PLATFORM")))
        offer_from_recipe(answer, recipe, text_equal(kind, "TARGET"));
    if (text_equal(kind, "NAME|FILE")) {
        auto_strlist struct strlist names = {0};
        recipe_builtin_names(&names);
        offer_all(answer, (const char *const *)names.items);
    }
}

static void offer_operand(struct answer *answer, const struct command *command, const struct line_so_far *so_far)
{
    auto_strlist struct strlist kinds = strlist_pieces(command->operands ? command->operands : "", " [].");
    if (so_far->operands >= command->most_operands || !kinds.count)
        offer_options(answer, command);
    else if (command->operand_choices && so_far->operands == 0)
        offer_all(answer, command->operand_choices);
    else
        offer_values(answer, kinds.items[so_far->operands < kinds.count ? so_far->operands : kinds.count - 1],
                     so_far->recipe);
}

static const struct option_spec *find_in_table(const struct option_spec *spec, const char *word)
{
    auto_free char *name = xstrndup(word, strcspn(word, "="));
    for (; spec->name; spec++)
        if (text_equal(text_after(name, "--"), spec->name) || (spec->letter && word[1] == spec->letter && !word[2]))
            return spec;
    return NULL;
}

/* The option that `word` names, if it is one that takes a value. */
static const struct option_spec *option_with_value(const struct command *command, const char *word)
{
    for (const struct option_group *group = command->groups; *word == '-' && group && group->options; group++) {
        const struct option_spec *spec = find_in_table(group->options, word);
        if (spec)
            return spec->kind == OPTION_FLAG ? NULL : spec;
    }
    return NULL;
}

static void read_word(const struct command *command, const char *word, struct line_so_far *so_far)
{
    if (so_far->wants_value) {
        if (text_equal(so_far->wants_value->name, "recipe"))
            so_far->recipe = word;
        so_far->wants_value = NULL;
    } else if (so_far->after_dashes || *word != '-' || !word[1]) {
        so_far->operands++;
    } else if (text_equal(word, "--")) {
        so_far->after_dashes = true;
    } else if ((so_far->wants_value = option_with_value(command, word)) && strchr(word, '=')) {
        read_word(command, strchr(word, '=') + 1, so_far);
    }
}

static void offer_arguments(struct answer *answer, const struct command *command, int count, char **words)
{
    struct line_so_far so_far = {.recipe = config_variable("XLABUILD_RECIPE")};
    for (int i = 0; i < count; i++)
        read_word(command, words[i], &so_far);
    bool is_option = !so_far.wants_value && !so_far.after_dashes && *answer->typed == '-';
    const char *equals = strchr(answer->typed, '=');
    if (is_option && equals && (so_far.wants_value = option_with_value(command, answer->typed)))
        answer->typed = equals + 1;

    if (so_far.wants_value && so_far.wants_value->choices)
        offer_all(answer, so_far.wants_value->choices);
    else if (so_far.wants_value)
        offer_values(answer, so_far.wants_value->value, so_far.recipe);
    else if (is_option)
        offer_options(answer, command);
    else if (!so_far.after_dashes || !command->rest)
        offer_operand(answer, command, &so_far);
}

static void offer_next(struct answer *answer, int count, char **words)
{
    auto_strbuf struct strbuf name = {0};
    for (int i = 0; i < count; i++) {
        if (text_equal(words[i], "help"))
            continue;
        strbuf_add(&name, words[i]);
        const struct command *command = command_find(name.data);
        if (command) {
            offer_arguments(answer, command, count - i - 1, words + i + 1);
            return;
        }
        strbuf_add_char(&name, ' ');
    }
    offer_commands(answer, strbuf_text(&name));
}

void complete_print(int count, char **words)
{
    struct answer answer = {.typed = count ? words[count - 1] : "", .paths = "none"};
    offer_next(&answer, count - 1, words);
    puts(answer.paths);
    for (size_t i = 0; i < answer.lines.count; i++)
        puts(answer.lines.items[i]);
    strlist_clear(&answer.lines);
}
