"""The CUDA options."""

import re

import pytest


def hermetic(xlabuild, *args, **options):
    done = xlabuild("docker", *args, "--dry-run", "--json", **options)
    flags = "\n".join(done.json[0]["commands"]["bazel"])
    return {**dict(re.findall(r"HERMETIC_(?:CUDA_COMPUTE_)?(\w+)=(.*)", flags)), "said": done.stderr}


@pytest.fixture
def driver(xlabuild, tmp_path):
    """Stands in for nvidia-smi, and insists on the question."""

    def install(answer, status=0):
        program = tmp_path / "nvidia-smi"
        question = '[ "$*" = "--query-gpu=compute_cap --format=csv,noheader" ] || exit 64'
        program.write_text(f"#!/bin/sh\n{question}\nprintf '{answer}'\nexit {status}\n")
        program.chmod(0o755)

    xlabuild.env["PATH"] = str(tmp_path)
    return install


@pytest.mark.parametrize("recipe", ["xla-0.9.1", "xla-0.10.0", "pjrt"])
def test_options_reach_bazel(xlabuild, recipe):
    options = ["--cuda-version", "12.8", "--cudnn-version", "9.7.1", "--cuda-caps", "sm_80; 8.6,89 SM_90a,8.6"]
    flags = hermetic(xlabuild, "cuda12", "--recipe", recipe, *options)
    assert (flags["CUDA_VERSION"], flags["CUDNN_VERSION"]) == ("12.8.0", "9.7.1")
    assert flags["CAPABILITIES"] == "sm_80,compute_86,compute_89,sm_90a"
    assert flags["said"] == ""


def test_an_older_cuda_drops_new_gpus_and_keeps_ptx(xlabuild):
    flags = hermetic(xlabuild, "cuda12", "--cuda-version", "12.6.3")
    assert flags["CAPABILITIES"] == "sm_50,sm_60,sm_70,sm_80,compute_90"
    assert "leaving out sm_100" in flags["said"]


def test_plain_cuda_follows_the_version(xlabuild):
    flags = hermetic(xlabuild, "cuda", "--cuda-version", "13.0.1")
    assert (flags["CUDNN_VERSION"], flags["NVSHMEM_VERSION"]) == ("9.12.0", "3.3.20")
    assert flags["CAPABILITIES"] == "sm_80,sm_90,sm_100,compute_120"


def test_what_is_newer_than_the_recipe_only_warns(xlabuild):
    flags = hermetic(xlabuild, "cuda13", "--cuda-version", "13.4", "--cuda-caps", "14.0")
    assert (flags["CUDA_VERSION"], flags["CAPABILITIES"]) == ("13.4.0", "compute_140")
    assert flags["said"].count("warning:") == 2


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["cuda12", "--cuda-version", "13.0"], "before 13"),
        (["cuda13", "--cuda-version", "12.9"], "13 or later"),
        (["cuda", "--cuda-version", "11.8"], "12.1 or later"),
        (["cuda", "--cuda-version", "13.0", "--recipe", "xla-0.9.1"], "before 13"),
        (["cuda13", "--cudnn-version", "9.8"], "cuDNN 9.8.0 does not work with CUDA 13.0.0"),
        (["cuda13", "--cuda-caps", "6.1"], "cannot compile for 'compute_61'"),
        (["cuda12", "--cuda-version", "12.6", "--cuda-caps", "sm_120"], "12.8 or later"),
        (["cuda12", "--cuda-version", "12"], "not a CUDA version"),
        (["cuda12", "--cuda-caps", ","], "empty"),
        (["cpu", "--cuda-version", "12.8"], "does not apply"),
        (["cuda12", "--gfx", "gfx1100"], "does not apply"),
        *((["cuda12", "--cuda-caps", bad], "not a compute") for bad in ("8", "8.", ".86", "1.20", "sm_", "8.6,native")),
    ],
)
def test_impossible_combinations_are_refused(xlabuild, args, cause):
    assert cause in xlabuild("docker", *args, "--dry-run", status=2).stderr


def test_native_asks_the_driver(xlabuild, driver):
    driver(r"8.6\n12.0\n8.6\n")
    assert hermetic(xlabuild, "cuda12", "--cuda-caps", "native")["CAPABILITIES"] == "compute_86,compute_120"
    driver(r"6.1\n")
    assert "compute_61" in xlabuild("docker", "cuda13", "--cuda-caps", "native", "--dry-run", status=2).stderr


@pytest.mark.parametrize("answer", [None, ("No devices were found", 6), (r"[N/A]\n", 0)])
def test_native_without_an_answer(xlabuild, driver, answer):
    if answer:
        driver(*answer)
    said = xlabuild("docker", "cuda12", "--cuda-caps", "native", "--dry-run", status=3).stderr
    assert "NVIDIA's driver" in said
    assert "--cuda-caps 8.6" in said
