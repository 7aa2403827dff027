#include "base/log.h"
#include "base/secrets.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

static bool flush_results(struct error *err)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    /* A reader that has seen enough, such as head, is owed no complaint. */
    if (errno == EPIPE)
        *err = (struct error){.status = STATUS_SIGNAL + SIGPIPE};
    return errno == EPIPE ? false : error_errno(err, "cannot write the result");
}

int main(int argc, char **argv)
{
    signals_install();
    secrets_add(env_text("GITHUB_TOKEN"));
    secrets_add(env_text("GH_TOKEN"));

    auto_error struct error err = {0};
    if (cli_run(argc, argv, &err) && flush_results(&err))
        return STATUS_OK;
    fflush(stdout);
    if (err.message)
        log_error(&err);
    return signals_received() ? STATUS_SIGNAL + signals_received() : err.status;
}
