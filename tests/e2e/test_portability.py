"""The build, the unit tests and the CLI tests on the oldest and the newest Debian that xlabuild supports.

macOS cannot run here, but its compiler's checks can.
"""

import re
import subprocess
from pathlib import Path

import pytest

from support.tools import ROOT, need, tool

# For tests that run elsewhere, and large or missing from bullseye.
LEFT_OUT = {"docker.io", "libclang-rt-dev", "libeigen3-dev", "zsh"}
INSTALL = "apt-get install -qq -y --no-install-recommends"
# Bullseye's security suite lists a libarchive that mirrors may lack, and the release's own is older anyway.
# Its default lld cannot link the Mach-O libraries that the audit's tests read.
BULLSEYE = rf"""
RUN printf 'Package: libarchive*\nPin: release n=bullseye\nPin-Priority: 900\n' >/etc/apt/preferences.d/libarchive
RUN apt-get update -qq && {INSTALL} lld-16 && ln -s /usr/lib/llvm-16/bin/lld /usr/local/bin/lld
"""
SCRIPT = """
    ./dev build
    cmake -S . -B build/clang -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug -DXLABUILD_WERROR=ON
    cmake --build build/clang
    (cd build && ctest -L unit --output-on-failure)
    pytest-3 -q -n 2 tests/cli"""


def image_with_packages(podman, suite, folder):
    rows = [line.split() for line in (ROOT / "scripts/packages.txt").read_text().splitlines()]
    packages = {row[1] for row in rows if row[:1] in (["build"], ["test"])} - LEFT_OUT - {"-"} | {"clang"}
    (folder / "Dockerfile").write_text(
        f"FROM {podman.base(suite)}\nENV DEBIAN_FRONTEND=noninteractive\n"
        + (BULLSEYE if suite == "bullseye" else "")
        + f"RUN apt-get update -qq && {INSTALL} {' '.join(sorted(packages))}\n"
    )
    image = f"localhost/xlabuild-portability:{suite}"
    podman("build", "--network=host", "--tag", image, folder)
    return image


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["bullseye", "trixie"])
def test_it_builds_and_passes_on(suite, podman, tmp_path):
    image = image_with_packages(podman, suite, tmp_path)
    build = ROOT / "build/portability" / suite
    build.mkdir(parents=True, exist_ok=True)
    mounts = [f"--volume={ROOT}:/project:ro", f"--volume={build}:/project/build", "--workdir=/project"]
    done = podman("run", "--rm", "--init", "--network=none", *mounts, image, "sh", "-ec", SCRIPT, check=False)
    (build / "test.log").write_text(done.stderr + done.stdout)
    assert done.returncode == 0, f"see {build}/test.log\n{done.stderr[-3000:]}\n{done.stdout[-5000:]}"
    assert "100% tests passed" in done.stdout and re.search(r"^\d+ passed", done.stdout, re.M)


@pytest.mark.slow
def test_it_compiles_against_the_headers_of_macos(tmp_path):
    """Zig's package carries Apple's C headers. The libraries' headers are this machine's, without its libc."""
    libc = next(tool("zig").glob("**/libc/include/any-macos-any"))
    for name in (
        "curl",
        "openssl",
        "jansson*.h",
        "archive*.h",
        "libdeflate.h",
        "zlib.h",
        "zconf.h",
        "zstd*.h",
        "cmocka.h",
    ):
        for folder in [Path("/usr/include"), *Path("/usr/include").glob("*-linux-gnu")]:
            for found in folder.glob(name):
                subprocess.run(["cp", "-RL", found, tmp_path], check=True)
    cmake = (ROOT / "CMakeLists.txt").read_text()
    warnings = re.findall(r"(?<= )-W[a-z0-9=-]+", cmake)
    flags = ["--target=arm64-apple-macos13", "-std=gnu11", "-fsyntax-only", "-nostdlibinc", "-Werror", *warnings]
    flags += ["-isystem", libc, "-isystem", tmp_path, "-Isrc", "-D_DARWIN_C_SOURCE", '-DXLABUILD_VERSION="0"']
    flags += ['-DDEFAULT_XLA_VERSION="0"', '-DOTHER_XLA_VERSION="0"']
    sources = [*ROOT.glob("src/**/*.c"), *ROOT.glob("tests/unit/*.c")]
    done = subprocess.run([need("clang"), *flags, *sources], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
