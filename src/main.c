#include "base/log.h"
#include "base/signals.h"
#include "cli/cli.h"
#include "cli/config.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/*
 * A file that took the number of a closed stream would get that stream's text.
 * Input and results are opened the wrong way round, so that using them still fails.
 */
static bool fill_closed_streams(struct error *err)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd == STDOUT_FILENO ? O_RDONLY : O_WRONLY) != fd)
            return error_errno(err, "cannot open '/dev/null'");
    return true;
}

static bool flush_results(struct error *err)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    /* A reader that has seen enough, such as head, is owed no complaint. */
    if (errno == EPIPE)
        *err = (struct error){.status = STATUS_SIGNAL + SIGPIPE};
    return errno == EPIPE ? false : error_errno(err, "cannot write the result");
}

static int run(int argc, char **argv)
{
    signals_install();
    config_start();

    auto_error struct error err = {0};
    if (fill_closed_streams(&err) && cli_run(argc, argv, &err) && flush_results(&err))
        return STATUS_OK;
    fflush(stdout);
    if (err.message)
        log_error(&err);
    return err.status;
}

int main(int argc, char **argv)
{
    int status = run(argc, argv);
    signals_reraise();
    return signals_received() ? STATUS_SIGNAL + signals_received() : status;
}
