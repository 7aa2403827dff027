"""setup, in a Mix project on a made-up machine, with a release on loopback."""

import json
import sys
from pathlib import Path

import pytest

from support.archives import sha256
from support.libraries import elf
from support.machines import ARCH, PLATFORM, Machine, xla_archive
from support.tiny import write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the made-up machines' libraries are ELF")
needs_x86 = pytest.mark.skipif(ARCH != "x86_64", reason="ROCm and TPUs exist only there")

LOCK = """%{
  "exla": {:hex, :exla, "0.11.0", "aa", [:mix], [{:xla, "~> 0.10.0", [hex: :xla, repo: "hexpm"]}], "hexpm", "bb"},
  "xla": {:hex, :xla, "VERSION", "cc", [:make, :mix], [], "hexpm", "dd"},
}
"""
# The XLA recipe with a test program that a small library can pass.
RECIPE = {"format": 1, "extends": "xla-0.10.0", "test": {"program": "ask.cc", "link": None}}
PROGRAM = 'extern "C" void kit_open();\nint main() { kit_open(); }\n'


@pytest.fixture
def machine(xlabuild, site, tmp_path):
    (tmp_path / "mix.lock").write_text(LOCK.replace("VERSION", "0.10.0"))
    xlabuild.env.update(XLABUILD_OFFLINE="1", XLA_TARGET=None)
    return Machine(xlabuild)


@pytest.fixture
def project(xlabuild, machine, tmp_path):
    """With the real compiler, and the recipe whose test it can pass quickly."""
    write_files(tmp_path, {"xlabuild.json": json.dumps(RECIPE), "ask.cc": PROGRAM})
    machine.real_programs("c++", "as", "ld", "sh")
    return machine


def publish(site, *archives):
    site.files.update({archive.name: archive.read_bytes() for archive in archives})
    site.files["checksum.txt"] = "".join(f"{sha256(archive)}  {archive.name}\n" for archive in archives).encode()


def planned(xlabuild, *args, **options):
    return xlabuild("setup", "--dry-run", "--json", *args, **options).json


def test_it_ends_with_a_tested_archive_and_a_second_run_does_nothing(xlabuild, project, site, tmp_path):
    archive = xla_archive(xlabuild.home)
    publish(site, archive)
    first = xlabuild("setup")
    assert "passed its test" in first.stderr
    assert first.stdout.startswith("unset XLA_BUILD;\nexport XLA_TARGET=cpu;\nexport XLA_ARCHIVE_PATH=")

    site.files.clear()
    second = xlabuild("setup", "--json").json
    assert (second["outcome"], second["source"]) == ("unchanged", "release")
    assert Path(second["archive"]).read_bytes() == archive.read_bytes()
    evaluated = {name: value for name, value in second["variables"].items() if value}
    assert xlabuild("setup", env=evaluated).stdout == first.stdout
    assert not (tmp_path / "builds").exists()

    assert xlabuild("setup", "--json", "--compiler", "c++ -O1").json["outcome"] == "tested"
    Path(second["archive"]).write_bytes(b"spoilt")
    assert xlabuild("setup", status=5).stdout == ""


@pytest.mark.slow
def test_an_archive_that_fails_its_test_gives_no_lines_and_is_not_remembered(xlabuild, project, site):
    publish(site, xla_archive(xlabuild.home, code=elf(ARCH, exports=["other"])))
    for _ in range(2):
        done = xlabuild("setup", status=5)
        assert (done.stdout, "does not link" in done.stderr) == ("", True)


def test_a_missing_need_is_named_with_its_command_and_nothing_is_exported(xlabuild, machine, site):
    machine.nvidia().remove("usr/lib/libcudnn*")
    publish(site, xla_archive(xlabuild.home, "cuda12"))
    done = xlabuild("setup", status=3)
    assert (done.stdout, "run 'sudo apt-get install libcudnn9-cuda-12'" in done.stderr) == ("", True)
    assert xlabuild("setup", "--json", status=3).json["outcome"] == "not-ready"


@pytest.mark.slow
def test_a_recipe_without_a_test_says_that_nothing_ran(xlabuild, machine, site, tmp_path):
    (tmp_path / "mix.lock").write_text(LOCK.replace("VERSION", "0.9.1"))
    publish(site, xla_archive(xlabuild.home, version="0.9.1"))
    done = xlabuild("setup", "--json")
    assert (done.json["recipe"], done.json["outcome"], "not run" in done.stderr) == ("xla-0.9.1", "checked", True)
    refused = xlabuild("setup", "--archive", xla_archive(xlabuild.home), status=2)
    assert "no archive of the recipe 'xla-0.9.1'" in refused.stderr
    copy = xla_archive(xlabuild.home, name="copy.tgz", version="0.9.1")
    assert xlabuild("setup", "--json", "--archive", copy).json["source"] == "archive"


@pytest.mark.slow
def test_only_a_missing_or_unfit_archive_leads_to_a_build(xlabuild, machine, site):
    machine.nvidia()
    assert "cannot be verified" in xlabuild("setup", "--no-build", status=5).stderr
    publish(site, xla_archive(xlabuild.home))
    assert "no archive of 'cuda12' fits" in xlabuild("setup", "--no-build", status=3).stderr
    publish(site, xla_archive(xlabuild.home, "cuda12", cuda_caps="sm_90"))
    assert "does not fit: it has no code for" in xlabuild("setup", "--no-build", status=3).stderr


@pytest.mark.slow
def test_it_builds_what_is_not_released_after_saying_how_long(in_engine, engine, bazel, site, tmp_path):
    write_files(tmp_path, {"ask.cc": 'extern "C" int answer();\nint main() { return answer() != 42; }\n'})
    in_engine.recipe |= {"test": {"program": "ask.cc"}, "needs": {"compile_time": "8h"}}
    in_engine.env |= {"XLABUILD_JOBS": 2, "XLABUILD_OUTPUT_DIR": None}
    site.files["checksum.txt"] = f"{'0' * 64}  other.tar.gz\n".encode()
    done = in_engine.run("--json", command="setup")
    assert (done.json["outcome"], done.json["source"]) == ("tested", "build")
    assert done.stderr.index("takes about 4 hours with 2 jobs") < done.stderr.index("building the image")
    assert not (tmp_path / "builds").exists()
    calls = len(engine.calls())
    assert in_engine.run("--json", command="setup").json["outcome"] == "unchanged"
    assert len(engine.calls()) == calls


@needs_x86
@pytest.mark.slow
def test_nothing_is_built_that_could_not_run_here(xlabuild, machine, site):
    publish(site, xla_archive(xlabuild.home))
    machine.amd().remove("opt/rocm/lib/libMIOpen*")
    done = xlabuild("setup", status=3)
    assert "install miopen-hip" in done.stderr and "first build" not in done.stderr


def card_without_driver(machine):
    machine.put("sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de\n")
    machine.put("sys/bus/pci/devices/0000:01:00.0/class", "0x030000\n")


HARDWARE = {
    "nvcc alone": (lambda m: m.program("nvcc", "echo release 12.9,"), "cpu", "no GPU"),
    "a card without its driver": (card_without_driver, "cpu", "has no driver"),
    "a new driver alone": (lambda m: m.driver("580.65.06", "8.6"), "cuda13", "driver 580.65.06"),
    "a new driver with CUDA 12": (lambda m: m.nvidia(12), "cuda12", "driver"),
    "a new driver with CUDA 13": (lambda m: m.nvidia(13), "cuda13", "driver"),
    "an old driver with CUDA 13": (lambda m: m.nvidia(13).driver("550.54.15", "8.6"), "cuda12", "driver"),
    "a card that CUDA 13 dropped": (lambda m: m.nvidia(13).driver("580.65.06", "6.1"), "cuda12", "driver"),
    "a Radeon": (lambda m: m.cards(100301), "rocm", "gfx1031"),
    "an integrated Radeon": (lambda m: m.cards(110003), "cpu", "integrated"),
    "the same with ROCm": (lambda m: m.amd(110003), "rocm", "gfx1103"),
    "both makers": (lambda m: m.amd(100306).nvidia(), "cuda12", "driver"),
    "a TPU": (lambda m: m.put("dev/accel0"), "tpu", "device"),
}


@needs_x86
@pytest.mark.parametrize("hardware", HARDWARE)
@pytest.mark.slow
def test_the_target_comes_from_the_hardware(xlabuild, machine, hardware):
    equip, target, why = HARDWARE[hardware]
    equip(machine)
    done = xlabuild("setup", "--dry-run", "--json")
    assert (done.json["target"], why in done.stderr) == (target, True)


@pytest.mark.slow
def test_a_named_target_wins_and_a_dry_run_changes_nothing(xlabuild, machine, site, tmp_path):
    machine.nvidia()
    assert planned(xlabuild, "cpu")["target"] == "cpu"
    done = xlabuild("setup", "--dry-run", env={"XLA_TARGET": "cpu"})
    assert "without it this would be cuda12" in done.stderr
    assert f"# would fetch xla_extension-0.10.0-{PLATFORM}-cpu.tar.gz" in done.stdout
    assert all(line.startswith("# ") for line in done.stdout.splitlines())
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    "files",
    [
        {"mix.lock": LOCK.replace("VERSION", "0.9.1").replace("\n", "\r\n")},
        {"mix.lock": '%{"xla" =>\n  {:hex,\n   :xla, "0.9.1", "cc"}}'},
        {
            "mix.lock": '%{"xla": {:git, "https://git.example/xla.git", "ab", []}}',
            "deps/xla/mix.exs": '@version "0.9.1"',
        },
    ],
)
@pytest.mark.slow
def test_the_version_comes_from_the_lock_above(xlabuild, machine, tmp_path, files):
    write_files(tmp_path, {**files, "apps/web/mix.exs": ""})
    assert planned(xlabuild, cwd=tmp_path / "apps/web")["recipe"] == "xla-0.9.1"


@pytest.mark.parametrize(
    ("lock", "flags", "words"),
    [
        (None, [], "run this in a Mix project"),
        ("%{}", [], "mix deps.get"),
        (LOCK.replace("VERSION", "0.5.1"), [], "has xla 0.5.1, and there are recipes only for"),
        (LOCK.replace("VERSION", "0.9.1"), ["--recipe", "xla-0.10.0"], "is for xla 0.10.0, but"),
        (LOCK.replace("VERSION", "0.9.1") + "=======\n" + LOCK.replace("VERSION", "0.10.0"), [], "merge conflict"),
    ],
)
@pytest.mark.slow
def test_no_version_is_guessed(xlabuild, tmp_path, lock, flags, words):
    if lock:
        (tmp_path / "mix.lock").write_text(lock)
    assert words in xlabuild("setup", "--dry-run", *flags, status=2).stderr
