#include "cli/options.h"

#include "base/suggest.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/config.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

const struct option_spec common_options[] = {
    OPTION(.name = "verbose", .letter = 'v', .help = "Show more, Bazel's own output included",
           BIND(struct common_args, verbose)),
    OPTION(.name = "quiet", .letter = 'q', .help = "Show only results, warnings and errors",
           BIND(struct common_args, quiet)),
    OPTION(.name = "help", .letter = 'h', .help = "Show this help", BIND(struct common_args, help)),
    {0},
};

enum { MOST_OPTIONS = 64, OPERAND = 1, FIRST_LONG = 256 };

struct parser {
    const struct command *command;
    struct store *store;
    struct binding {
        const struct option_spec *spec;
        void *place;
        bool given;
    } bindings[MOST_OPTIONS];
    size_t count;
};

static void bind_table(struct parser *parser, const struct option_spec *spec, void *base)
{
    for (; spec->name && parser->count < MOST_OPTIONS; spec++)
        parser->bindings[parser->count++] =
            (struct binding){spec, (char *)(spec->of_store ? parser->store : base) + spec->offset, false};
}

static bool store_flag(const char *text, bool *flag, struct error *err)
{
    auto_free char *word = text_lower(text_trimmed(text));
    *flag = text_among(word, WORDS("1", "true", "yes", "on"));
    return *flag || text_among(word, WORDS("0", "false", "no", "off")) ||
           error_set(err, STATUS_USAGE, "expected true or false, found '%s'", text);
}

static bool store_number(const struct option_spec *spec, const char *text, int *number, struct error *err)
{
    uint64_t value = 0;
    int most = spec->most ? spec->most : INT_MAX;
    if (!parse_count(text, &value) || value < (uint64_t)spec->least || value > (uint64_t)most)
        return error_set(err, STATUS_USAGE, "expected a whole number from %d to %d, found '%s'", spec->least, most,
                         text);
    *number = (int)value;
    return true;
}

/* A small number without a unit is a slip: as bytes, `--max-size 50` would empty the cache. */
static bool store_size(const char *text, uint64_t *bytes, struct error *err)
{
    if (!parse_size(text, bytes))
        return error_set(err, STATUS_USAGE, "expected a size such as 512M or 16G, found '%s'", text);
    if (text_only(text, TEXT_DIGITS ". ") && strpbrk(text, "123456789") && *bytes < MIB)
        return error_set(err, STATUS_USAGE, "'%s' needs a unit, as in 512M or 16G", text);
    return true;
}

static bool store(struct binding *binding, const char *text, struct error *err)
{
    const struct option_spec *spec = binding->spec;
    binding->given = true;
    if (!*text)
        return error_set(err, STATUS_USAGE, "the value is empty");
    if (spec->choices && !text_among(text, spec->choices)) {
        auto_strlist struct strlist choices = strlist_from(spec->choices);
        error_set(err, STATUS_USAGE, "unknown value '%s'", text);
        return suggest_hint(err, text, &choices);
    }
    switch (spec->kind) {
    case OPTION_FLAG:
        return store_flag(text, binding->place, err);
    case OPTION_TEXT:
        *(const char **)binding->place = text;
        break;
    case OPTION_LIST:
        strlist_add(binding->place, text);
        break;
    case OPTION_NUMBER:
        return store_number(spec, text, binding->place, err);
    case OPTION_SIZE:
        return store_size(text, binding->place, err);
    case OPTION_DURATION:
        return (parse_duration(text, binding->place) && *(double *)binding->place > 0) ||
               error_set(err, STATUS_USAGE, "expected a time such as 90m or 5h20m, found '%s'", text);
    }
    return true;
}

static bool point_to_help(const struct command *command, struct error *err)
{
    return error_hint(err, "see 'xlabuild %s --help'", command->name);
}

/* getopt_long would take any abbreviation, which scripts would then rely on. */
static bool check_spelling(const struct parser *parser, const char *word, struct error *err)
{
    auto_free char *typed = xstrndup(word, strcspn(word, "="));
    auto_strlist struct strlist names = {0};
    for (size_t i = 0; i < parser->count; i++)
        strlist_addf(&names, "--%s", parser->bindings[i].spec->name);
    if (strlist_has(&names, typed))
        return true;
    error_set(err, STATUS_USAGE, "'%s' has no option '%s'", parser->command->name, typed);
    const char *nearest = suggest_nearest(typed, &names);
    if (nearest)
        return error_hint(err, "did you mean '%s'?", nearest);
    if (parser->command->rest)
        return error_hint(err, "put Bazel's flags after '--', or see 'xlabuild %s --help'", parser->command->name);
    return point_to_help(parser->command, err);
}

static bool take_option(struct parser *parser, int code, const char *word, struct error *err)
{
    if (code == ':')
        error_set(err, STATUS_USAGE, "'%s' needs a value", word);
    else if (code == '?' && text_starts(word, "--"))
        error_set(err, STATUS_USAGE, "'%.*s' takes no value", (int)strcspn(word, "="), word);
    else if (code == '?')
        error_set(err, STATUS_USAGE, "'%s' has no option '%s'", parser->command->name, word);
    for (size_t i = 0; i < parser->count; i++) {
        struct binding *binding = &parser->bindings[i];
        if (code != FIRST_LONG + (int)i && code != binding->spec->letter)
            continue;
        if (store(binding, binding->spec->kind == OPTION_FLAG ? "true" : optarg, err))
            return true;
        error_context(err, "--%s", binding->spec->name);
    }
    return point_to_help(parser->command, err);
}

static bool read_arguments(struct parser *parser, int argc, char **argv, struct invocation *call, struct error *err)
{
    struct option longs[MOST_OPTIONS + 1] = {{0}};
    auto_strbuf struct strbuf shorts = {0};
    strbuf_add(&shorts, "-:");
    for (size_t i = 0; i < parser->count; i++) {
        const struct option_spec *spec = parser->bindings[i].spec;
        bool flag = spec->kind == OPTION_FLAG;
        longs[i] = (struct option){spec->name, flag ? no_argument : required_argument, NULL, FIRST_LONG + (int)i};
        if (spec->letter)
            strbuf_addf(&shorts, "%c%s", spec->letter, flag ? "" : ":");
    }
    opterr = 0;
    while (optind < argc && !text_equal(argv[optind], "--")) {
        const char *word = argv[optind];
        if (text_starts(word, "--") && !check_spelling(parser, word, err))
            return false;
        int code = getopt_long(argc, argv, shorts.data, longs, NULL);
        if (code == OPERAND)
            strlist_add(&call->operands, optarg);
        else if (!take_option(parser, code, word, err))
            return false;
    }
    for (int i = optind + 1; i < argc; i++)
        strlist_add(parser->command->rest ? &call->rest : &call->operands, argv[i]);
    return true;
}

static bool read_environment(struct parser *parser, struct error *err)
{
    for (size_t i = 0; i < parser->count; i++) {
        struct binding *binding = &parser->bindings[i];
        const char *names[] = {binding->spec->env, binding->spec->env_alias};
        for (size_t j = 0; j < COUNT_OF(names); j++)
            if (!binding->given && names[j] && config_variable(names[j]) &&
                !store(binding, config_variable(names[j]), err))
                return error_context(err, "%s", names[j]);
    }
    return true;
}

static bool check_operands(const struct command *command, const struct strlist *operands, struct error *err)
{
    if (operands->count < command->least_operands)
        error_set(err, STATUS_USAGE, "'%s' needs %s", command->name, command->operands);
    else if (operands->count > command->most_operands)
        error_set(err, STATUS_USAGE, "unexpected argument '%s'", operands->items[command->most_operands]);
    else if (!command->operand_choices || !operands->count || text_among(operands->items[0], command->operand_choices))
        return true;
    else
        error_set(err, STATUS_USAGE, "unknown %.*s '%s'", (int)strcspn(command->operands, " "), command->operands,
                  operands->items[0]);
    if (!command->operand_choices || operands->count > command->most_operands)
        return point_to_help(command, err);
    auto_strlist struct strlist choices = strlist_from(command->operand_choices);
    return suggest_hint(err, operands->count ? operands->items[0] : "", &choices);
}

bool options_parse(const struct command *command, int argc, char **argv, struct invocation *call,
                   struct common_args *common, struct error *err)
{
    call->args = xcalloc(1, command->args_size);
    if (command->defaults)
        memcpy(call->args, command->defaults, command->args_size);
    call->store.xla_cache_dir = config_variable("XLA_CACHE_DIR");
    struct parser parser = {.command = command, .store = &call->store};
    for (const struct option_group *group = command->groups; group && group->options; group++)
        bind_table(&parser, group->options, (char *)call->args + group->offset);
    bind_table(&parser, common_options, common);
    return read_arguments(&parser, argc, argv, call, err) &&
           (common->help || (read_environment(&parser, err) && check_operands(command, &call->operands, err)));
}

void options_release(const struct command *command, struct invocation *call)
{
    for (const struct option_group *group = command->groups; group && group->options; group++)
        for (const struct option_spec *spec = group->options; spec->name; spec++)
            if (spec->kind == OPTION_LIST)
                strlist_clear((void *)((char *)call->args + group->offset + spec->offset));
    free(call->args);
    strlist_clear(&call->operands);
    strlist_clear(&call->rest);
}
