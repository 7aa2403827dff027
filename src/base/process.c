#include "base/process.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif

static const double grace_seconds = 4;
static const double question_seconds = 20;
enum { LONGEST_LINE = 1 << 20, MOST_COLLECTED = 256 << 20, QUOTED_LINES = 8 };

struct channel {
    int ours;
    int theirs;
};

static void channel_close(struct channel *channel)
{
    fs_close(&channel->ours);
    fs_close(&channel->theirs);
}

static bool channel_open(struct channel *channel, struct error *err)
{
    int ends[2];
    if (pipe(ends) != 0)
        return error_errno(err, "cannot make a pipe");
    *channel = (struct channel){ends[0], ends[1]};
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return true;
}

static bool names_variable(const struct strlist *changes, const char *entry)
{
    size_t length = strcspn(entry, "=");
    for (size_t i = 0; changes && i < changes->count; i++)
        if (strcspn(changes->items[i], "=") == length && strncmp(changes->items[i], entry, length) == 0)
            return true;
    return false;
}

static void build_environment(const struct process *process, struct strlist *env)
{
    for (char **entry = environ; *entry; entry++)
        if (!names_variable(process->env, *entry))
            strlist_add(env, *entry);
    for (size_t i = 0; process->env && i < process->env->count; i++)
        if (strchr(process->env->items[i], '='))
            strlist_add(env, process->env->items[i]);
}

static bool spawn(const struct process *process, int out, int errors, pid_t *child, struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (!process->interactive) {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    }
    if (process->folder)
        posix_spawn_file_actions_addchdir_np(&actions, process->folder);

    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    auto_strlist struct strlist env = {0};
    build_environment(process, &env);
    char *nothing[] = {NULL};
    char **argv = process->argv->items;
    int cause = posix_spawnp(child, argv[0], &actions, &attributes, argv, env.count ? env.items : nothing);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause == 0 || error_set(err, STATUS_HOST, "cannot start '%s': %s", argv[0], strerror(cause));
}

/* Hands over each whole line in `out`, and with `all` the rest too. */
static void deliver_lines(struct process *process, bool all)
{
    struct strbuf *pending = &process->out;
    size_t start = 0;
    for (size_t at = 0; at < pending->length; at++) {
        if (pending->data[at] == '\0')
            pending->data[at] = ' ';
        if (pending->data[at] == '\n') {
            pending->data[at] = '\0';
            process->on_line(process->context, pending->data + start);
            start = at + 1;
        }
    }
    if (start < pending->length && (all || pending->length - start > LONGEST_LINE)) {
        process->on_line(process->context, pending->data + start);
        start = pending->length;
    }
    if (start) {
        memmove(pending->data, pending->data + start, pending->length - start);
        strbuf_truncate(pending, pending->length - start);
    }
}

/* Waits up to `wait` ms for output, and says whether there was some. */
static bool pump(struct process *process, struct channel *out, struct channel *errors, int wait)
{
    struct pollfd polled[] = {{.fd = out->ours, .events = POLLIN}, {.fd = errors->ours, .events = POLLIN}};
    if (poll(polled, COUNT_OF(polled), wait) <= 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(polled); i++) {
        if (!polled[i].revents)
            continue;
        char chunk[64 * 1024];
        struct strbuf *collected = i ? &process->errors : &process->out;
        ssize_t got = read(polled[i].fd, chunk, sizeof chunk);
        if (got > 0 && collected->length < MOST_COLLECTED)
            strbuf_add_bytes(collected, chunk, (size_t)got);
        else if (got == 0 || errno != EINTR)
            channel_close(i ? errors : out);
    }
    if (process->on_line)
        deliver_lines(process, false);
    return true;
}

static bool wants_stop(struct process *process, double elapsed)
{
    process->stopped = (process->timeout > 0 && elapsed > process->timeout) ||
                       (process->on_tick && !process->on_tick(process->context));
    return process->stopped || (signals_received() && !process->despite_signal);
}

static void supervise(struct process *process, pid_t child, struct channel *out, struct channel *errors)
{
    double started = clock_seconds();
    double ticked = started;
    double asked = 0;
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        bool closed = out->ours < 0 && errors->ours < 0;
        pump(process, out, errors, closed && !process->interactive ? 1 : 100);
        double now = clock_seconds();
        if (now - ticked < 0.09 && !signals_received())
            continue;
        ticked = now;
        double grace = process->grace > 0 && !signals_received() ? process->grace : grace_seconds;
        if (asked > 0 && now - asked > grace) {
            kill(child, SIGKILL);
        } else if (asked <= 0 && wants_stop(process, now - started)) {
            asked = now;
            kill(child, SIGTERM);
        }
    }
    /* A daemon that the child left behind may hold the pipes for ever, so take only what is there. */
    for (int rounds = 0; rounds < 64 && pump(process, out, errors, 0);)
        rounds++;
    if (process->on_line)
        deliver_lines(process, true);
    process->status = WIFSIGNALED(status) ? STATUS_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

bool process_run(struct process *process, struct error *err)
{
    CLEANUP(channel_close) struct channel out = {-1, -1};
    CLEANUP(channel_close) struct channel errors = {-1, -1};
    if (!process->despite_signal && !signals_check(err))
        return false;
    if (!process->interactive && (!channel_open(&out, err) || (!process->on_line && !channel_open(&errors, err))))
        return false;
    pid_t child = 0;
    if (!spawn(process, out.theirs, process->on_line ? out.theirs : errors.theirs, &child, err))
        return false;
    fs_close(&out.theirs);
    fs_close(&errors.theirs);
    supervise(process, child, &out, &errors);
    return process->despite_signal || signals_check(err);
}

static char *last_lines(const char *text)
{
    auto_strlist struct strlist lines = strlist_pieces(text, "\r\n");
    size_t first = lines.count > QUOTED_LINES ? lines.count - QUOTED_LINES : 0;
    struct strbuf quoted = {0};
    for (size_t i = first; i < lines.count; i++)
        strbuf_addf(&quoted, "%s%.400s", i > first ? "\n  " : "", lines.items[i]);
    return strbuf_take(&quoted);
}

bool process_check(struct process *process, struct error *err)
{
    if (!process_run(process, err))
        return false;
    const char *program = path_basename(process->argv->items[0]);
    if (process->stopped)
        return error_set(err, STATUS_FAILURE, "'%s' gave no answer in %s", program,
                         format_duration(process->timeout).text);
    if (process->status == 0)
        return true;
    auto_free char *said = last_lines(strbuf_text(process->errors.length ? &process->errors : &process->out));
    if (*said)
        return error_set(err, STATUS_FAILURE, "%s says: %s", program, said);
    return error_set(err, STATUS_FAILURE, "'%s' failed with status %d", program, process->status);
}

void process_clear(struct process *process)
{
    strbuf_clear(&process->out);
    strbuf_clear(&process->errors);
}

char *process_output(const char *const *argv)
{
    auto_strlist struct strlist words = strlist_from(argv);
    auto_error struct error ignored = {0};
    auto_process struct process process = {.argv = &words, .timeout = question_seconds};
    return process_check(&process, &ignored) ? text_trimmed(strbuf_text(&process.out)) : NULL;
}

char *process_find(const char *program)
{
    const char *search = env_text("PATH");
    auto_strlist struct strlist folders = strlist_pieces(strchr(program, '/') ? "."
                                                         : search             ? search
                                                                              : "/usr/bin:/bin",
                                                         ":");
    for (size_t i = 0; i < folders.count; i++) {
        auto_free char *path = path_join(folders.items[i], program);
        if (fs_is_file(path) && access(path, X_OK) == 0)
            return path_absolute(path);
    }
    return NULL;
}
