"""doctor --runtime: a machine that lacks one need gets that finding, its fix, and no other."""

import ctypes
import os
import sys

import pytest

from support.libraries import elf
from support.machines import ARCH, Machine, xla_archive
from support.tools import need, tool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the made-up machines' libraries are ELF")
needs_x86 = pytest.mark.skipif(ARCH != "x86_64", reason="ROCm and TPUs exist only there")


@pytest.fixture
def machine(xlabuild):
    return Machine(xlabuild)


def checks(xlabuild, *args, **options):
    done = xlabuild("doctor", "--runtime", "--json", *args, status=None, **options)
    found = done.json["checks"]
    assert done.returncode == (3 if any(check["status"] == "problem" for check in found) else 0), done.stderr
    return found


def faults(xlabuild, *args, **options):
    return [
        f"{check['status']} {check['name']}: {check['detail']}; {check['fix']}"
        for check in checks(xlabuild, *args, **options)
        if check["status"] in ("warning", "problem")
    ]


def assert_only(found, start, *words):
    assert len(found) == 1 and found[0].startswith(start), found
    assert [word for word in words if word not in found[0]] == [], found


def move_nvshmem(machine):
    machine.remove("usr/lib/libnvshmem*")
    machine.library("libnvshmem_host.so.3.3.9", f"usr/lib/{ARCH}-linux-gnu/nvshmem/12")


def move_libdevice(machine):
    machine.remove("usr/local/cuda/nvvm")
    machine.put("usr/lib/cuda/nvvm/libdevice/libdevice.10.bc")


NVIDIA_FAULTS = {
    "no driver": (
        lambda m: (m.remove("proc/driver"), m.remove("usr/bin/nvidia-smi")),
        "driver",
        "apt-get install cuda-drivers",
    ),
    "old driver": (lambda m: m.driver("470.256.02", "8.6"), "driver", "is 470.256.02, and CUDA 12.9.1 needs 525"),
    "no libcuda": (lambda m: m.remove("usr/lib/libcuda.so*"), "driver", "--gpus all"),
    "no reboot": (
        lambda m: m.program("nvidia-smi", "echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18"),
        "gpu",
        "Reboot",
    ),
    "old card": (lambda m: m.driver("580.65.06", "4.0"), "gpu", "--cuda-caps native"),
    "no cuBLAS": (lambda m: m.remove("usr/lib/libcublas*"), "CUDA", "'sudo apt-get install libcublas-12-9'"),
    "old CUDA": (lambda m: m.library("libcudart.so.12.0.146"), "CUDA", "is 12.0.146, and it needs 12.1"),
    "no cuDNN": (lambda m: m.remove("usr/lib/libcudnn*"), "cuDNN", "'sudo apt-get install libcudnn9-cuda-12'"),
    "old cuDNN": (lambda m: m.library("libcudnn.so.9.3.0"), "cuDNN", "is 9.3.0, and it needs 9.8"),
    "no NCCL": (lambda m: m.remove("usr/lib/libnccl*"), "NCCL", "apt-get install libnccl2"),
    "old NCCL": (lambda m: m.library("libnccl.so.2.18.5"), "NCCL", "is 2.18.5, and it needs 2.27"),
    "no NVSHMEM": (lambda m: m.remove("usr/lib/libnvshmem*"), "NVSHMEM", "apt-get install libnvshmem3-cuda-12"),
    "old NVSHMEM": (lambda m: m.library("libnvshmem_host.so.3.2.5"), "NVSHMEM", "needs 3.3"),
    "NVSHMEM off the path": (move_nvshmem, "NVSHMEM", "nvshmem/12: add that folder to LD_LIBRARY_PATH"),
    "no ptxas": (lambda m: m.remove("usr/local/cuda/bin"), "ptxas", "apt-get install cuda-nvcc-12-9"),
    "old ptxas first": (lambda m: m.ptxas("11.5", "usr/bin"), "ptxas", "is of CUDA 11.5"),
    "ptxas before the card": (
        lambda m: (m.driver("580.65.06", "12.0"), m.ptxas("12.4")),
        "ptxas",
        "the card needs CUDA 12.8 or later",
    ),
    "no libdevice": (lambda m: m.remove("usr/local/cuda/nvvm"), "libdevice", "apt-get install cuda-nvcc-12-9"),
    "libdevice elsewhere": (move_libdevice, "libdevice", "/usr/lib/cuda in XLA_FLAGS"),
    "no compiler": (lambda m: m.remove("usr/bin/c++"), "compiler", "'sudo apt-get install g++'"),
    "old compiler": (
        lambda m: m.program("c++", "echo \"c++: error: unrecognized command line option '$1'\" >&2; exit 1"),
        "compiler",
        "GCC 9 or later",
    ),
    "no make": (lambda m: m.remove("usr/bin/make"), "programs", "'sudo apt-get install make'"),
    "old glibc": (lambda m: m.glibc("2.28"), "glibc", "this is glibc 2.28"),
    "no vectors": (lambda m: m.processor("mmx"), "processor", "pass the host's processor through"),
}


@pytest.mark.parametrize("fault", NVIDIA_FAULTS)
def test_a_cuda_machine_that_lacks_one_need(xlabuild, machine, fault):
    spoil, name, words = NVIDIA_FAULTS[fault]
    spoil(machine.nvidia())
    assert_only(faults(xlabuild, "cuda12"), f"problem {name}:", words)


def test_a_whole_cuda_machine_passes(xlabuild, machine):
    machine.nvidia()
    found = {check["name"]: check for check in checks(xlabuild)}
    assert [name for name, check in found.items() if check["status"] != "ok"] == ["loading"]
    assert found["cuDNN"]["detail"].startswith("9.12.0 at ")
    assert {"driver", "gpu", "CUDA", "NCCL", "NVSHMEM", "ptxas", "libdevice", "compiler"} < set(found)


def test_the_users_own_toolkit_counts(xlabuild, machine):
    move_libdevice(machine.nvidia())
    folder = machine.root / "usr/lib/cuda"
    assert faults(xlabuild, env={"CUDA_HOME": folder}) == []
    assert faults(xlabuild, env={"XLA_FLAGS": f"--xla_dump_to=/x --xla_gpu_cuda_data_dir={folder} --y"}) == []


def test_a_library_of_a_python_package_has_its_version_in_a_header(xlabuild, machine):
    machine.nvidia().library("libcudnn.so.9", "site/cudnn/lib")
    env = {"LD_LIBRARY_PATH": machine.root / "site/cudnn/lib"}
    assert_only(faults(xlabuild, env=env), "warning cuDNN:", "does not show its version")
    machine.put("site/cudnn/include/cudnn_version.h", "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 1\n")
    assert_only(faults(xlabuild, env=env), "problem cuDNN:", "is 9.1, and it needs 9.8")


@pytest.mark.parametrize(
    ("built", "card", "runs"),
    [
        ("sm_80", "8.9", True),
        ("sm_86", "8.0", False),
        ("sm_80", "9.0", False),
        ("sm_70,compute_80", "12.0", True),
        ("compute_90a", "10.0", False),
    ],
)
def test_the_card_is_compared_with_the_archives_own_code(xlabuild, machine, tmp_path, built, card, runs):
    machine.nvidia().driver("580.65.06", card)
    found = faults(xlabuild, "--archive", xla_archive(tmp_path, "cuda12", cuda_caps=built))
    assert [line.split(":")[0] for line in found] == ([] if runs else ["problem gpu"])


def test_versions_are_those_of_the_archives_build(xlabuild, machine, tmp_path):
    machine.nvidia()
    archive = xla_archive(tmp_path, "cuda12", name="copy.tgz", cudnn_version="9.15.1")
    assert_only(faults(xlabuild, env={"XLA_ARCHIVE_PATH": archive}), "problem cuDNN:", "needs 9.15")
    assert_only(faults(xlabuild, "cuda12", "--cudnn-version", "9.14.0"), "problem cuDNN:", "needs 9.14")


@pytest.mark.slow
def test_an_archives_flags_and_libraries_are_needs_too(xlabuild, machine, tmp_path):
    assert faults(xlabuild, "--archive", xla_archive(tmp_path, flags=["--copt=-mavx", "--host_copt=-mavx2"])) == []
    found = faults(xlabuild, "--archive", xla_archive(tmp_path, flags=["--copt=-mavx2"]))
    assert_only(found, "problem processor:", "lacks avx2")
    found = faults(xlabuild, "--archive", xla_archive(tmp_path, flags=["--copt=-march=native"]))
    assert_only(found, "warning processor:", "xlabuild test")
    found = faults(xlabuild, "--archive", xla_archive(tmp_path, code=elf(ARCH, needs={"libnuma.so.1": {}})))
    assert_only(found, "problem loading:", "apt-get install libnuma1")


@pytest.mark.parametrize(
    ("release", "command"),
    [
        ('ID=pop\nID_LIKE="ubuntu debian"', "sudo apt-get install g++"),
        ('ID="rocky"\r\nID_LIKE="rhel centos fedora"\r\n', "sudo dnf install gcc-c++"),
        ("ID=arch", "sudo pacman -S gcc"),
        ("ID=opensuse-leap\nID_LIKE='suse opensuse'", "sudo zypper install gcc-c++"),
        ("ID=nixos", "install what Debian calls 'g++'"),
    ],
)
@pytest.mark.slow
def test_the_fix_is_for_this_distribution(xlabuild, machine, release, command):
    machine.remove("usr/bin/c++")
    machine.put("etc/os-release", release)
    assert_only(faults(xlabuild), "problem compiler:", command)


def test_a_real_compiler_passes(xlabuild, machine):
    assert faults(xlabuild, env={"CXX": f"{need('c++')} -w", "PATH": "/usr/bin:/bin"}) == []


@pytest.mark.slow
def test_macos(xlabuild, machine):
    machine.macos("14.6.1")
    assert faults(xlabuild) == []
    assert_only(faults(xlabuild, "cuda12"), "problem platform:", "does not exist for")
    machine.macos("10.15.7")
    assert_only(faults(xlabuild), "problem macOS:", "this is macOS 10.15.7", "upgrade to macOS 11.0")
    machine.macos("15.1")
    machine.remove("usr/bin/c++")
    assert_only(faults(xlabuild), "problem compiler:", "xcode-select --install")


AMD_FAULTS = {
    "no card": (lambda m: m.remove("sys"), "problem gpu", "modprobe amdgpu"),
    "another card": (
        lambda m: m.cards(120001),
        "problem gpu",
        "no code for gfx1201 (RX 9070), only for gfx1030,gfx1100",
    ),
    "unsupported card": (lambda m: m.cards(100100), "problem gpu", "does not support gfx1010"),
    "no override": (lambda m: m.cards(100301), "warning override", "is unset, and should be 10.3.0"),
    "no device": (lambda m: m.remove("dev/kfd"), "problem device", "--device /dev/kfd"),
    "no ROCm": (lambda m: m.remove("opt/*"), "problem ROCm", "'sudo apt-get install rocm'"),
    "no MIOpen": (lambda m: m.remove("opt/rocm/lib/libMIOpen*"), "problem ROCm", "apt-get install miopen-hip"),
    "another ROCm": (
        lambda m: (m.remove("opt/rocm/lib/libamdhip64*"), m.put("opt/rocm/lib/libamdhip64.so.7")),
        "problem ROCm",
        "libamdhip64.so.7 in place of libamdhip64.so.6",
    ),
    "no kernels": (lambda m: m.remove("opt/rocm/lib/rocblas/library/*gfx1100*"), "problem rocBLAS", "for gfx1100"),
    "no bitcode": (lambda m: m.remove("opt/rocm/amdgcn"), "warning device libraries", "install rocm-device-libs"),
    "no linker": (lambda m: m.remove("opt/rocm/llvm"), "warning ld.lld", "install rocm-llvm"),
}


@needs_x86
@pytest.mark.parametrize("fault", AMD_FAULTS)
@pytest.mark.slow
def test_a_rocm_machine_that_lacks_one_need(xlabuild, machine, tmp_path, fault):
    archive = xla_archive(tmp_path, "rocm", gfx="gfx1030,gfx1100", rocm_version="6.4.1")
    spoil, start, words = AMD_FAULTS[fault]
    spoil(machine.amd())
    assert_only(faults(xlabuild, "--archive", archive), start, words)


def obey_permissions():
    """Root gives up the capability to open any file: prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE)."""
    if os.getuid() == 0:
        assert ctypes.CDLL(None).prctl(24, 1, 0, 0, 0) == 0


@needs_x86
def test_no_access_to_the_amd_device(xlabuild, machine):
    assert faults(xlabuild, env={"XLA_TARGET": "cpu"}) == []
    machine.amd()
    assert faults(xlabuild) == []
    (machine.root / "dev/kfd").chmod(0)
    assert_only(faults(xlabuild, preexec_fn=obey_permissions), "problem device:", "may not open", "usermod -aG")


@needs_x86
@pytest.mark.parametrize("hip", ["libamdhip64.so.6", "libamdhip64.so.6.4.43484"])
def test_fedoras_rocm_is_found_without_its_headers(xlabuild, machine, hip):
    machine.cards(110000)
    machine.put("dev/kfd")
    machine.put("etc/os-release", "ID=fedora\n")
    for name in (hip, "librocblas.so.4", "libhipsparse.so.1", "librccl.so.1"):
        machine.put(f"usr/lib64/{name}")
    machine.put("usr/lib64/rocm/llvm/lib/clang/19/amdgcn/bitcode/ocml.bc")
    machine.put("usr/lib64/rocm/llvm/bin/ld.lld")
    assert_only(faults(xlabuild, "rocm"), "problem ROCm:", "in '/usr' lacks", "'sudo dnf install miopen'")


@needs_x86
def test_a_build_is_told_that_there_is_no_rocm(xlabuild, machine):
    def rocm(*args):
        found = xlabuild("doctor", "rocm", "--json", *args, status=None).json["checks"]
        return next(check["status"] for check in found if check["name"] == "ROCm")

    assert (rocm(), rocm("--host")) == ("warning", "problem")
    machine.amd()
    assert rocm() == "ok"


@needs_x86
def test_a_tpu_needs_its_device(xlabuild, machine):
    assert_only(faults(xlabuild, "tpu"), "problem device:", "there is no /dev/accel0")


@pytest.mark.slow
def test_versions_of_nvidias_real_libraries(xlabuild, machine):
    """The libraries themselves, when they are loaded and asked, are the judge."""
    prefix = tool("nvidia")
    nccl = ctypes.c_int()
    ctypes.CDLL(str(prefix / "lib/libnccl.so.2")).ncclGetVersion(ctypes.byref(nccl))
    cudnn = ctypes.CDLL(str(prefix / "lib/libcudnn.so.9")).cudnnGetVersion()
    machine.nvidia().remove("usr/local/cuda")
    env = {"LD_LIBRARY_PATH": prefix / "lib", "CUDA_HOME": prefix}
    found = {check["name"]: check for check in checks(xlabuild, "cuda12", env=env)}
    for name, number in (("cuDNN", cudnn), ("NCCL", nccl.value)):
        assert found[name]["detail"].startswith(f"{number // 10000}.{number // 100 % 100}.{number % 100} at '{prefix}")
    assert [found[name]["status"] for name in ("cuDNN", "NCCL", "ptxas", "libdevice")] == ["ok"] * 4
