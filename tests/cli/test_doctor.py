"""doctor, and the cheap checks that run before every build."""

import platform
import shutil

import pytest

from support.stand_ins import docker_info, podman_info
from support.tiny import write_files

OTHER_ARCH = "aarch64" if platform.machine() == "x86_64" else "x86_64"


def checks(tiny, *args, status=0, **options):
    report = tiny.run("--json", *args, command="doctor", status=status, **options).json
    assert report["ready"] == (status == 0)
    assert all(check["fix"] for check in report["checks"] if check["status"] in ("warning", "problem"))
    return {check["name"]: check for check in report["checks"]}


def test_a_healthy_machine_passes_every_check(in_engine, engine):
    engine.answer("docker", docker_info(DockerRootDir=str(in_engine.folder)))
    assert checks(in_engine)["mounts"]["status"] == "skipped"
    in_engine.build()
    found = checks(in_engine)
    assert list(found) == [
        "engine",
        "emulation",
        "memory",
        "cache disk",
        "output disk",
        "engine disk",
        "programs",
        "mounts",
        "gpu",
    ]
    assert {check["status"] for check in found.values()} == {"ok"}
    assert in_engine.run(command="doctor").stdout.split()[:4] == ["ok", "engine", "Docker", "27.0.1"]


def test_a_silent_engine_is_a_problem_and_the_rest_is_still_checked(in_engine, engine):
    engine.answer("docker", faults={"info": (1, "dial unix /var/run/docker.sock: connect: permission denied")})
    found = checks(in_engine, status=3)
    assert "usermod -aG docker" in found["engine"]["fix"] and found["memory"]["status"] == "ok"
    assert "fix: join Docker's group" in in_engine.run(command="doctor", status=3).stdout


def test_mounts_that_do_not_work_are_a_problem(in_engine, engine):
    in_engine.build()
    engine.answer("docker", blind=True)
    assert checks(in_engine, status=3)["mounts"]["status"] == "problem"


@pytest.mark.parametrize(
    ("entry", "status"),
    [
        (None, "problem"),
        ("disabled\nflags: F\n", "problem"),
        ("enabled\nflags: OC\n", "problem"),
        ("enabled\nflags: POF\n", "warning"),
    ],
)
def test_emulation_is_checked_before_a_foreign_build(in_engine, engine, entry, status):
    if entry:
        write_files(in_engine.folder, {f"proc/sys/fs/binfmt_misc/qemu-{OTHER_ARCH}": entry})
    options = {"target": OTHER_ARCH, "env": {"XLABUILD_SYSROOT": in_engine.folder}}
    assert checks(in_engine, status=3 if status == "problem" else 0, **options)["emulation"]["status"] == status
    said = in_engine.run("--analyze-only", status=3 if status == "problem" else 0, **options).stderr
    assert ("qemu-user-static" if status == "problem" else "times as long") in said
    assert bool(engine.calls("build")) == (status == "warning")


def test_a_small_vm_is_told_how_to_grow(in_engine, engine):
    engine.answer("docker", docker_info(OperatingSystem="Docker Desktop", MemTotal=1 << 29))
    assert "Docker Desktop's settings" in checks(in_engine)["memory"]["fix"]


def test_a_memory_limit_that_the_engine_cannot_keep_is_not_passed(in_engine, engine):
    engine.answer("docker", podman_info(rootless=True))
    assert "cannot limit memory" in in_engine.run("--memory", "4G").stderr
    assert not any(word.startswith("--memory") for word in engine.calls("run")[-1])


def test_a_full_disk_stops_a_build_before_it_starts(in_engine, engine):
    in_engine.recipe["needs"] = {"disk": "900000T"}
    assert checks(in_engine)["cache disk"]["status"] == "warning"
    assert "is nearly full" in in_engine.run("--min-free", "900000T", status=3).stderr
    assert engine.calls("build") == []


def test_the_image_and_the_cache_add_up_on_one_disk(in_engine, engine):
    engine.answer("docker", docker_info(DockerRootDir=str(in_engine.folder)))
    most = str(shutil.disk_usage(in_engine.folder).free * 3 // 4 // 2**20) + "M"
    in_engine.recipe["needs"] = {"disk": most, "image_disk": most}
    found = checks(in_engine)
    assert (found["cache disk"]["status"], found["engine disk"]["status"]) == ("ok", "warning")


def test_a_host_build_needs_its_programs(on_host, bazel):
    on_host.recipe["needs"] = {"host_programs": ["cc", "no-such-compiler"]}
    assert checks(on_host, "--host", status=3)["programs"]["detail"] == "missing from PATH: no-such-compiler"
    assert "no-such-compiler" in on_host.run(status=3).stderr and bazel.calls == []


def test_a_proxy_on_loopback_needs_the_hosts_network(in_engine):
    assert checks(in_engine, "--network", "bridge")["network"]["fix"] == "pass --network host"


def test_the_cards_are_reported(xlabuild, engine):
    write_files(
        xlabuild.folder, {"sys/devices/virtual/kfd/kfd/topology/nodes/1/properties": "gfx_target_version 110000\n"}
    )
    env = {**engine.env, "XLABUILD_SYSROOT": xlabuild.folder}
    assert (
        "found gfx1100; building for gfx1100"
        in xlabuild("doctor", "x86_64-linux-gnu-rocm", env=env, status=None).stdout
    )
    assert "; building for sm_" in xlabuild("doctor", "cuda12", env=env, status=None).stdout
