"""Never half: the pipeline's steps under faults, with a stand-in for Bazel."""

import os
import resource
import signal
from pathlib import Path

import pytest

from support.program import wait_until
from support.tiny import PATCH, commit_all, write_files

FAILURE = """
echo "INFO: Analyzed 2 targets"
echo "ERROR: /w/tiny/BUILD:3:11: Compiling tiny/tiny.c failed: (Exit 1): gcc failed: error executing command"
echo "tiny/tiny.c:4:1: error: expected ';' before '}' token"
echo "ERROR: Build did NOT complete successfully"
exit 1
"""
KILLED = """
echo "ERROR: /w/tiny/BUILD:3:11: Compiling tiny/tiny.c failed: (Exit 1): gcc failed: error executing command"
echo "gcc: fatal error: Killed signal terminated program cc1plus"
exit 1
"""
LIST = "bazel-bin/extension/headers.txt"


def jobs_of(bazel):
    return [[word for word in call if word.startswith("--jobs=")][-1] for call in bazel.calls]


def test_stdout_is_the_archives_path_and_nothing_else(on_host):
    result = on_host.run()
    assert [result.path] == on_host.archives
    for expected in ["built 'tiny-cpu' in", "sha256", "next ", "bazel "]:
        assert expected in result.stderr
    assert "\033" not in result.stderr
    assert on_host.run("--quiet", "--force").stderr == ""


def test_bazel_gets_a_fixed_environment(on_host, bazel):
    stray = {"ROCM_VERSION": "6.4", "OS": "ubuntu", "TF_SYSTEM_LIBS": "zlib", "GITHUB_TOKEN": "ghp_secret"}
    on_host.recipe["bazel"] = {"environment": {"MINE": "a 'b' {{target}}"}}
    on_host.build(env={**stray, "PATH": "/opt/odd:/usr/bin:/bin"})
    seen = bazel.environment
    assert set(seen) - {"PWD", "OLDPWD", "SHLVL", "_"} == {"HOME", "USER", "PATH", "MINE", "https_proxy", "no_proxy"}
    assert seen["MINE"] == "a 'b' cpu" and "/opt/odd" not in seen["PATH"]
    assert "--nohome_rc" in bazel.calls[0]


def test_a_users_flag_stays_text(on_host, bazel):
    flag = "--copt=$(touch hit) `touch hit` 'a\"b\n; touch hit"
    on_host.build("--", flag)
    assert flag in bazel.calls[0] and not list(on_host.folder.rglob("hit"))


@pytest.mark.mishap(24)
def test_build_cache_is_the_cache_folder(on_host):
    on_host.build(env={"XLABUILD_CACHE_DIR": None, "BUILD_CACHE": "my cache"})
    assert (on_host.folder / "my cache/work").is_dir() and not (on_host.xlabuild.home / ".cache").exists()


@pytest.mark.mishap(13)
def test_a_patch_that_fails_fails_every_run(on_host, bazel):
    (on_host.folder / "answer.patch").write_text(PATCH.replace("-#define PATCHED 0", "-#define OTHERWISE 0"))
    for _ in range(2):
        assert "answer.patch' does not apply" in on_host.run(status=4).stderr
    assert bazel.calls == [] and on_host.archives == []


def test_a_failure_is_seen_although_the_caller_ignores_its_children(on_host):
    (on_host.folder / "answer.patch").write_text(PATCH.replace("-#define PATCHED 0", "-#define OTHERWISE 0"))
    result = on_host.run(status=4, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert "answer.patch' does not apply" in result.stderr


def test_patches_apply_although_the_cache_lies_in_a_git_repository(on_host):
    (on_host.folder / "answer.patch").write_text("diff --git a/tiny/tiny.c b/tiny/tiny.c\n" + PATCH)
    (on_host.folder / "more.patch").write_text("--- /dev/null\n+++ b/tiny/more.h\n@@ -0,0 +1 @@\n+more\n")
    commit_all(on_host.folder)
    files = on_host.files(on_host.build("--patch", "more.patch"))
    assert b"PATCHED 2" in files["include/tiny/tiny.c"] and files["include/tiny/more.h"] == b"more\n"


def test_the_source_folder_is_never_written_to(on_host):
    write_files(on_host.folder, {"linked/BUILD": "the user's own"})
    (on_host.source / "extension").symlink_to(on_host.folder / "linked")
    before = {path: path.read_bytes() for path in on_host.source.rglob("*") if path.is_file()}
    on_host.build("--source", "source")
    assert {path: path.read_bytes() for path in on_host.source.rglob("*") if path.is_file()} == before
    assert os.listdir(on_host.folder / "linked") == ["BUILD"]
    assert (on_host.folder / "linked/BUILD").read_text() == "the user's own"


@pytest.mark.parametrize(("option", "name"), [("--source", "."), ("--patch", "mine.patch")])
def test_an_input_in_the_work_folder_is_refused_and_kept(on_host, option, name):
    workspace = on_host.cache / "work/tiny-cpu.host/workspace"
    on_host.build()
    (workspace / "mine.patch").write_text(PATCH)
    assert "copy it out" in on_host.run(option, workspace / name, status=2).stderr
    assert (workspace / "mine.patch").read_text() == PATCH


def test_a_recipes_file_in_the_work_folder_is_refused_and_kept(on_host):
    mine = on_host.cache / "work/tiny-cpu.host/workspace/mine"
    on_host.build()
    mine.write_text("hours")
    on_host.recipe["files"]["extension/mine"] = str(mine)
    assert "copy it out" in on_host.run(status=2).stderr and mine.read_text() == "hours"


@pytest.mark.mishap(33)
def test_a_failed_build_names_the_cause_and_leaves_no_stale_archive(on_host, bazel):
    old = Path(on_host.build()["archive"]).read_bytes()
    bazel.act(FAILURE)
    result = on_host.run("--", "--copt=-DNEW", status=4)
    assert "error: expected ';'" in result.stderr and result.stdout == "" and on_host.archives == []
    assert [path.read_bytes() for path in (on_host.slot / "previous").iterdir()] == [old]
    bazel.act()
    on_host.build("--", "--copt=-DNEW")
    assert "expected ';'" in (on_host.slot / "build.log.previous").read_text()


def test_undoing_a_change_that_failed_brings_the_archive_back(on_host, bazel):
    first = on_host.build()
    bazel.act(FAILURE)
    on_host.run("--", "--copt=-DSLIP", status=4)
    assert on_host.build() == {**first, "outcome": "unchanged", "seconds": {}}
    assert on_host.archives == [Path(first["archive"])]


def test_a_mistyped_revision_leaves_no_old_archive_and_costs_no_build(on_host, bazel):
    commit_all(on_host.source)
    on_host.recipe["source"] = {"folder": None, "git": str(on_host.source), "revision": "main"}
    archive = Path(on_host.build()["archive"])
    on_host.run("--analyze-only", env={"OPENXLA_GIT_REV": "mian"}, status=2)
    assert on_host.archives == [archive]
    assert "no tag or branch 'mian'" in on_host.run(env={"OPENXLA_GIT_REV": "mian"}, status=2).stderr
    assert on_host.archives == []
    assert on_host.build()["outcome"] == "unchanged" and on_host.archives == [archive] and len(bazel.calls) == 1


def test_an_archive_that_another_mode_moved_aside_comes_back(on_host, bazel):
    on_host.env.update(XLABUILD_OUTPUT_DIR=None, XLA_CACHE_DIR=on_host.folder / "xla")
    archive = Path(on_host.build()["archive"])
    bazel.act(FAILURE)
    on_host.run("--mode", "dbg", status=4)
    assert not archive.exists() and on_host.build()["outcome"] == "unchanged" and archive.exists()


def test_a_slot_that_is_found_up_to_date_counts_as_the_latest(on_host):
    on_host.build()
    os.utime(on_host.slot / "state.json", (1, 1))
    assert on_host.build()["outcome"] == "unchanged" and (on_host.slot / "state.json").stat().st_mtime > 1


def test_a_failed_forced_build_keeps_the_archive_that_is_still_right(on_host, bazel):
    on_host.build()
    bazel.act(FAILURE)
    on_host.run("--force", status=4)
    assert on_host.build()["outcome"] == "unchanged"


def test_an_archive_that_fails_its_audit_is_kept_outside_the_glob(on_host, bazel):
    bazel.link("-Wl,-z,execstack")
    for _ in range(2):
        result = on_host.run(status=5)
        (kept,) = (on_host.slot / "unchecked").iterdir()
        assert f"kept at '{kept}'" in result.stderr and on_host.archives == []


def test_one_targets_failure_does_not_stop_the_others(in_engine, bazel):
    in_engine.recipe["targets"] = {"bad": {"bazel": {"flags": {"bad": ["--bad"]}}}, "good": {}}
    assert "no target 'god'" in in_engine.run("god", status=2).stderr and bazel.calls == []
    bazel.act('case "$*" in *--bad*) exit 1 ;; esac')
    result = in_engine.run("bad", "good", status=4)
    assert result.stdout.splitlines() == [str(path) for path in in_engine.archives] and len(in_engine.archives) == 2
    assert "1 of 3 targets are not built: tiny-bad" in result.stderr


def test_two_runs_take_turns_and_say_so(on_host, bazel):
    bazel.hang()
    first = on_host.start("--json")
    wait_until((bazel.control / "started").exists)
    second = on_host.start("--json")
    assert any("waiting for another xlabuild" in second.stderr.readline() for _ in range(2))
    (bazel.control / "release").touch()
    outcomes = [on_host.xlabuild.finish(process).json[0]["outcome"] for process in (first, second)]
    assert outcomes == ["built", "unchanged"] and len(bazel.calls) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_bazel_and_the_next_run_finishes(on_host, bazel, number):
    bazel.act('trap "touch $control/stopped; exit 8" TERM; touch "$control/started"; while :; do sleep 0.05; done')
    process = on_host.start()
    wait_until((bazel.control / "started").exists)
    process.send_signal(number)
    on_host.xlabuild.finish(process, 128 + number)
    assert (bazel.control / "stopped").exists() and on_host.archives == []
    bazel.act()
    assert on_host.build()["outcome"] == "built"


def test_a_hangup_that_the_engine_passes_on_does_not_end_the_build(in_engine, bazel):
    bazel.hang()
    process = in_engine.start()
    wait_until((bazel.control / "started").exists)
    os.kill(int((in_engine.cache / "work/tiny-cpu/pid").read_text()), signal.SIGHUP)
    (bazel.control / "release").touch()
    assert [in_engine.xlabuild.finish(process).path] == in_engine.archives


def test_a_bazel_that_outlived_a_killed_run_is_stopped_by_the_next(on_host, bazel):
    bazel.act('trap "touch $control/stopped; exit 8" TERM; touch "$control/started"; while :; do sleep 0.05; done')
    process = on_host.start()
    wait_until((bazel.control / "started").exists)
    process.kill()
    process.wait()
    bazel.act()
    assert "a killed run left behind" in on_host.run().stderr and (bazel.control / "stopped").exists()


def test_the_time_limit_exits_75(on_host, bazel):
    bazel.hang()
    assert "run the same command again" in on_host.run("--time-limit", "0.5s", status=75).stderr
    assert on_host.archives == []


@pytest.mark.mishap(36)
def test_a_write_error_while_packing_leaves_no_half_archive(on_host, bazel):
    # The two halves are copied apart, and only the archive, which holds both, is over the limit.
    (on_host.source / "tiny/noise.h").write_bytes(os.urandom(700_000))
    with open(bazel.control / "library.so", "ab") as library:
        library.write(os.urandom(700_000))
    result = on_host.run(status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)))
    assert "File too large" in result.stderr and not list(on_host.slot.rglob("*.tar.gz*"))
    assert len(on_host.files(on_host.build())["include/tiny/noise.h"]) == 700_000


@pytest.mark.parametrize("death", [KILLED, "exit 33"], ids=["compiler", "heap"])
def test_running_out_of_memory_halves_the_jobs(on_host, bazel, death):
    bazel.act(f'if [ "$attempt" -lt 3 ]; then\n{death}\nfi')
    assert "ran out of memory with 8 jobs" in on_host.run("--", "--jobs=8").stderr
    assert jobs_of(bazel) == ["--jobs=8", "--jobs=4", "--jobs=2"]


def test_running_out_of_memory_with_one_job_is_final(on_host, bazel):
    bazel.act(KILLED)
    assert "memory" in on_host.run("--jobs", 2, status=4).stderr
    assert jobs_of(bazel) == ["--jobs=2", "--jobs=1"]


def test_analysis_makes_no_archive_and_keeps_the_last_one(on_host, bazel):
    on_host.build()
    assert on_host.run("--analyze-only", "--", "--copt=-DNEW").stdout == ""
    assert "--nobuild" in bazel.calls[-1] and on_host.build()["outcome"] == "unchanged"


def test_twenty_thousand_headers_fit(on_host, bazel):
    folder = "tiny/" + "long_folder_name/" * 8
    bazel.act(after=f"mkdir -p {folder}; seq 20000 | sed 's|.*|{folder}&.h|' | tee -a {LIST} | xargs touch")
    assert len(on_host.files(on_host.build())) > 20000


def test_odd_names_and_hard_links_are_packed_as_files(on_host, bazel):
    names = ["tiny/a b.h", "tiny/é.h", "tiny/back\\new.h", "-C.h"]
    write_files(on_host.source, {name: name for name in names[:3]})
    bazel.act(after=f'ln tiny/tiny.h tiny/twin.h; echo -C.h >"$root/-C.h"; printf "%s\\n" tiny/twin.h -C.h >>{LIST}')
    files = on_host.files(on_host.build())
    assert [files[f"include/{name}"].decode().strip() for name in names] == names
    assert files["include/tiny/twin.h"] == files["include/tiny/tiny.h"] != b""


@pytest.mark.parametrize("differ", [True, False])
def test_of_two_headers_with_one_place_the_later_wins(on_host, bazel, differ):
    make = 'mkdir -p "$root/external/{0}/x"; echo {1} >"$root/external/{0}/x/c.h"; echo external/{0}/x/c.h >>' + LIST
    bazel.act(after=make.format("z", "first") + ";" + make.format("a", "later" if differ else "first"))
    result = on_host.run("--json")
    assert on_host.files(result.json[0])["include/x/c.h"] == (b"later\n" if differ else b"first\n")
    assert ("both map to 'include/x/c.h'" in result.stderr) == differ


@pytest.mark.parametrize("size", [1024, 1100, 1540], ids=["between entries", "in a header", "in a file"])
def test_a_cut_export_is_never_packed(on_host, xlabuild, size):
    tar = xlabuild.home / "tar"
    tar.write_text(f'#!/bin/sh\nPATH=/usr/bin:/bin\ntar "$@" && dd if=/dev/null of="$4" bs=1 seek={size}\n')
    tar.chmod(0o755)
    on_host.recipe["bazel"] = {"environment": {"PATH": f"{xlabuild.home}:/usr/bin:/bin"}}
    assert "the exported headers are incomplete" in on_host.run(status=4).stderr and on_host.archives == []


def test_a_link_that_the_build_made_is_not_followed(on_host, xlabuild):
    copy = xlabuild.home / "cp"
    copy.write_text('#!/bin/sh\ncase $3 in *.so) ln -s /etc/passwd "$3" ;; *) /bin/cp "$@" ;; esac\n')
    copy.chmod(0o755)
    on_host.recipe["bazel"] = {"environment": {"PATH": f"{xlabuild.home}:/usr/bin:/bin"}}
    assert "left no ordinary file" in on_host.run(status=4).stderr


def test_a_misnamed_library_is_explained(on_host):
    on_host.recipe["contents"]["libraries"]["libother.so"] = "//extension:other"
    assert "Bazel made no file 'libother.so' for '//extension:other'" in on_host.run(status=4).stderr


def test_under_actions_output_is_folded_and_cannot_act_as_a_command(on_host, bazel):
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": on_host.folder / "summary.md"}
    bazel.act(r"printf '::error::one\n  ::set-output name=a::two\nx\r::error::three\nx ##[error]four\n'")
    result = on_host.run(env=env)
    commands = {line.split("::")[1] for line in result.stderr.splitlines() if line.strip().startswith("::")}
    assert commands == {"group", "endgroup"} and "##[" not in result.stderr and "four" in result.stderr
    assert "| SHA-256 |" in (on_host.folder / "summary.md").read_text()
    bazel.act(FAILURE)
    assert "::error::cannot build 'tiny-cpu'" in on_host.run("--force", env=env, status=4).stderr
