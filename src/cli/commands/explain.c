#include "explain/explain.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "store/scan.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct explain_args {
    bool json;
};

/* A terminal holds no log, and nor does /dev/null, which is what scripts and CI often give. */
static bool stdin_has_log(void)
{
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 && !S_ISCHR(status.st_mode);
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct explain_args *args = call->args;
    const char *path = call->operands.count ? call->operands.items[0] : stdin_has_log() ? "-" : NULL;
    auto_free char *newest = NULL;
    if (!path && !scan_newest_log(&call->store, &newest, err))
        return false;

    bool from_stdin = text_equal(path, "-");
    const char *name = from_stdin ? "stdin" : path ? path : newest;
    auto_explanation struct explanation result = {0};
    if (!(from_stdin ? explain_fd(STDIN_FILENO, name, 0, &result, err) : explain_file(name, 0, &result, err)))
        return false;

    if (from_stdin && result.empty) {
        log_warn("nothing was piped in; most tools print their errors on stderr, so put '2>&1' before the pipe");
        /* ssh and many CI services give every command an empty pipe. */
        auto_error struct error none = {0};
        if (!call->operands.count && scan_newest_log(&call->store, &newest, &none)) {
            log_info("reading the newest build's log instead");
            name = newest;
            if (!explain_file(name, 0, &result, err))
                return false;
        }
    }

    if (args->json) {
        json_auto_t *json = explain_json(&result, name);
        output_json(json);
    } else {
        auto_free char *text = explain_text(&result, name);
        auto_free char *safe = log_safe(text);
        fputs(safe, stdout);
    }
    return true;
}

static const struct option_spec options[] = {
    OUTPUT_DIR_OPTION,
    JSON_OPTION(struct explain_args),
    {0},
};

const struct command explain_command = {
    .name = "explain",
    .section = "Diagnose",
    .operands = "[LOG]",
    .summary = "Find the first real cause of failure in a log, and its fix",
    .description = "The log may come from xlabuild, Bazel, Docker, Podman, Mix, a CI job or a program that uses EXLA, "
                   "and may be compressed, "
                   "or a zip of logs such as GitHub gives. "
                   "Without LOG it reads what is piped in, or else the newest build's log. "
                   "The exit status is 0 whenever the log could be read.",
    .examples = WORDS("xlabuild explain  # the newest build", "xlabuild explain builds/output/rocm-6.4/build.log",
                      "xlabuild explain --json ci.log.gz"),
    .most_operands = 1,
    .groups = GROUPS({.options = options}),
    .args_size = sizeof(struct explain_args),

    .run = run,
};
