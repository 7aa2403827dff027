#include "engine/engine.h"

#include "base/json.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "host/machine.h"
#include "host/platform.h"

#include <string.h>

const char *const engine_names[] = {"docker", "podman", NULL};
const char *const engine_proxy_variables[] = {"http_proxy", "https_proxy", "ftp_proxy",   "all_proxy",
                                              "no_proxy",   "HTTP_PROXY",  "HTTPS_PROXY", "FTP_PROXY",
                                              "ALL_PROXY",  "NO_PROXY",    NULL};

/* A VM that is just waking takes a while; a socket that nobody serves must not hang us. */
static const double answer_seconds = 60;

static bool is_local_socket(const char *address)
{
    return address && text_starts(address, "unix:");
}

/* Where no cgroup is delegated to the user, as in a Slurm job, a rootless container stays in ours. */
static void keep_within_our_limits(struct engine *engine)
{
    uint64_t memory = machine_memory();
    int cpus = machine_cpus();
    engine->memory = memory < engine->memory ? memory : engine->memory;
    engine->cpus = cpus < engine->cpus ? cpus : engine->cpus;
}

static void read_podman(const json_t *info, struct engine *engine)
{
    auto_strlist struct strlist controllers = json_texts(json_at(info, "host.cgroupControllers"));
    engine->kind = ENGINE_PODMAN;
    engine->version = xstrdup(json_text_or(info, "version.Version", ""));
    engine->arch = platform_arch(json_text(info, "host.arch"));
    engine->storage = xstrdup(json_text_or(info, "store.graphRoot", ""));
    engine->memory = (uint64_t)json_count(info, "host.memTotal");
    engine->cpus = (int)json_count(info, "host.cpus");
    engine->rootless = json_is_true(json_at(info, "host.security.rootless"));
    engine->selinux = json_is_true(json_at(info, "host.security.selinuxEnabled"));
    engine->limits_memory = !engine->rootless || strlist_has(&controllers, "memory");
    bool served = json_is_true(json_at(info, "host.serviceIsRemote")) || env_text("CONTAINER_HOST");
    engine->remote = served && !is_local_socket(env_text("CONTAINER_HOST"));
    engine->keeps_groups = !served && text_equal(json_text(info, "host.ociRuntime.name"), "crun");
    engine->plain_mounts = *engine->version && version_compare(engine->version, "4.1") < 0;
    if (engine->rootless && !served)
        keep_within_our_limits(engine);
}

/* The context "default" stands for DOCKER_HOST. */
static bool docker_is_remote(const char *program, const json_t *info)
{
    const char *context = json_text_or(info, "ClientInfo.Context", "default");
    if (text_equal(context, "default"))
        return env_text("DOCKER_HOST") && !is_local_socket(env_text("DOCKER_HOST"));
    auto_free char *address =
        process_output(WORDS(program, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}", context));
    return address && !is_local_socket(address);
}

static void read_docker(const json_t *info, struct engine *engine)
{
    auto_strlist struct strlist security = json_texts(json_at(info, "SecurityOptions"));
    engine->kind = ENGINE_DOCKER;
    engine->version = xstrdup(json_text_or(info, "ServerVersion", ""));
    engine->arch = platform_arch(json_text(info, "Architecture"));
    engine->storage = xstrdup(json_text_or(info, "DockerRootDir", ""));
    engine->memory = (uint64_t)json_count(info, "MemTotal");
    engine->cpus = (int)json_count(info, "NCPU");
    engine->rootless = strlist_has(&security, "name=rootless");
    engine->selinux = strlist_has(&security, "name=selinux");
    engine->remaps_users = strlist_has(&security, "name=userns");
    engine->limits_memory = !json_is_false(json_at(info, "MemoryLimit"));
    engine->in_vm = text_starts(json_text_or(info, "OperatingSystem", ""), "Docker Desktop");
    /* Under WSL 2 the VM mounts the distribution's own filesystem, with its owners. */
    engine->shares_folders = engine->in_vm && !strstr(json_text_or(info, "KernelVersion", ""), "microsoft");
    engine->snap = text_starts(engine->storage, "/var/snap/docker/");
    engine->remote = docker_is_remote(engine->program, info);
}

static bool ask(const char *program, struct engine *engine, struct error *err)
{
    auto_strlist struct strlist argv = strlist_of(program, "info", "--format", "{{json .}}");
    auto_process struct process process = {.argv = &argv, .timeout = answer_seconds};
    bool succeeded = process_check(&process, err);
    const char *reply = strchr(strbuf_text(&process.out), '{');
    json_auto_t *info = reply ? json_loads(reply, JSON_DISABLE_EOF_CHECK, NULL) : NULL;

    /* Docker's client can exit 0 although no daemon answered. */
    const char *complaint = json_string_value(json_array_get(json_at(info, "ServerErrors"), 0));
    if (complaint)
        return error_set(err, STATUS_HOST, "%s says: %s", program, complaint);
    if (!succeeded)
        return error_status(err, STATUS_HOST);
    if (!json_at(info, "host") && !*json_text_or(info, "ServerVersion", ""))
        return error_set(err, STATUS_HOST, "'%s info' gave no answer that names a server", program);

    *engine = (struct engine){.program = program};
    (json_at(info, "host") ? read_podman : read_docker)(info, engine);
    struct platform host = platform_host();
    if (text_equal(host.os, "darwin"))
        engine->in_vm = engine->shares_folders = true;
    if (!engine->arch)
        engine->arch = host.arch;
    return true;
}

static const char *advice(const char *complaints)
{
    if (strstr(complaints, "permission denied") && strstr(complaints, "docker.sock"))
        return "join Docker's group with 'sudo usermod -aG docker $USER' and log in again, or install Podman";
    if (strstr(complaints, "podman machine"))
        return "start Podman's VM with 'podman machine start'";
    if (strstr(complaints, "docker says"))
        return "start Docker with 'sudo systemctl start docker' or by opening Docker Desktop, or install Podman";
    if (strstr(complaints, "podman says"))
        return "run 'podman info' to see what it lacks";
    return "install Docker or Podman ('sudo apt-get install podman'), or build without one: 'xlabuild build'";
}

bool engine_find(const char *choice, struct engine *engine, struct error *err)
{
    auto_strbuf struct strbuf complaints = {0};
    for (const char *const *name = engine_names; *name; name++) {
        if (choice && !text_equal(choice, *name))
            continue;
        auto_error struct error refusal = {0};
        if (ask(*name, engine, &refusal))
            return true;
        if (refusal.status >= STATUS_SIGNAL)
            return error_move(err, &refusal);
        strbuf_addf(&complaints, "\n  %s", refusal.message);
    }
    error_set(err, STATUS_HOST, "no container engine answers:%s", strbuf_text(&complaints));
    return error_hint(err, "%s", advice(strbuf_text(&complaints)));
}

void engine_assume(const char *choice, struct engine *engine)
{
    auto_free char *docker = process_find("docker");
    auto_free char *podman = process_find("podman");
    bool is_podman = choice ? text_equal(choice, "podman") : podman && !docker;
    struct platform host = platform_host();
    *engine = (struct engine){.program = is_podman ? "podman" : "docker",
                              .kind = is_podman ? ENGINE_PODMAN : ENGINE_DOCKER,
                              .arch = host.arch,
                              .limits_memory = true,
                              .in_vm = text_equal(host.os, "darwin"),
                              .shares_folders = text_equal(host.os, "darwin")};
}

char *engine_describe(const struct engine *engine)
{
    bool posing = engine->kind == ENGINE_PODMAN && text_equal(engine->program, "docker");
    return xformat("%s %s%s%s%s", engine->kind == ENGINE_PODMAN ? "Podman" : "Docker", engine->version,
                   posing ? " as 'docker'" : "", engine->rootless ? ", rootless" : "",
                   engine->in_vm ? ", in a VM" : "");
}

const char *engine_confinement(const struct engine *engine, const char *path)
{
    auto_free char *home = path_absolute("~/");
    auto_free char *hidden = path_join(home, ".");
    if (!engine->snap || (path_is_under(path, home) && !text_starts(path, hidden)))
        return NULL;
    return "Docker's snap reads only your home folder, and none of its hidden folders: "
           "pass --cache-dir ~/xlabuild-cache, or install Docker from apt";
}

void engine_clear(struct engine *engine)
{
    free(engine->version);
    free(engine->storage);
    *engine = (struct engine){0};
}
