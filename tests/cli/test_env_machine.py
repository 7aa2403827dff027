"""env looks at this machine, and not at the one that built the archive. So does --gfx native."""

import json
import sys
from pathlib import Path

import pytest

from support.archives import sha256
from support.libraries import elf, hip_bundle, hip_section
from support.machines import ARCH, Machine, xla_archive

pytestmark = pytest.mark.skipif((sys.platform, ARCH) != ("linux", "x86_64"), reason="ROCm exists only there")
OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"
RX_6700_XT, RX_9070, RAPHAEL = 100301, 120001, 100306


@pytest.fixture
def machine(xlabuild):
    return Machine(xlabuild)


def built(tmp_path, gfx, run_env):
    slot = tmp_path / "builds/output/rocm-6.4"
    (slot / "cache/0.10.0/build").mkdir(parents=True)
    archive = xla_archive(slot / "cache/0.10.0/build", "rocm", gfx=gfx)
    state = {"format": 1, "archive": archive.name, "sha256": sha256(archive), "recipe": "xla-0.10.0", "mode": "opt"}
    (slot / "state.json").write_text(json.dumps({**state, "rocm_version": "6.4", "run_env": run_env}))


def test_the_builders_override_is_not_repeated_on_another_card(xlabuild, machine, tmp_path):
    built(tmp_path, "gfx1030", [f"{OVERRIDE}=10.3.0"])
    machine.cards(RX_9070, RAPHAEL)
    done = xlabuild("env", "rocm")
    assert OVERRIDE not in done.stdout and "ROCR_VISIBLE_DEVICES" not in done.stdout
    assert "no code for this machine's gfx1201 (RX 9070)" in done.stderr


def test_a_card_gets_the_override_that_the_builder_did_not_need(xlabuild, machine, tmp_path):
    built(tmp_path, "gfx1030,gfx1201", [])
    machine.cards(RAPHAEL, RX_6700_XT)
    done = xlabuild("env", "rocm", "--json")
    assert (done.json[OVERRIDE], done.json["ROCR_VISIBLE_DEVICES"], done.stderr) == ("10.3.0", "1", "")
    machine.cards(RAPHAEL, RX_9070)
    assert f"unset {OVERRIDE};" in xlabuild("env", "rocm", env={OVERRIDE: "10.3.0"}).stdout


def test_a_copied_archive_works_under_any_name_from_any_folder(xlabuild, machine, tmp_path):
    machine.cards(RX_6700_XT)
    archive = xla_archive(tmp_path, "rocm", name="from a friend.tgz", version="0.9.1", gfx="gfx1030")
    (tmp_path / "elsewhere").mkdir()
    first = xlabuild("env", "--archive", f"../{archive.name}", "--json", cwd=tmp_path / "elsewhere").json
    assert (first["XLA_TARGET"], first[OVERRIDE]) == ("rocm", "10.3.0")
    content = archive.read_bytes()
    archive.unlink()
    xla_archive(tmp_path, "rocm", name=archive.name, version="0.9.1", gfx="gfx1030,gfx90a")
    assert xlabuild("env", "--archive", archive, "--json").json["XLA_ARCHIVE_PATH"] != first["XLA_ARCHIVE_PATH"]
    assert Path(first["XLA_ARCHIVE_PATH"]).read_bytes() == content


@pytest.mark.slow
def test_an_archive_that_does_not_describe_itself_is_read(xlabuild, machine, tmp_path):
    machine.cards(RX_9070)
    code = elf(extra=hip_section(hip_bundle("gfx1100")))
    done = xlabuild("env", "--archive", xla_archive(tmp_path, "rocm", code=code, described=False))
    assert "gfx1201 (RX 9070), only for gfx1100" in done.stderr
    nameless = xla_archive(tmp_path, name="a.tar.gz", described=False)
    assert "name its target too" in xlabuild("env", "--archive", nameless, status=2).stderr
    assert xlabuild("env", "cpu", "--archive", nameless, "--json").json["XLA_TARGET"] == "cpu"


@pytest.mark.slow
def test_a_wrong_or_cut_archive_prints_no_line(xlabuild, machine, tmp_path):
    archive = xla_archive(tmp_path)
    assert "not for 'rocm'" in xlabuild("env", "rocm", "--archive", archive, status=2).stderr
    xlabuild("env", "--archive", archive, env={"XLA_TARGET_PLATFORM": "aarch64-darwin"}, status=3)
    archive.write_bytes(archive.read_bytes()[:-20])
    assert xlabuild("env", "--archive", archive, status=5).stdout == ""
    xlabuild("env", "--archive", "absent.tar.gz", status=2)


def test_an_nvidia_card_without_code_is_warned_of(xlabuild, machine, tmp_path):
    machine.nvidia()
    archive = xla_archive(tmp_path, "cuda12", cuda_caps="sm_90")
    assert "no code for compute capability 8.6" in xlabuild("env", "--archive", archive).stderr


def test_the_users_erlang_flags_are_kept(xlabuild, machine, tmp_path):
    env = {"ELIXIR_ERL_OPTIONS": "+S 4 +sssdio 512"}
    found = xlabuild("env", "--archive", xla_archive(tmp_path), "--json", env=env).json
    assert found["ELIXIR_ERL_OPTIONS"] == "+S 4 +sssdio 512 +sssdcpu 1024"


@pytest.mark.parametrize(
    ("typed", "targets"),
    [
        ("native", "gfx1201"),
        ("AMD Radeon RX 7900 XTX", "gfx1100"),
        ("rx6700xt", "gfx1030"),
        ("MI300X, RX 7800 XT; gfx90a gfx908", "gfx1101,gfx908,gfx90a,gfx942"),
    ],
)
def test_gfx_takes_native_and_products(xlabuild, machine, typed, targets):
    machine.cards(RX_9070)
    assert f"TF_ROCM_AMDGPU_TARGETS={targets} " in xlabuild("docker", "rocm", "-n", "--gfx", typed).stdout


def test_gfx_guesses_nothing(xlabuild, machine):
    assert "shows no GPU" in xlabuild("docker", "rocm", "-n", "--gfx", "native", status=2).stderr
    assert "gfx1101 (RX 7700 XT" in xlabuild("docker", "rocm", "-n", "--gfx", "RX 7700", status=2).stderr
