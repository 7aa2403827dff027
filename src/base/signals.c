#include "base/signals.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_int received;

static void remember(int number)
{
    int none = 0;
    atomic_compare_exchange_strong(&received, &none, number);
}

void signals_install(void)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = remember};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        struct sigaction before;
        sigaction(stops[i], NULL, &before);
        bool under_nohup = stops[i] == SIGHUP && before.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(stops[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Left ignored by our parent, it would make the kernel drop every child's exit status. */
    signal(SIGCHLD, SIG_DFL);
}

int signals_received(void)
{
    return atomic_load(&received);
}

bool signals_check(struct error *err)
{
    int number = signals_received();
    if (!number)
        return true;
    const char *name = number == SIGINT ? "SIGINT" : number == SIGTERM ? "SIGTERM" : "SIGHUP";
    return error_set(err, STATUS_SIGNAL + number, "stopped by %s", name);
}

void signals_reraise(void)
{
    int number = signals_received();
    if (!number)
        return;
    signal(number, SIG_DFL);
    raise(number);
}

bool signals_sleep(double seconds, struct error *err)
{
    double end = clock_seconds() + seconds;
    while (!signals_received() && seconds > 0) {
        poll(NULL, 0, seconds > 0.1 ? 100 : (int)(seconds * 1000) + 1);
        seconds = end - clock_seconds();
    }
    return signals_check(err);
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
