#include "engine/container.h"

#include "base/process.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

bool container_check_path(const char *path, struct error *err)
{
    bool line_break = strpbrk(path, "\r\n") != NULL;
    if (!line_break && !(*path && isspace((unsigned char)path[strlen(path) - 1])))
        return true;
    return error_set(err, STATUS_USAGE, "cannot mount '%s': engines refuse a path that %s", path,
                     line_break ? "holds a line break" : "ends in white space");
}

bool container_check_mount(const struct engine *engine, const char *path, struct error *err)
{
    if (!engine->plain_mounts || !strchr(path, ':') || !strpbrk(path, ",\""))
        return true;
    return error_set(err, STATUS_HOST,
                     "Podman before 4.1 cannot mount '%s', which holds both a colon and a comma or quote", path);
}

/* --mount is one CSV record. Unlike -v it can hold any colon, and with quotes any comma. */
static void add_mount(const struct engine *engine, const struct mount *mount, struct strlist *argv)
{
    if (engine->plain_mounts && strpbrk(mount->source, ",\"")) {
        strlist_addf(argv, "--volume=%s:%s%s", mount->source, mount->target, mount->read_only ? ":ro" : "");
        return;
    }
    auto_free char *source = text_replace(mount->source, "\"", "\"\"");
    const char *quote = strpbrk(source, ",\"") ? "\"" : "";
    strlist_addf(argv, "--mount=type=%s,%ssrc=%s%s,dst=%s%s", mount->volume ? "volume" : "bind", quote, source, quote,
                 mount->target, mount->read_only ? ",readonly" : "");
}

/* By name alone, so that a proxy's password stays off the command line. */
static void add_proxies(const char *flag, struct strlist *argv)
{
    for (const char *const *name = engine_proxy_variables; *name; name++)
        if (env_text(*name))
            strlist_addf(argv, "%s=%s", flag, *name);
}

static bool has_flag(const struct strlist *flags, const char *const *names)
{
    for (size_t i = 0; flags && i < flags->count; i++) {
        auto_free char *name = xstrndup(flags->items[i], strcspn(flags->items[i], "="));
        if (text_among(name, names))
            return true;
    }
    return false;
}

bool container_flags_mount(const struct strlist *flags)
{
    for (size_t i = 0; i < flags->count; i++)
        if (text_starts(flags->items[i], "-v"))
            return true;
    return has_flag(flags, WORDS("--volume", "--volumes-from", "--mount"));
}

/* A rootless engine and a VM's file sharing both map the container's root to the caller. */
static void add_user(const struct engine *engine, const struct strlist *flags, struct strlist *argv)
{
    if (engine->rootless || engine->shares_folders)
        strlist_add(argv, "--user=0:0");
    else
        strlist_addf(argv, "--user=%u:%u", (unsigned)getuid(), (unsigned)getgid());
    /* PODMAN_USERNS or containers.conf may choose another mapping. Podman refuses --userns beside the user's own. */
    bool pin = engine->kind == ENGINE_PODMAN &&
               !has_flag(flags, WORDS("--userns", "--uidmap", "--gidmap", "--subuidname", "--subgidname", "--pod"));
    if (pin || engine->remaps_users)
        strlist_add(argv, "--userns=host");
}

void container_run_command(const struct engine *engine, const struct container *container, struct strlist *argv)
{
    strlist_push(argv, engine->program, "run", "--rm", "--pull=never", "--log-driver=none", "--entrypoint=/bin/sh");
    strlist_addf(argv, "--name=%s", container->name);
    strlist_addf(argv, "--platform=linux/%s", platform_engine_arch(container->platform));
    add_user(engine, container->flags, argv);
    /* Relabelling would walk the caches, and change the host's files. */
    if (engine->selinux)
        strlist_add(argv, "--security-opt=label=disable");
    /* Podman's default of 2048 counts threads, which Bazel's JVM reports as a lack of memory. */
    if (engine->kind == ENGINE_PODMAN)
        strlist_add(argv, "--pids-limit=-1");
    if (container->network)
        strlist_addf(argv, "--network=%s", container->network);
    if (container->memory && engine->limits_memory) {
        strlist_addf(argv, "--memory=%" PRIu64, container->memory);
        strlist_addf(argv, "--memory-swap=%" PRIu64, container->memory);
    }
    if (container->interactive)
        strlist_add(argv, "--interactive");
    if (container->interactive && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
        strlist_add(argv, "--tty");
    add_proxies("--env", argv);
    for (size_t i = 0; i < container->mount_count; i++)
        add_mount(engine, &container->mounts[i], argv);
    if (container->flags)
        strlist_add_list(argv, container->flags);
    strlist_add(argv, container->image);
}

static bool clean_up_with(const char *const *words)
{
    auto_strlist struct strlist argv = strlist_from(words);
    auto_error struct error ignored = {0};
    auto_process struct process process = {.argv = &argv, .despite_signal = true, .timeout = 20};
    return process_check(&process, &ignored);
}

bool container_remove(const char *program, const char *name)
{
    /* Podman's "rm --force" alone would wait ten seconds. */
    bool was_running = clean_up_with(WORDS(program, "kill", name));
    clean_up_with(WORDS(program, "rm", "--force", name));
    /* Docker removes a killed container in the background, and keeps its name until then. */
    for (int tries = 0; tries < 50 && clean_up_with(WORDS(program, "container", "inspect", name)); tries++)
        usleep(100 * 1000);
    return was_running;
}

bool container_remove_volume(const char *program, const char *volume, struct error *err)
{
    auto_strlist struct strlist argv = strlist_of(program, "volume", "rm", "--force", volume);
    auto_process struct process process = {.argv = &argv};
    return process_check(&process, err);
}

void image_build_command(const struct engine *engine, const char *tag, const struct platform *platform,
                         const char *network, const char *context, struct strlist *argv)
{
    /* BuildKit calls the bridge "default", and joins no named network. Docker's classic builder does. */
    if (engine->kind == ENGINE_DOCKER && text_equal(network, "bridge"))
        network = NULL;
    if (engine->kind == ENGINE_DOCKER && network && !text_among(network, WORDS("default", "host", "none")))
        strlist_push(argv, "env", "DOCKER_BUILDKIT=0");
    strlist_push(argv, engine->program, "build", "--force-rm");
    strlist_addf(argv, "--tag=%s", tag);
    strlist_addf(argv, "--platform=linux/%s", platform_engine_arch(platform));
    if (network)
        strlist_addf(argv, "--network=%s", network);
    add_proxies("--build-arg", argv);
    strlist_add(argv, context);
}

char *image_id(const struct engine *engine, const char *image)
{
    auto_free char *id = process_output(WORDS(engine->program, "image", "inspect", "--format", "{{.Id}}", image));
    const char *digits = id && text_starts(id, "sha256:") ? id + strlen("sha256:") : id;
    return digits && text_only(digits, TEXT_ALNUM) ? xstrdup(digits) : NULL;
}
