#include "engine/gpus.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "host/system_path.h"

#include <string.h>

static bool host_has(const char *path)
{
    auto_free char *place = system_path(path);
    return fs_exists(place);
}

/* Whether a Container Device Interface file describes NVIDIA's GPUs. */
static bool has_nvidia_spec(void)
{
    auto_free char *root = system_path("/");
    auto_strlist struct strlist paths = {0};
    fs_glob(root, "etc/cdi/*", &paths);
    fs_glob(root, "var/run/cdi/*", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        auto_error struct error ignored = {0};
        auto_strbuf struct strbuf text = {0};
        if (fs_read(paths.items[i], (size_t)1 << 22, &text, &ignored) && strstr(strbuf_text(&text), "nvidia.com/gpu"))
            return true;
    }
    return false;
}

static bool add_nvidia(const struct engine *engine, struct strlist *args, struct error *err)
{
    if (engine->kind == ENGINE_DOCKER) {
        strlist_add(args, "--gpus=all");
        return true;
    }
    /* Podman before 5.0 accepts --gpus and does nothing. */
    if (!engine->in_vm && !has_nvidia_spec())
        return error_set(err, STATUS_HOST, "Podman has no description of NVIDIA's GPUs in /etc/cdi or /var/run/cdi") ||
               error_hint(err, "install NVIDIA's Container Toolkit, and run "
                               "'sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml'");
    strlist_add(args, "--device=nvidia.com/gpu=all");
    return true;
}

/* By number, because the image's "render" and "video" groups are not the host's. */
static void add_device_groups(struct strlist *args)
{
    auto_free char *dev = system_path("/dev");
    auto_strlist struct strlist devices = {0};
    fs_glob(dev, "kfd", &devices);
    fs_glob(dev, "dri/renderD*", &devices);
    for (size_t i = 0; i < devices.count; i++) {
        struct stat status;
        if (stat(devices.items[i], &status) != 0 || status.st_gid == 0)
            continue;
        auto_free char *flag = xformat("--group-add=%lu", (unsigned long)status.st_gid);
        strlist_add_once(args, flag);
    }
}

static bool add_amd(const struct engine *engine, struct strlist *args, struct error *err)
{
    if (!host_has("/dev/kfd"))
        return error_set(err, STATUS_HOST, "there is no AMD GPU to pass on: '/dev/kfd' is missing") ||
               error_hint(err, "load the amdgpu driver, or leave out --gpus: a build needs no GPU");
    strlist_push(args, "--device=/dev/kfd", "--device=/dev/dri");
    /* A rootless container cannot name the host's groups. Only a local Podman with crun can keep them. */
    if (!engine->rootless)
        add_device_groups(args);
    else if (engine->keeps_groups)
        strlist_add(args, "--group-add=keep-groups");
    else
        log_warn("this engine cannot pass your groups on, so the container may be unable to open the GPU\n"
                 "hint: use a local Podman with crun, or run 'sudo setfacl -m u:$USER:rw /dev/kfd /dev/dri/renderD*'");
    return true;
}

bool engine_gpu_arguments(const struct engine *engine, const char *target, struct strlist *args, struct error *err)
{
    if (text_starts(target, "cuda"))
        return add_nvidia(engine, args, err);
    if (text_starts(target, "rocm"))
        return add_amd(engine, args, err);
    if (host_has("/dev/nvidiactl"))
        return add_nvidia(engine, args, err);
    if (host_has("/dev/kfd"))
        return add_amd(engine, args, err);
    error_set(err, STATUS_HOST, "there is no GPU to pass on: both '/dev/nvidiactl' and '/dev/kfd' are missing");
    return error_hint(err, "load the GPU's driver, or leave out --gpus: a build needs no GPU");
}
