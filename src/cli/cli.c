#include "cli/cli.h"

#include "base/log.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/complete.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/version.h"

#include <string.h>

/* The words that may follow `prefix`, which is "" or a first word and a space. */
static void next_words(const char *prefix, struct strlist *words)
{
    for (const struct command *const *command = commands; *command; command++) {
        const char *rest = text_after((*command)->name, prefix);
        auto_free char *word = rest ? xstrndup(rest, strcspn(rest, " ")) : NULL;
        if (word)
            strlist_add_once(words, word);
    }
}

/* For a word that means a command, but is not spelled like its first word. */
static const char *command_meant(const char *word)
{
    if (text_equal(word, "podman"))
        return "docker --engine podman";
    if (text_equal(word, "version"))
        return "--version";
    auto_free char *ending = xformat(" %s", word);
    const char *meant = NULL;
    for (const struct command *const *command = commands; *command; command++) {
        if (!text_ends((*command)->name, ending))
            continue;
        if (meant)
            return NULL;
        meant = (*command)->name;
    }
    return meant;
}

static bool run_command(const struct command *command, int argc, char **argv, bool help, struct error *err)
{
    struct invocation call = {0};
    struct common_args common = {.help = help};
    bool done = options_parse(command, argc, argv, &call, &common, err);
    log_set_level(common.verbose ? LOG_VERBOSE : common.quiet ? LOG_QUIET : LOG_NORMAL);
    if (done && common.help)
        help_command(command);
    else if (done)
        done = command->run(&call, err);
    options_release(command, &call);
    return done;
}

static bool asks_for_help(const char *word)
{
    return text_among(word, WORDS("--help", "-h", "help"));
}

/* `family` is the first word of a two-word command, or NULL; argv[0] is the word before the next. */
static bool dispatch(const char *family, int argc, char **argv, bool help, struct error *err)
{
    if (argc > 1 && asks_for_help(argv[1]))
        return dispatch(family, argc - 1, argv + 1, true, err);
    if (argc < 2 && help) {
        help_overview(family);
        return true;
    }
    auto_free char *prefix = family ? xformat("%s ", family) : xstrdup("");
    auto_strlist struct strlist words = {0};
    next_words(prefix, &words);
    if (argc < 2 || argv[1][0] == '-') {
        error_set(err, STATUS_USAGE, "a command must follow 'xlabuild%s%s'", family ? " " : "", family ? family : "");
        return family ? suggest_hint(err, "", &words) : error_hint(err, "see 'xlabuild --help'");
    }
    auto_free char *name = xformat("%s%s", prefix, argv[1]);
    if (!strlist_has(&words, argv[1])) {
        error_set(err, STATUS_USAGE, "unknown command '%s'", name);
        const char *meant = family ? NULL : command_meant(argv[1]);
        return meant ? error_hint(err, "did you mean 'xlabuild %s'?", meant) : suggest_hint(err, argv[1], &words);
    }
    const struct command *command = command_find(name);
    return command ? run_command(command, argc - 1, argv + 1, help, err)
                   : dispatch(name, argc - 1, argv + 1, help, err);
}

bool cli_run(int argc, char **argv, struct error *err)
{
    if (argc == 2 && text_equal(argv[1], "--version")) {
        version_print();
        return true;
    }
    if (argc > 1 && text_equal(argv[1], "__complete")) {
        complete_print(argc - 2, argv + 2);
        return true;
    }
    return dispatch(NULL, argc, argv, false, err);
}
