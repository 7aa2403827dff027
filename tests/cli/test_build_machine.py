"""A build among the machine's variables, limits, disks and signals."""

import json
import os
import signal
import sys

import pytest

from support.disks import small_disk
from support.program import wait_until
from support.stand_ins import docker_info, podman_info
from support.tiny import write_files

GIB = 1 << 30
NAMES = ["work", "name", "child", "status", "tool", "step_name", "step_child"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


@pytest.mark.parametrize(
    "stray",
    [
        dict.fromkeys(NAMES, "1"),
        {"NOTE": "first\nwork=second\nOPTIND=2"},
        {"OPTIND": "1", "UID": "7", "SHELLOPTS": "errexit"},
    ],
    ids=["ours", "within a value", "the shell's"],
)
@pytest.mark.parametrize("where", ["on_host", "in_engine"])
def test_no_exported_variable_disturbs_a_step(request, bazel, where, stray):
    project = request.getfixturevalue(where)
    assert project.build(env=stray)["outcome"] == "built"
    assert not set(NAMES) & set(bazel.environment)


def test_a_recipe_may_give_bazel_variables_of_those_names(on_host, bazel):
    wanted = dict.fromkeys(NAMES[:5], "the recipe's")
    on_host.recipe["bazel"] = {"environment": wanted}
    on_host.build()
    assert wanted.items() <= bazel.environment.items()


@pytest.mark.parametrize(
    "line",
    [
        "a.cc:9:1: fatal error: error writing to /tmp/cc.s: No space left on device",
        "ERROR: I/O exception during sandboxed execution: /a/b (No space left on device)",
        "OSError: [Errno 122] Disk quota exceeded",
    ],
)
def test_a_disk_that_was_full_for_a_moment_is_named(on_host, bazel, line):
    bazel.act(f"echo '{line}'; exit 1")
    assert f"is free for '{on_host.cache}'" in on_host.run(status=3).stderr


def test_quoted_words_are_no_full_disk(on_host, bazel):
    bazel.act("""echo 'a.cc:1:1: error: oops'; echo '  1 | Fail("x: No space left on device");'; exit 1""")
    assert "oops" in on_host.run(status=4).stderr


def test_an_image_that_finds_no_room_names_the_disks(in_engine, engine):
    fault = {"build": (1, "write /opt/rocm/lib/librocblas.so: no space left on device")}
    engine.answer("docker", docker_info(OperatingSystem="Docker Desktop"), faults=fault)
    assert "'docker system df' shows the engine's own disk" in in_engine.run(status=3).stderr


@pytest.mark.slow
@pytest.mark.parametrize("full", ["cache", "builds/output"])
def test_a_full_disk_is_named_although_nothing_says_so(on_host, bazel, full):
    with small_disk(on_host.folder / full, 16 << 20) as disk:
        bazel.act(f"cat /dev/zero >'{disk}/filler' 2>/dev/null; exit 1")
        assert f"the disk of '{disk}" in on_host.run("--min-free", "0", status=3).stderr


def machine(project, files):
    write_files(project.folder / "root", files)
    project.env["XLABUILD_SYSROOT"] = project.folder / "root"
    return project.folder / "root"


CGROUPS = {
    "systemd": {
        "proc/self/cgroup": "0::/user.slice/run-1.scope\n",
        "sys/fs/cgroup/user.slice/run-1.scope/memory.max": "max\n",
        "sys/fs/cgroup/user.slice/memory.max": f"{GIB}\n",
        "sys/fs/cgroup/system.slice/memory.max": "4096\n",
    },
    "throttled": {"proc/self/cgroup": "0::/a:b\n", "sys/fs/cgroup/a:b/memory.high": f"{GIB}\n"},
    "slurm": {
        "proc/self/cgroup": "5:pids:/other\n4:memory,hugetlb:/slurm/job_7/step_0\n0::/\n",
        "sys/fs/cgroup/memory/slurm/job_7/step_0/memory.limit_in_bytes": "9223372036854771712\n",
        "sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes": f"{GIB}\n",
        "sys/fs/cgroup/memory/other/memory.limit_in_bytes": "4096\n",
    },
    "container": {"proc/self/cgroup": "4:memory:/docker/1\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": f"{GIB}\n"},
}


@pytest.mark.parametrize("kind", CGROUPS)
def test_memory_is_limited_by_our_cgroup_and_those_above(on_host, kind):
    machine(on_host, CGROUPS[kind])
    assert " 1.0 GiB, for 1 job" in on_host.run("--host", command="doctor").stdout


def test_so_are_the_processors(on_host):
    machine(on_host, {"proc/self/cgroup": "0::/job/step\n", "sys/fs/cgroup/job/cpu.max": "100000 100000\n"})
    assert ", for 1 job" in on_host.run("--host", command="doctor").stdout


@pytest.mark.parametrize(("rootless", "memory"), [(True, " 1.0 GiB"), (False, " 64.0 GiB")])
def test_only_a_rootless_podman_shares_our_limits(in_engine, engine, rootless, memory):
    machine(in_engine, CGROUPS["slurm"])
    engine.answer("docker", podman_info(rootless=rootless))
    assert memory in in_engine.run(command="doctor").stdout


def test_a_kill_from_outside_is_not_taken_for_lack_of_memory(on_host, bazel):
    machine(on_host, {"proc/vmstat": "pgfault 9\noom_kill 3\n"})
    bazel.act("kill -KILL $$")
    said = on_host.run("--jobs", 8, status=4).stderr
    assert "killed from outside" in said and "ran out of memory" not in said and len(bazel.calls) == 1


@pytest.mark.parametrize("count", ["oom_kill 3", ""], ids=["the kernel did it", "the kernel does not say"])
def test_any_other_kill_halves_the_jobs(on_host, bazel, count):
    root = machine(on_host, {"proc/vmstat": count})
    bazel.act(f"[ $attempt -gt 1 ] || {{ echo oom_kill 4 >'{root}/proc/vmstat'; exit 137; }}")
    assert "ran out of memory with 8 jobs" in on_host.run("--jobs", 8).stderr


def test_a_vms_kills_are_not_this_kernels(in_engine, engine, bazel):
    machine(in_engine, {"proc/vmstat": "oom_kill 0"})
    engine.answer("docker", docker_info(OperatingSystem="Docker Desktop"))
    bazel.act("[ $attempt -gt 1 ] || exit 137")
    assert "ran out of memory" in in_engine.run().stderr


def holding(folder, secret):
    return [path for path in folder.rglob("*") if path.is_file() and secret in path.read_bytes()]


@on_linux
@pytest.mark.parametrize("where", ["on_host", "in_engine"])
def test_sigkill_leaves_no_remote_credentials(request, bazel, where):
    project = request.getfixturevalue(where)
    bazel.act('../credential-helper get >"$control/given"; touch "$control/started"; sleep 600')
    process = project.start("--remote-cache", "http://127.0.0.1:9", env={"XLABUILD_REMOTE_TOKEN": "hunter2"})
    wait_until((bazel.control / "started").exists)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert json.loads((bazel.control / "given").read_text()) == {"headers": {"Authorization": ["Bearer hunter2"]}}
    assert holding(project.folder, b"hunter2") == []


def test_a_second_attempt_has_the_credentials_too(on_host, bazel):
    bazel.act('[ $attempt -gt 1 ] || exit 33; ../credential-helper get >"$control/given"')
    on_host.build("--jobs", 2, "--remote-cache", "http://127.0.0.1:9", env={"XLABUILD_REMOTE_TOKEN": "hunter2"})
    assert "hunter2" in (bazel.control / "given").read_text()


def test_the_next_run_removes_the_secrets_that_a_killed_one_left(on_host):
    on_host.build()
    left = dict.fromkeys(["credentials.json", "build-events.json", "step-1-2.sh"], "hunter2")
    write_files(on_host.cache / "work/tiny-cpu.host", left)
    assert on_host.build()["outcome"] == "unchanged" and holding(on_host.cache, b"hunter2") == []
