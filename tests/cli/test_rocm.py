"""What a ROCm build is planned for, on machines of each kind."""

import hashlib
import json
import os
import re
from pathlib import Path

import pytest

from support.sysroot import NODES, Sysroot
from support.tiny import write_files
from support.tools import ROOT

RECIPES_LIST = "gfx90a,gfx942,gfx1030,gfx1100,gfx1200,gfx1201"

# The kernel's number, the chip, what is built for it (None: refused), and the override that it needs.
CARDS = [
    (90000, "gfx900", "gfx900", None),
    (90006, "gfx906", "gfx906", None),
    (90008, "gfx908", "gfx908", None),
    (90010, "gfx90a", "gfx90a", None),
    (90012, "gfx90c", None, None),
    (90402, "gfx942", "gfx942", None),
    (90500, "gfx950", "gfx950", None),
    (100100, "gfx1010", None, None),
    (100300, "gfx1030", "gfx1030", None),
    (100301, "gfx1031", "gfx1030", "10.3.0"),
    (100302, "gfx1032", "gfx1030", "10.3.0"),
    (100303, "gfx1033", "gfx1030", "10.3.0"),
    (100304, "gfx1034", "gfx1030", "10.3.0"),
    (100305, "gfx1035", "gfx1030", "10.3.0"),
    (100306, "gfx1036", "gfx1030", "10.3.0"),
    (110000, "gfx1100", "gfx1100", None),
    (110001, "gfx1101", "gfx1101", None),
    (110002, "gfx1102", "gfx1100", "11.0.0"),
    (110003, "gfx1103", "gfx1103", None),
    (110500, "gfx1150", "gfx1150", None),
    (110501, "gfx1151", "gfx1151", None),
    (120000, "gfx1200", "gfx1200", None),
    (120001, "gfx1201", "gfx1201", None),
]


@pytest.fixture
def machine(xlabuild, tmp_path):
    xlabuild.env["XLABUILD_SYSROOT"] = str(tmp_path / "root")
    return Sysroot(tmp_path / "root")


@pytest.fixture
def plan(xlabuild, machine):
    def plan(*args, command="docker", **options):
        done = xlabuild(command, "x86_64-linux-gnu-rocm", "--dry-run", "--json", *args, **options)
        (result,) = done.json
        flags = dict(re.findall(r"^--\w+_env=(\w+)=(.*)", "\n".join(result["commands"]["bazel"]), re.M))
        assert flags["TF_ROCM_AMDGPU_TARGETS"] == result["variables"]["gfx"]
        return {**result, **result["variables"], **flags, "said": done.stderr}

    return plan


@pytest.fixture
def refused(xlabuild, machine):
    """A real run, which must stop before it writes anything."""

    def refused(*args, command="docker", **options):
        done = xlabuild(command, "x86_64-linux-gnu-rocm", "--offline", *args, status=2, **options)
        assert [path.name for path in xlabuild.folder.iterdir()] == ["root"]
        assert not list(xlabuild.home.iterdir())
        return done.stderr

    return refused


@pytest.mark.parametrize(("number", "chip", "target", "override"), CARDS)
def test_each_card(machine, plan, refused, number, chip, target, override):
    machine.cards(number)
    machine.rocm("7.2.0")
    if not target:
        assert re.search(f"{chip} .* cannot run", refused())
        return
    result = plan()
    assert f"found {chip} (" in result["said"]
    assert result["gfx"] == target
    assert result["run_env"] == ([f"HSA_OVERRIDE_GFX_VERSION={override}"] if override else [])


def test_the_recipe_and_the_guide_have_the_same_cards():
    cards = json.loads((ROOT / "builds/xla-0.10.0.json").read_text())["rocm"]["cards"]
    rows = re.findall(r"^\| (gfx\w+) \| (.*?) \| (\w+) \| ?([\d.]*) \|", (ROOT / "docs/rocm.md").read_text(), re.M)
    assert list(cards) == [chip for _, chip, _, _ in CARDS]
    assert rows == [
        (
            chip,
            card["products"],
            "refused" if card.get("unsupported") else card.get("build_as", "itself"),
            card.get("oldest", ""),
        )
        for chip, card in cards.items()
    ]


def test_the_override_shows_in_the_plan(xlabuild, machine):
    machine.cards(100301)
    assert "HSA_OVERRIDE_GFX_VERSION=10.3.0" in xlabuild("docker", "x86_64-linux-gnu-rocm", "--dry-run").stdout


@pytest.mark.parametrize(
    ("numbers", "gfx", "run_env"),
    [
        ((110000, 100306), "gfx1100", ["ROCR_VISIBLE_DEVICES=0"]),
        ((110003, 120001), "gfx1201", ["ROCR_VISIBLE_DEVICES=1"]),
        ((90012, 100301), "gfx1030", ["HSA_OVERRIDE_GFX_VERSION=10.3.0", "ROCR_VISIBLE_DEVICES=1"]),
        ((100100, 100306), "gfx1030", ["HSA_OVERRIDE_GFX_VERSION=10.3.0", "ROCR_VISIBLE_DEVICES=1"]),
        ((100300, 100301, 100302), "gfx1030", ["HSA_OVERRIDE_GFX_VERSION=10.3.0"]),
        ((110000, 100301), "gfx1030,gfx1100", ["HSA_OVERRIDE_GFX_VERSION_2=10.3.0"]),
        ((90402,) * 8, "gfx942", []),
        # Node 10 comes after node 9, and an unknown chip is left out.
        ((90402,) * 9 + (130000,), "gfx942", ["ROCR_VISIBLE_DEVICES=0,1,2,3,4,5,6,7,8"]),
    ],
)
def test_several_gpus(machine, plan, numbers, gfx, run_env):
    machine.cards(*numbers)
    result = plan()
    assert (result["gfx"], result["run_env"]) == (gfx, run_env)


@pytest.mark.parametrize("properties", [None, "", "simd_count 80\n", "gfx_target_version x\n", "\0\0\1"])
def test_without_a_card_the_recipes_list_stands(machine, plan, properties):
    if properties is not None:
        machine.put(f"{NODES}/1/properties", properties)
    result = plan()
    assert (result["gfx"], result["slot"].split("-")[1], result["run_env"]) == (RECIPES_LIST, "6.4.1", [])
    assert "found no AMD GPU" in result["said"]


HEADER = "#define ROCM_VERSION_MAJOR   6\n#define ROCM_VERSION_MINOR   4\n#define ROCM_VERSION_PATCH   2\n"


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({"opt/rocm/.info/version": "6.4.0-47\n"}, "6.4"),
        ({"opt/rocm/.info/version": "6.2.4\r\n"}, "6.2.4"),
        ({"opt/rocm-6.9.0/.info/version": "6.9.0\n", "opt/rocm-6.10.1/.info/version": "6.10.1\n"}, "6.10.1"),
        ({"usr/include/rocm-core/rocm_version.h": HEADER}, "6.4.2"),
        ({"usr/include/rocm_version.h": HEADER}, "6.4.2"),
        ({"usr/lib64/libamdhip64.so.6": "", "usr/lib64/libamdhip64.so.6.4.43484": ""}, "6.4"),
        ({"usr/lib/x86_64-linux-gnu/libamdhip64.so.7.1.52801": ""}, "7.1"),
        ({"opt/rocm/.info/version": "none\n", "usr/include/rocm_version.h": HEADER}, "6.4.2"),
    ],
)
def test_the_hosts_rocm(xlabuild, machine, plan, files, version):
    for name, text in files.items():
        machine.put(name, text)
    assert plan()["slot"].split("-")[:2] == ["rocm", version]
    assert f"/rocm/apt/{version} " in xlabuild("render", "x86_64-linux-gnu-rocm").stdout


@pytest.mark.parametrize("link", [True, False])
@pytest.mark.parametrize("version", ["7.14.0", "10.0.0"])
def test_a_host_past_amds_repository_gets_its_last_version(xlabuild, machine, plan, version, link):
    machine.cards(120001)
    machine.rocm_core(version, link=link)
    result = plan()
    assert (result["rocm_version"], result["slot"].split("-")[1]) == ("7.2.4", "7.2.4")
    assert f"building with that: this machine's {version} has libraries of the same names" in result["said"]
    assert "warning" not in result["said"]
    assert "/rocm/apt/7.2.4 " in xlabuild("render", "x86_64-linux-gnu-rocm").stdout

    on_host = plan(command="build")
    assert on_host["rocm_version"] == version.removesuffix(".0")
    assert "newer than 7.2" in on_host["said"]


@pytest.mark.parametrize(
    ("libraries", "cause"),
    [
        (["libamdhip64.so.8"], "libamdhip64.so.8 in place of libamdhip64.so.7"),
        (["libamdhip64.so.7", "librocblas.so.50.1"], "librocblas.so.50 in place of librocblas.so.5"),
    ],
)
def test_a_host_that_could_not_load_the_last_version_is_refused(machine, plan, refused, libraries, cause):
    machine.cards(110000)
    machine.rocm_core("11.0.0", libraries)
    said = refused()
    assert cause in said and "'xlabuild build'" in said
    assert "will not load" in plan("--rocm-version", "7.2.4")["said"]


def test_a_later_host_with_no_libraries_gets_a_warning(machine, plan):
    machine.rocm_core("10.0.0", [])
    result = plan()
    assert result["rocm_version"] == "7.2.4"
    assert re.search("warning: .*no libraries to tell", result["said"])


def test_sonames_and_not_versions_say_what_loads(machine, plan, refused):
    machine.cards(110000)
    machine.rocm_core("10.0.0")
    assert "will not load" not in plan("--rocm-version", "7.1")["said"]
    assert "will not load" in plan("--rocm-version", "6.4")["said"]
    assert "ROCm 10.0.0 cannot build" in refused("--recipe", "xla-0.9.1")


@pytest.mark.parametrize(("version", "loads"), [("6.3.3", False), ("6.4", True), ("6.4.3", True)])
def test_a_soname_can_change_within_a_major_version(machine, plan, version, loads):
    machine.cards(110000)
    machine.rocm("6.4.1")
    for name in ("libamdhip64.so.6", "libamd_comgr.so.3.0.60401"):
        machine.put(f"opt/rocm-6.4.1/lib/{name}")
    assert ("will not load" not in plan("--rocm-version", version)["said"]) == loads


def test_a_named_version_past_amds_repository_stands_with_a_warning(machine, plan, tmp_path):
    result = plan("--rocm-version", "10.0")
    assert result["rocm_version"] == "10.0"
    assert re.search("warning: .*ends at ROCm 7.2.4", result["said"])

    # A recipe whose image has another source of packages.
    (tmp_path / "xlabuild.json").write_text('{"format": 1, "extends": "xla-0.10.0", "rocm": {"last_packaged": null}}')
    machine.rocm_core("10.0.0")
    result = plan()
    assert (result["rocm_version"], "ends at" in result["said"]) == ("10.0", False)


def test_a_flag_beats_the_variable_which_beats_the_host(machine, plan):
    machine.cards(110000)
    machine.rocm("6.4.1")
    machine.put("elsewhere/.info/version", "6.3.3\n")
    assert plan()["rocm_version"] == "6.4.1"
    assert plan(env={"ROCM_PATH": "/elsewhere"})["rocm_version"] == "6.3.3"
    assert plan(env={"ROCM_VERSION": "6.2"})["rocm_version"] == "6.2"
    result = plan("--rocm-version", "7.0.0", env={"ROCM_VERSION": "6.2"})
    assert result["rocm_version"] == "7.0"
    assert "will not load with this machine's ROCm 6.4.1" in result["said"]


def test_gfx_beats_the_cards_and_is_read_as_rocminfo_prints_it(machine, plan):
    machine.cards(100100)
    assert plan("--gfx", " GFX1100; gfx908:sramecc+:xnack-,gfx1100")["gfx"] == "gfx1100,gfx908"
    assert plan("--gfx", "gfx1031")["run_env"] == ["HSA_OVERRIDE_GFX_VERSION=10.3.0"]
    mixed = plan("--gfx", "gfx1031,gfx1100")
    assert mixed["run_env"] == []
    assert "set HSA_OVERRIDE_GFX_VERSION=10.3.0 on the machine that has the gfx1031" in mixed["said"]


@pytest.mark.parametrize(("gfx", "version"), [("gfx1201", "6.4.1"), ("gfx950,gfx1200", "7.0"), ("gfx1151", "7.2")])
def test_the_default_version_rises_for_a_new_card(plan, gfx, version):
    assert plan("--gfx", gfx)["rocm_version"] == version


def test_an_old_version_drops_new_cards_from_the_recipes_list(plan):
    assert plan("--rocm-version", "6.2")["gfx"] == "gfx90a,gfx942,gfx1030,gfx1100"
    compiled = plan("--rocm-version", "6.3")
    assert compiled["gfx"] == RECIPES_LIST
    assert "gfx1201 compiles with ROCm 6.3.0, but needs 6.4.1 or later to run" in compiled["said"]


@pytest.mark.parametrize("recipe", ["xla-0.10.0", "xla-0.9.1", "pjrt"])
def test_the_default_version_suits_every_card_of_the_default_list(plan, recipe):
    default = plan("--recipe", recipe)
    named = plan("--recipe", recipe, "--gfx", default["gfx"], "--rocm-version", default["rocm_version"])
    assert "warning" not in named["said"]


@pytest.mark.parametrize(
    ("args", "warning"),
    [
        (["--rocm-version", "6.4", "--gfx", "gfx1201"], "may not work before ROCm 6.4.1"),
        (["--gfx", "gfx1102"], "experimental"),
        (["--rocm-version", "7.2.4", "--gfx", "gfx1201"], None),
    ],
)
def test_warnings(plan, args, warning):
    warnings = re.findall("warning: (.*)", plan(*args)["said"])
    assert [warning in line for line in warnings] == ([True] if warning else [])


def test_rocblas_decides_for_the_780m(machine, plan):
    machine.cards(110003)
    machine.rocm("6.4.1", kernels=["gfx1030"])
    assert "has no kernels for gfx1100" in plan()["said"]
    machine.rocm("6.4.1", kernels=["gfx1100"], link=False)
    assert plan()["run_env"] == ["HSA_OVERRIDE_GFX_VERSION=11.0.0"]
    machine.rocm("6.4.1", kernels=["gfx1103"], link=False)
    assert plan()["gfx"] == "gfx1103"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--rocm-version", "6.1"], "needs ROCm 6.2 or later"),
        (["--rocm-version", "6.3", "--gfx", "gfx1201"], "gfx1201 needs ROCm 6.4.1 or later"),
        (["--rocm-version", "6.4", "--gfx", "gfx950"], "gfx950 needs ROCm 7.0 or later"),
        (["--recipe", "xla-0.9.1", "--rocm-version", "7.0"], "before 7"),
        (["--recipe", "xla-0.9.1", "--gfx", "gfx1151"], "cannot run"),
        (["--gfx", "gfx1010"], "cannot run"),
        (["--gfx", "gfx1300"], "does not know gfx1300"),
        (["--gfx", "1100"], "not an AMD GPU target"),
        (["--gfx", "gfx1100$(id)"], "not an AMD GPU target"),
        (["--gfx", ","], "from 1 to 128"),
        (["--gfx", "gfx1100," * 129], "from 1 to 128"),
        (["--cuda-caps", "8.6"], "does not apply"),
        *(
            (["--rocm-version", bad], "not a ROCm version")
            for bad in ("7", "6.", "6..4", "6.4.1.2", "latest", "6.4\nRUN")
        ),
    ],
)
def test_impossible_combinations_are_refused(refused, args, cause):
    assert cause in refused(*args)


def test_a_host_rocm_that_is_too_old_is_named_as_the_cause(machine, refused):
    machine.rocm("5.7.1")
    assert "this machine's ROCm" in refused()


def test_rocm_path(machine, plan, refused):
    machine.rocm("6.4.0")
    assert plan()["ROCM_PATH"] == "/opt/rocm"
    assert plan("--recipe", "xla-0.9.1", "--rocm-version", "6.2")["ROCM_PATH"] == "/opt/rocm-6.2.0"
    assert plan(command="build")["ROCM_PATH"] == "/opt/rocm-6.4.0"
    assert plan()["C_INCLUDE_PATH"] == plan(command="build")["C_INCLUDE_PATH"] == "/opt/rocm-6.4.0"
    assert "uses the ROCm 6.4.0" in refused("--rocm-version", "7.2", command="build")


def test_a_recipe_can_add_a_card(machine, plan, tmp_path):
    guide = (ROOT / "docs/recipes.md").read_text()
    (tmp_path / "xlabuild.json").write_text(re.search(r'^\{"format".*gfx1152.*', guide, re.M)[0])
    machine.cards(110502)
    assert plan()["run_env"] == ["HSA_OVERRIDE_GFX_VERSION=11.5.0"]


def test_other_targets_ignore_standing_settings_and_shared_options(xlabuild, machine):
    machine.cards(100100)
    standing = {"ROCM_VERSION": "x", "XLABUILD_GFX": "gfx1100", "XLABUILD_CUDA_VERSION": "12.6"}
    (cpu,) = xlabuild("docker", "cpu", "--dry-run", "--json", env=standing).json
    assert not {"gfx", "rocm_version", "cuda_version"} & set(cpu["variables"])
    both = xlabuild("docker", "cpu", "x86_64-linux-gnu-rocm", "--gfx", "gfx1100", "--dry-run", "--json").json
    assert [plan["variables"].get("gfx") for plan in both] == [None, "gfx1100"]
    assert "does not apply" in xlabuild("docker", "cpu", "cuda12", "--gfx", "gfx1100", "--dry-run", status=2).stderr


def test_env_takes_the_build_whose_sonames_this_machine_has(xlabuild, machine, tmp_path):
    name = "xla_extension-0.10.0-x86_64-linux-gnu-rocm.tar.gz"
    for time, version in enumerate(["7.2.4", "6.4.1"], 1):
        slot = tmp_path / f"builds/output/rocm-{version}"
        state = {"format": 1, "archive": name, "recipe": "xla-0.10.0", "mode": "opt", "rocm_version": version}
        state["sha256"] = hashlib.sha256(version.encode()).hexdigest()
        write_files(slot, {f"cache/0.10.0/build/{name}": version, "state.json": json.dumps(state)})
        os.utime(slot / "state.json", (time, time))
    machine.rocm_core("10.0.0")
    done = xlabuild("env", "rocm", "--json", env={"XLA_TARGET_PLATFORM": "x86_64-linux-gnu"})
    assert Path(done.json["XLA_ARCHIVE_PATH"]).read_text() == "7.2.4"
    assert "will not load" not in done.stderr
