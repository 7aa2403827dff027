"""Made-up machines that have all that a target needs at run time. A test then takes one thing away."""

import functools
import json
import platform
import shutil
from pathlib import Path

from support.archives import entry, write_archive
from support.libraries import elf, stub
from support.sysroot import Sysroot
from support.tools import need

ARCH = platform.machine()
PLATFORM = f"{ARCH}-linux-gnu"
CUDA = {
    12: ["libcudart.so.12.9.79", "libcublas.so.12.9.1.4", "libnvrtc.so.12.9.86"],
    13: ["libcudart.so.13.0.48", "libcublas.so.13.0.0.19", "libnvrtc.so.13.0.48"],
}
ROCM = ["libamdhip64.so.6", "librocblas.so.4", "libhipsparse.so.1", "libMIOpen.so.1", "librccl.so.1"]


@functools.cache
def library(glibc=None):
    return stub("libc.so.6", {f"GLIBC_{glibc}": ["puts"]}, ARCH) if glibc else elf(ARCH, soname=None)


class Machine(Sysroot):
    """Debian with a compiler and make. Its programs are the only ones on PATH."""

    def __init__(self, xlabuild):
        super().__init__(xlabuild.home / "root")
        self.bin = self.root / "usr/bin"
        xlabuild.env.update(XLABUILD_SYSROOT=self.root, PATH=self.bin)
        self.put("etc/os-release", 'NAME="Debian GNU/Linux"\nID=debian\n')
        self.processor("sse2", "asimd", "avx")
        self.program("c++", "echo '#define __VERSION__ \"12.2.0\"'")
        self.program("make", "")
        self.glibc("2.36")

    def program(self, name, script, folder="usr/bin"):
        self.put(f"{folder}/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def real_programs(self, *names):
        for name in names:
            (self.bin / name).unlink(missing_ok=True)
            (self.bin / name).symlink_to(need(name))

    def processor(self, *features):
        self.put("proc/cpuinfo", f"processor\t: 0\nflags\t\t: fpu {' '.join(features)}\n")

    def glibc(self, version):
        self.put("usr/lib/libc.so.6").write_bytes(library(version))

    def library(self, name, folder="usr/lib"):
        """A file with its whole version in its name, and the link of its soname."""
        stem, _, version = name.partition(".so.")
        self.remove(f"{folder}/{stem}.so.{version.split('.')[0]}*")
        path = self.put(f"{folder}/{name}")
        path.write_bytes(library())
        if "." in version:
            path.with_name(f"{stem}.so.{version.split('.')[0]}").symlink_to(name)

    def remove(self, pattern):
        for path in list(self.root.glob(pattern)):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def driver(self, version, *capabilities):
        self.put("proc/driver/nvidia/version", f"NVRM version: NVIDIA UNIX x86_64 Kernel Module  {version}  Tue\n")
        self.program("nvidia-smi", f"printf '%s\\n' {' '.join(capabilities)}")

    def ptxas(self, version, folder="usr/local/cuda/bin"):
        self.program("ptxas", f"echo 'Cuda compilation tools, release {version}, V{version}.1'", folder)

    def nvidia(self, cuda=12):
        self.driver("580.65.06", "8.6")
        for name in [
            *CUDA[cuda],
            "libcuda.so.1",
            "libcudnn.so.9.12.0",
            "libnccl.so.2.27.3",
            "libnvshmem_host.so.3.3.9",
        ]:
            self.library(name)
        self.ptxas("12.9" if cuda == 12 else "13.0")
        self.put("usr/local/cuda/nvvm/libdevice/libdevice.10.bc")
        return self

    def amd(self, *cards):
        self.cards(*(cards or [110000]))
        self.put("dev/kfd")
        self.rocm("6.4.1", kernels=["gfx1030", "gfx1100", "gfx1201"])
        for name in [*(f"lib/{name}" for name in ROCM), "amdgcn/bitcode/ocml.bc", "llvm/bin/ld.lld"]:
            self.put(f"opt/rocm-6.4.1/{name}")
        return self

    def macos(self, version):
        text = f"<dict>\n\t<key>ProductVersion</key>\n\t<string>{version}</string>\n</dict>\n"
        self.put("System/Library/CoreServices/SystemVersion.plist", text)


def xla_archive(folder, target="cpu", name=None, code=None, flags=(), version="0.10.0", described=True, **variables):
    """A small archive in the layout of the XLA recipes. `variables` are those of its build."""
    info = {"format": 1, "archive": "xla_extension", "version": version, "target": target, "platform": PLATFORM}
    info |= {"variables": variables, "bazel": {"user_flags": list(flags)}}
    entries = [entry("xla_extension/build-info.json", json.dumps(info).encode())] if described else []
    entries.append(entry("xla_extension/lib/libxla_extension.so", code or library()))
    return write_archive(Path(folder, name or f"xla_extension-{version}-{PLATFORM}-{target}.tar.gz"), entries)
