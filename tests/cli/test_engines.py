"""What each kind of engine is told, and what happens when it fails. tests/e2e runs the real ones."""

import os
import re

import pytest

from support.stand_ins import docker_info, podman_info
from support.tiny import write_files

CALLER = f"--user={os.getuid()}:{os.getgid()}"
DOWN = {"info": (1, "Cannot connect to the Docker daemon at unix:///var/run/docker.sock.")}


@pytest.mark.parametrize(
    ("info", "present", "absent"),
    [
        (docker_info(), [CALLER], ["--pids-limit=-1", "--security-opt=label=disable", "--userns=host"]),
        (docker_info(SecurityOptions=["name=rootless"]), ["--user=0:0"], []),
        (docker_info(SecurityOptions=["name=userns"]), [CALLER, "--userns=host"], []),
        (docker_info(SecurityOptions=["name=selinux"]), ["--security-opt=label=disable"], []),
        (podman_info(), [CALLER, "--pids-limit=-1"], ["--security-opt=label=disable"]),
        (podman_info(rootless=True), ["--user=0:0", "--pids-limit=-1"], ["--userns=keep-id"]),
        (podman_info(selinuxEnabled=True), ["--security-opt=label=disable"], []),
    ],
    ids=["docker", "rootless", "remapped", "selinux", "podman", "rootless podman", "selinux podman"],
)
def test_the_reply_decides_the_arguments_whatever_the_name(in_engine, engine, info, present, absent):
    engine.answer("docker", info)
    result = in_engine.run()
    run = engine.calls("run")[-1]
    assert set(present) <= set(run) and not set(absent) & set(run)
    assert ("Podman 5.2.0 as 'docker'" in result.stderr) == ("host" in info)


@pytest.mark.parametrize(
    "silent",
    [{"faults": DOWN}, {"info": {"ServerErrors": ["Cannot connect"]}}, {"info": {"ID": ""}}],
    ids=["fails", "exits 0 with an error", "says nothing"],
)
def test_an_engine_that_answers_is_chosen(in_engine, engine, silent):
    engine.answer("docker", **silent)
    engine.answer("podman", podman_info())
    in_engine.build()
    assert {call[0] for call in engine.calls("run")} == {"podman"}
    assert "no container engine answers" in in_engine.run("--force", "--engine", "docker", status=3).stderr


def test_without_an_engine_each_refusal_is_quoted(in_engine, engine):
    engine.answer("docker", faults=DOWN)
    said = in_engine.run(status=3).stderr
    assert "Cannot connect to the Docker daemon" in said and "cannot find newuidmap" in said and "start Docker" in said
    assert "install Docker or Podman" in in_engine.run(env={"PATH": "/nowhere"}, status=3).stderr


def test_a_daemon_that_cannot_see_our_folders_is_detected(in_engine, engine, bazel):
    engine.answer("docker", blind=True)
    assert "the engine cannot see" in in_engine.run(status=3).stderr
    engine.answer("docker", faults={"run": (125, "invalid mount config: bind source path does not exist: /a")})
    assert "the engine cannot see" in in_engine.run(status=3).stderr
    assert bazel.calls == []


def test_the_engines_own_failure_is_not_the_builds(in_engine, engine):
    engine.answer("docker", faults={"run": (125, "unknown flag: --oops")})
    said = in_engine.run(env={"XLA_DOCKER_FLAGS": "--oops"}, status=3).stderr
    assert "unknown flag: --oops" in said and "check XLA_DOCKER_FLAGS" in said


def test_a_failed_image_is_explained(in_engine, engine):
    engine.answer("docker", faults={"build": (1, "E: Unable to locate package clang-18")})
    said = in_engine.run(status=4).stderr
    assert "the image did not build" in said and "clang-18" in said
    engine.answer("docker", faults={"build": (0, "")})
    assert "does not have it" in in_engine.run(status=3).stderr


def test_the_users_engine_flags_come_last(in_engine, engine):
    in_engine.build("--memory", "2G", env={"XLA_DOCKER_FLAGS": "--cpus 2 -v '/a b:/c'"})
    run = engine.calls("run")[-1]
    assert run[-8:-4] == ["--cpus", "2", "-v", "/a b:/c"] and f"--memory={2 << 30}" in run


def test_a_proxys_password_reaches_bazel_but_no_command_line_or_log(in_engine, engine, bazel):
    proxy = "http://me:hunter2@127.0.0.1:9"
    bazel.act('echo "using $https_proxy"')
    result = in_engine.run("--verbose", env={"https_proxy": proxy})
    assert bazel.environment["https_proxy"] == proxy
    assert "--build-arg=https_proxy" in engine.calls("build")[0] and "--env=https_proxy" in engine.calls("run")[-1]
    assert "using http://***@127.0.0.1:9" in result.stderr
    assert "hunter2" not in str(engine.calls()) + result.stderr + (in_engine.slot / "build.log").read_text()


def test_in_a_vm_the_output_base_is_a_volume(in_engine, engine):
    engine.answer("docker", docker_info(OperatingSystem="Docker Desktop"))
    in_engine.build()
    (mount,) = [word for word in engine.calls("run")[-1] if word.endswith("dst=/xlabuild/output")]
    assert mount.startswith("--mount=type=volume,src=xlabuild-tiny-cpu-")


@pytest.mark.parametrize(
    ("command", "removes"),
    [("clean --outputs", True), ("clean", True), ("clean --dry-run", False), ("prune --max-size 1K", False)],
)
def test_cleaning_reaches_the_volume_of_a_vm(xlabuild, in_engine, engine, command, removes):
    engine.answer("docker", docker_info(OperatingSystem="Docker Desktop"))
    in_engine.build()
    (volume,) = re.findall(r"type=volume,src=([^,]+)", str(engine.calls("run")[-1]))
    xlabuild("cache", *command.split(), "--cache-dir", in_engine.cache, env=engine.env)
    assert engine.calls("volume") == [["docker", "volume", "rm", "--force", volume]] * removes


def test_a_volume_that_stays_is_named(xlabuild, in_engine, engine):
    engine.answer("docker", docker_info(OperatingSystem="Docker Desktop"), faults={"volume": (1, "it is asleep")})
    in_engine.build()
    said = xlabuild("cache", "clean", "--outputs", "--cache-dir", in_engine.cache, env=engine.env).stderr
    assert "it is asleep" in said and "run 'docker volume rm xlabuild-tiny-cpu-" in said


def test_a_note_cannot_name_someone_elses_volume(xlabuild, in_engine, engine):
    in_engine.build()
    (output,) = in_engine.cache.glob("toolchains/*/output/*")
    (output / "volume.json").write_text('{"engine": "docker", "volume": "thesis"}')
    xlabuild("cache", "clean", "--cache-dir", in_engine.cache, env=engine.env)
    assert engine.calls("volume") == [] and not output.exists()


def test_offline_has_no_network_and_names_a_missing_image(in_engine, engine, bazel):
    assert "the engine lacks the image" in in_engine.run("--offline", status=6).stderr
    in_engine.run("--analyze-only")
    in_engine.build("--offline", "--remote-cache", "http://127.0.0.1:9")
    assert "--network=none" in engine.calls("run")[-1]
    assert "--experimental_repository_disable_download" in bazel.calls[-1]
    assert not any(word.startswith("--remote_cache") for word in bazel.calls[-1])


def test_no_disk_cache_mounts_and_uses_none(in_engine, engine, bazel):
    in_engine.build("--no-disk-cache")
    assert "--disk_cache=" in bazel.calls[0] and "disk-cache" not in " ".join(engine.calls("run")[-1])


@pytest.mark.parametrize(
    ("memory", "option", "jobs"), [(64, [], 8), (9, [], 3), (64, ["--memory", "7G"], 2), (1, [], 1)]
)
def test_the_memory_that_the_engine_sees_sets_the_jobs(in_engine, engine, bazel, memory, option, jobs):
    engine.answer("docker", docker_info(MemTotal=memory << 30))
    in_engine.recipe["needs"] = {"memory_per_job": "2G", "memory_for_bazel": "3G"}
    result = in_engine.run(*option)
    assert f"--jobs={jobs}" in bazel.calls[0] and ("may need 5.0 GiB" in result.stderr) == (memory == 1)


def test_another_toolchain_gets_other_caches(in_engine, bazel):
    release = in_engine.folder / "release"
    in_engine.recipe["needs"] = {"toolchain": [str(release)]}
    keys = []
    for text in ["6.4", "7.2", "6.4"]:
        release.write_text(text)
        for memo in in_engine.cache.glob("images/*"):
            memo.unlink()
        in_engine.build("--force")
        keys += [word for word in bazel.calls[-1] if "cache-silo-key" in word]
    assert keys[0] == keys[2] != keys[1] and len(list(in_engine.cache.glob("toolchains/*"))) == 2


def test_a_proxy_that_only_the_engine_knows_reaches_bazel(in_engine, engine, bazel, xlabuild):
    docker = xlabuild.home / "docker"
    docker.write_text(f'#!/bin/sh\nhttp_proxy=http://127.0.0.1:9 exec "{engine.control}/docker" "$@"\n')
    docker.chmod(0o755)
    in_engine.build(env={"PATH": f"{xlabuild.home}:/usr/bin:/bin"})
    assert bazel.environment["http_proxy"] == "http://127.0.0.1:9"


def test_tar_in_a_container_gives_no_file_away(in_engine, bazel):
    in_engine.build()
    assert bazel.environment["TAR_OPTIONS"] == "--no-same-owner"


@pytest.mark.parametrize(
    ("network", "start", "flags"),
    [
        ("host", ["docker"], ["--network=host"]),
        ("bridge", ["docker"], []),
        ("mine", ["env", "DOCKER_BUILDKIT=0", "docker"], ["--network=mine"]),
    ],
)
def test_buildkit_is_given_only_a_network_that_it_knows(in_engine, engine, network, start, flags):
    (plan,) = in_engine.run("--dry-run", "--json", "--network", network).json
    assert plan["commands"]["image"][: len(start)] == start
    in_engine.build("--network", network)
    assert [word for word in engine.calls("build")[0] if word.startswith("--network")] == flags
    assert f"--network={network}" in engine.calls("run")[-1]


def test_a_builder_that_a_variable_chooses_is_named(in_engine, engine):
    engine.answer("docker", faults={"build": (0, "")})
    assert "unset BUILDX_BUILDER" in in_engine.run(env={"BUILDX_BUILDER": "mine"}, status=3).stderr


@pytest.mark.parametrize(("flags", "pinned"), [("", True), ("--uidmap 0:1:9", False), ("--pod=mine", False)])
def test_podmans_user_namespace_is_pinned_unless_the_user_maps_one(in_engine, engine, flags, pinned):
    engine.answer("docker", podman_info(rootless=True))
    in_engine.build(env={"XLA_DOCKER_FLAGS": flags})
    assert ("--userns=host" in engine.calls("run")[-1]) == pinned


@pytest.mark.parametrize(
    ("runtime", "remote", "kept"), [("crun", False, True), ("runc", False, False), ("crun", True, False)]
)
def test_groups_are_kept_only_where_podman_can(in_engine, engine, runtime, remote, kept):
    info = podman_info(rootless=True)
    info["host"].update(ociRuntime={"name": runtime}, serviceIsRemote=remote)
    engine.answer("docker", info)
    write_files(in_engine.folder, {"dev/kfd": ""})
    said = in_engine.run("--gpus", "-c", "true", command="shell", env={"XLABUILD_SYSROOT": in_engine.folder}).stderr
    assert ("--group-add=keep-groups" in engine.calls("run")[-1]) == kept == ("setfacl" not in said)


def test_an_old_podman_gets_no_quoted_mount(in_engine, engine):
    engine.answer("docker", {**podman_info(), "version": {"Version": "3.4.4"}})
    in_engine.build("--cache-dir", "a,b")
    run = engine.calls("run")[-1]
    assert f"--volume={in_engine.folder}/a,b/work/tiny-cpu:/xlabuild/work" in run and '"src=' not in " ".join(run)
    assert "Podman before 4.1 cannot mount" in in_engine.run("--force", "--cache-dir", "a,b:c", status=3).stderr


def served_podman(folder):
    info = {**podman_info(), "store": {"graphRoot": folder}}
    info["host"]["serviceIsRemote"] = True
    return info


def docker_context(address):
    return lambda folder: docker_info(DockerRootDir=folder, ClientInfo={"Context": "mine", "address": address})


@pytest.mark.parametrize(
    ("info", "remote"),
    [(served_podman, True), (docker_context("ssh://127.0.0.1"), True), (docker_context("unix:///a"), False)],
    ids=["podman", "context", "local context"],
)
def test_an_engine_elsewhere_is_known_without_a_variable(in_engine, engine, info, remote):
    engine.answer("docker", info(str(in_engine.folder)))
    assert ("on another machine" in in_engine.run(command="doctor").stdout) == remote


def test_under_wsl_files_keep_their_owner_so_the_caller_builds(in_engine, engine):
    kernel = "5.15.167.4-microsoft-standard-WSL2"
    engine.answer("docker", docker_info(OperatingSystem="Docker Desktop", KernelVersion=kernel, MemTotal=1 << 29))
    assert ".wslconfig" in in_engine.run().stderr
    run = engine.calls("run")[-1]
    assert CALLER in run and "type=volume" not in " ".join(run)


def test_dockers_snap_gets_a_context_that_it_may_read(xlabuild, in_engine, engine):
    snap = docker_info(DockerRootDir="/var/snap/docker/common/var-lib-docker")
    engine.answer("docker", snap)
    assert "--cache-dir ~/xlabuild-cache" in in_engine.run("--cache-dir", "~/.cache/xlabuild").stderr
    common = xlabuild.home / "snap/docker/common"
    assert os.path.dirname(engine.calls("build")[0][-1]) == str(common) and os.listdir(common) == []
    assert "Docker's snap" not in in_engine.run("--force", "--cache-dir", "~/xlabuild-cache").stderr
    engine.answer("docker", snap, blind=True)
    assert "Docker's snap reads only" in in_engine.run("--force", status=3).stderr.splitlines()[-1]
