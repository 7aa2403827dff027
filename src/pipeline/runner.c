#include "pipeline/runner.h"

#include "base/embedded.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/process.h"
#include "base/sha256.h"
#include "base/shell.h"
#include "base/signals.h"
#include "base/text.h"
#include "engine/container.h"
#include "explain/explain.h"
#include "net/trust.h"
#include "store/orphan.h"
#include "store/space.h"
#include "store/volume.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif

#define STANDARD_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* Each script has a name of its own, so finding it proves that the engine shows the container our folder. */
#define UNSEEN_STATUS 113
static const char launcher[] = "[ -f \"$0\" ] || exit 113; . \"$0\"";

/* Bazel may take a while to wind down thousands of actions, and only a signal is in a hurry. */
static const double unhurried_grace = 60;

void script_add(struct strbuf *script, const struct strlist *words)
{
    auto_free char *line = shell_join(words);
    strbuf_addf(script, "%s\n", line);
}

void script_add_words(struct strbuf *script, const char *const *words)
{
    auto_strlist struct strlist list = strlist_from(words);
    script_add(script, &list);
}

void runner_locate(struct runner *runner, const char *toolchain)
{
    const struct plan *plan = runner->plan;
    snprintf(runner->toolchain, sizeof runner->toolchain, "%.16s", toolchain);
    places_on_host(&plan->slot, plan->bazel, runner->toolchain, &runner->here);
    if (runner->engine)
        places_in_container(plan->bazel, &runner->seen);
    else
        places_on_host(&plan->slot, plan->bazel, runner->toolchain, &runner->seen);
    memcpy(runner->seen.silo, runner->toolchain, TOOLCHAIN_KEY_SIZE);
}

/* On the host, the standard folders are joined only by those in which the user keeps a program that is needed. */
char *runner_path(const struct runner *runner)
{
    const char *stated = pairs_find(&runner->plan->spec.bazel.environment, "PATH");
    if (stated)
        return xstrdup(stated);
    auto_strlist struct strlist programs = {0};
    auto_strlist struct strlist standard = {0};
    auto_strlist struct strlist folders = {0};
    strlist_add_list(&programs, &runner->plan->spec.needs.host_programs);
    if (!runner->plan->bazel)
        strlist_add(&programs, "bazel");
    strlist_split(&standard, STANDARD_PATH, ":");
    for (size_t i = 0; !runner->engine && i < programs.count; i++) {
        auto_free char *found = process_find(programs.items[i]);
        auto_free char *folder = found ? path_dirname(found) : NULL;
        if (folder && !strlist_has(&standard, folder))
            strlist_add_once(&folders, folder);
    }
    strlist_add(&folders, STANDARD_PATH);
    return strlist_join(&folders, ":");
}

static void kept_variables(const struct runner *runner, bool interactive, struct strlist *names)
{
    strlist_add(names, "PATH");
    strlist_add_array(names, engine_proxy_variables);
    if (interactive)
        strlist_add(names, "TERM");
    if (!runner->engine)
        strlist_add(names, "DEVELOPER_DIR");
}

/* On the host the rest never reach the shell, which would obey some of them, such as SHELLOPTS, and keep others. */
static void dropped_variables(const struct runner *runner, bool interactive, struct strlist *names)
{
    auto_strlist struct strlist kept = {0};
    kept_variables(runner, interactive, &kept);
    for (char **entry = environ; !runner->engine && *entry; entry++) {
        auto_free char *name = xstrndup(*entry, strcspn(*entry, "="));
        if (!strlist_has(&kept, name))
            strlist_add(names, name);
    }
}

static void add_environment(const struct runner *runner, const char *work, struct strbuf *script)
{
    const struct plan *plan = runner->plan;
    auto_free char *path = runner_path(runner);
    auto_strlist struct strlist set = strlist_of("export", "USER=builder");
    strlist_addf(&set, "HOME=%s/" WORK_HOME, work);
    strlist_addf(&set, "PATH=%s", path);
    /* XLA's rules unpack toolchains with tar, which as a container's root would hand them to foreign owners. */
    if (runner->engine)
        strlist_add(&set, "TAR_OPTIONS=--no-same-owner");
    if (plan->options->bazel && plan->spec.bazel.version)
        strlist_addf(&set, "USE_BAZEL_VERSION=%s", plan->spec.bazel.version);
    for (const char *const *name = WORDS("GIT_SSL_CAINFO", "SSL_CERT_FILE", "PIP_CERT"); *name; name++)
        if (plan->options->ca_cert)
            strlist_addf(&set, "%s=%s/" TRUST_BUNDLE, *name, work);
    for_each (variable, plan->spec.bazel.environment)
        if (!text_equal(variable->name, "work"))
            strlist_addf(&set, "%s=%s", variable->name, variable->value);
    script_add(script, &set);
    /* Steps rely on $work, so only what they supervise gets the recipe's variable of that name. */
    const char *namesake = pairs_find(&plan->spec.bazel.environment, "work");
    auto_free char *quoted = namesake ? shell_quote(namesake) : NULL;
    if (quoted)
        strbuf_addf(script, "step_recipes_work=%s\n", quoted);
}

static bool write_script(const struct runner *runner, const struct step *step, const char *path, struct error *err)
{
    auto_free char *work = shell_quote(runner->seen.work);
    auto_strbuf struct strbuf script = {0};
    auto_strlist struct strlist kept = {0};
    strlist_add(&kept, "keep_only");
    kept_variables(runner, step->interactive, &kept);
    strbuf_addf(&script, "%s\n", embedded_find("src/pipeline/driver.sh")->data);
    script_add(&script, &kept);
    strbuf_addf(&script, "work=%s\nbegin_step\n", work);
    add_environment(runner, runner->seen.work, &script);
    strbuf_addf(&script, "[ ! -d \"$work/" WORK_WORKSPACE "\" ] || cd \"$work/" WORK_WORKSPACE "\"\n%s", step->script);
    return fs_write(path, script.data, script.length, 0600, err);
}

/* "xlabuild-<slot>-<digest of the path>": unique to a folder, and valid for a container or a volume. */
static char *engine_object_name(const struct plan *plan, const char *path)
{
    char hex[SHA256_HEX_SIZE];
    sha256_bytes(path, strlen(path), hex);
    auto_free char *slot = text_replace(plan->slot.name, "+", "_");
    return xformat("xlabuild-%s-%.10s", slot, hex);
}

/* NULL where the output tree is in the cache. A VM's shared folders are slow, and on a Mac they ignore case. */
static char *output_volume(const struct runner *runner)
{
    bool needed = runner->engine && runner->engine->shares_folders && *runner->toolchain;
    return needed ? engine_object_name(runner->plan, runner->here.output) : NULL;
}

static void container_command(const struct runner *runner, bool interactive, struct strlist *argv)
{
    const struct plan *plan = runner->plan;
    const struct places here = runner->here;
    const struct places seen = runner->seen;
    auto_free char *volume = output_volume(runner);
    struct mount mounts[5] = {{here.work, seen.work}};
    size_t count = 1;
    if (*runner->toolchain) {
        mounts[count++] = (struct mount){volume ? volume : here.output, seen.output, .volume = volume != NULL};
        mounts[count++] = (struct mount){here.repositories, seen.repositories};
        if (!plan->options->no_disk_cache)
            mounts[count++] = (struct mount){here.disk_cache, seen.disk_cache};
        if (plan->bazel)
            mounts[count++] = (struct mount){here.bazel, seen.bazel, .read_only = true};
    }
    auto_free char *name = engine_object_name(plan, plan->slot.work);
    auto_strlist struct strlist flags = {0};
    strlist_add_list(&flags, &runner->extra_flags);
    strlist_add_list(&flags, &plan->engine_flags);
    struct container container = {.name = name,
                                  .image = plan->image,
                                  .platform = &plan->builder,
                                  .mounts = mounts,
                                  .mount_count = count,
                                  .network = plan->options->offline ? "none" : plan->options->network,
                                  .memory = plan->options->memory,
                                  .interactive = interactive,
                                  .flags = &flags};
    container_run_command(runner->engine, &container, argv);
}

void runner_command(const struct runner *runner, const char *script_name, bool interactive, struct strlist *argv)
{
    if (runner->engine)
        container_command(runner, interactive, argv);
    else
        strlist_add(argv, "/bin/sh");
    strlist_push(argv, "-c", launcher);
    strlist_add_owned(argv, path_join(runner->seen.work, script_name));
}

/* Passes a step's output on, and keeps its start in case that is the engine's refusal. */
struct relay {
    struct step *step;
    struct strbuf opening;
    bool disk_reported_full;
};

static void relay_line(void *context, const char *line)
{
    struct relay *relay = context;
    if (relay->opening.length < 1000 && *line)
        strbuf_addf(&relay->opening, "\n  %.500s", line);
    relay->disk_reported_full |= space_line_reports_full_disk(line);
    if (relay->step->on_line)
        relay->step->on_line(relay->step->context, line);
}

static bool relay_tick(void *context)
{
    const struct relay *relay = context;
    return !relay->step->on_tick || relay->step->on_tick(relay->step->context);
}

static bool never_started(const struct runner *runner, int status, const char *said, struct error *err)
{
    const char *work = runner->plan->slot.work;
    /* Not every step logs its output, and `explain` needs these words. */
    log_text(LOG_VERBOSE, said + (*said == '\n'));
    if (!runner->engine)
        return error_set(err, STATUS_HOST, "cannot run a script in '%s':%s", work, said);
    const char *confinement = engine_confinement(runner->engine, work);
    if (confinement)
        return error_set(err, STATUS_HOST, "'%s' could not start a container on '%s'%s", runner->engine->program, work,
                         said) ||
               error_hint(err, "%s", confinement);
    if (status == UNSEEN_STATUS || strstr(said, "source path does not exist") || strstr(said, "statfs ") ||
        strstr(said, "ounts denied"))
        return error_set(err, STATUS_HOST, "the engine cannot see '%s', so it runs on another machine or in a VM%s",
                         work, said) ||
               error_hint(err, "use an engine on this machine (see DOCKER_HOST, CONTAINER_HOST and 'docker context "
                               "ls'), or share the folder "
                               "with its VM, or choose a shared one with --cache-dir");
    error_set(err, STATUS_HOST, "'%s' could not start the container (status %d)%s", runner->engine->program, status,
              said);
    if (explain_as_hint(said, err))
        return false;
    return error_hint(err, "%srun 'xlabuild doctor'",
                      runner->plan->engine_flags.count ? "check XLA_DOCKER_FLAGS, or " : "");
}

bool runner_run(const struct runner *runner, struct step *step, struct error *err)
{
    const struct plan *plan = runner->plan;
    auto_free char *name = xformat("step-%ld-%.0f.sh", (long)getpid(), clock_seconds() * 1000);
    auto_free char *script = path_join(plan->slot.work, name);
    auto_free char *pid_file = path_join(plan->slot.work, "pid");
    auto_free char *container = runner->engine ? engine_object_name(plan, plan->slot.work) : NULL;
    auto_strlist struct strlist argv = {0};
    runner_command(runner, name, step->interactive, &argv);
    auto_free char *shown = shell_join(&argv);
    log_command(shown);
    unlink(pid_file);
    auto_free char *volume = output_volume(runner);
    if (!write_script(runner, step, script, err) ||
        (volume && !volume_note(runner->here.output, runner->engine->program, volume, err)) ||
        !orphan_note(plan->slot.work, runner->engine ? runner->engine->program : NULL, container, err))
        return false;

    struct relay relay = {.step = step};
    auto_strlist struct strlist dropped = {0};
    dropped_variables(runner, step->interactive, &dropped);
    auto_process struct process process = {.argv = &argv,
                                           .env = &dropped,
                                           .interactive = step->interactive,
                                           .grace = unhurried_grace,
                                           .on_line = relay_line,
                                           .on_tick = relay_tick,
                                           .context = &relay};
    bool ran = process_run(&process, err);
    auto_free char *said = strbuf_take(&relay.opening);
    /* A client that fails may have lost its container rather than seen it end. */
    if (container && (!ran || process.status != 0))
        container_remove(runner->engine->program, container);
    orphan_forget(plan->slot.work);
    unlink(script);
    step->status = process.status;
    if (!ran || process.stopped)
        return ran;
    if (process.status != 0 && !step->interactive &&
        !space_check_after_failure(&plan->slot, runner->engine, relay.disk_reported_full, err))
        return false;
    return fs_exists(pid_file) || never_started(runner, process.status, said, err);
}

static void collect_line(void *context, const char *line)
{
    strbuf_addf(context, "%s\n", line);
}

bool runner_capture(const struct runner *runner, const char *script, struct strbuf *output, struct error *err)
{
    struct step step = {.script = script, .on_line = collect_line, .context = output};
    if (!runner_run(runner, &step, err))
        return false;
    auto_free char *said = text_trimmed(strbuf_text(output));
    return step.status == 0 || error_set(err, STATUS_BUILD, "%.600s (status %d)", said, step.status);
}

void runner_clear(struct runner *runner)
{
    replace_text(&runner->image_id, NULL);
    strlist_clear(&runner->extra_flags);
    places_clear(&runner->here);
    places_clear(&runner->seen);
}
