/* The flags that give each kind of engine a machine's GPUs. */
#include "unit.h"

#include "base/fs.h"
#include "base/tree.h"
#include "engine/gpus.h"
#include "host/system_path.h"

#include <string.h>
#include <unistd.h>

static const struct engine docker = {.kind = ENGINE_DOCKER};
static const struct engine podman = {.kind = ENGINE_PODMAN};
static const struct engine rootless_podman = {.kind = ENGINE_PODMAN, .rootless = true, .keeps_groups = true};
static const struct engine podman_with_runc = {.kind = ENGINE_PODMAN, .rootless = true};

static int make_root(void **state)
{
    char *root = xstrdup("/tmp/xlabuild-gpus-XXXXXX");
    *state = root;
    system_path_set_root(root);
    return mkdtemp(root) ? 0 : -1;
}

static int remove_root(void **state)
{
    auto_error struct error err = {0};
    auto_free char *root = *state;
    return tree_remove(root, &err) ? 0 : -1;
}

/* Returns the file's group, which is not root's. */
static unsigned put(const char *name, const char *text)
{
    auto_error struct error err = {0};
    auto_free char *path = system_path(name);
    gid_t group = getuid() == 0 ? 109 : getgid();
    assert_true(fs_write(path, text, strlen(text), 0660, &err));
    assert_int_equal(chown(path, (uid_t)-1, group), 0);
    return group;
}

static char *flags(const struct engine *engine, const char *target)
{
    auto_error struct error err = {0};
    auto_strlist struct strlist args = {0};
    return engine_gpu_arguments(engine, target, &args, &err) ? strlist_join(&args, " ")
                                                             : xformat("status %d", err.status);
}

static void nvidia(void **state)
{
    (void)state;
    assert_owned_equal(flags(&docker, "cuda12"), "--gpus=all");
    assert_owned_equal(flags(&docker, "cpu"), "status 3");
    put("/etc/cdi/other.yaml", "kind: vendor.example/device\n");
    assert_owned_equal(flags(&podman, "cuda12"), "status 3");
    put("/var/run/cdi/nvidia.yaml", "kind: nvidia.com/gpu\n");
    put("/dev/nvidiactl", "");
    assert_owned_equal(flags(&podman, "cuda12"), "--device=nvidia.com/gpu=all");
    assert_owned_equal(flags(&docker, "cpu"), "--gpus=all");
    assert_owned_equal(flags(&docker, "rocm"), "status 3");
}

static void amd(void **state)
{
    (void)state;
    put("/dev/kfd", "");
    auto_free char *by_number =
        xformat("--device=/dev/kfd --device=/dev/dri --group-add=%u", put("/dev/dri/renderD128", ""));
    assert_owned_equal(flags(&docker, "rocm"), by_number);
    assert_owned_equal(flags(&podman, "cpu"), by_number);
    assert_owned_equal(flags(&rootless_podman, "rocm"), "--device=/dev/kfd --device=/dev/dri --group-add=keep-groups");
    assert_owned_equal(flags(&podman_with_runc, "rocm"), "--device=/dev/kfd --device=/dev/dri");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(nvidia, make_root, remove_root),
        cmocka_unit_test_setup_teardown(amd, make_root, remove_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
