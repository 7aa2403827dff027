"""Writes the seeds of the elf and macho targets."""

import struct
import sys
from pathlib import Path

SEEDS = Path(__file__).resolve().parent
sys.path.insert(0, str(SEEDS.parents[1]))

from support.archives import write_tree  # noqa: E402
from support.libraries import elf, hip_bundle, hip_section, macho, stub  # noqa: E402

exports = ["kit_open", "_ZN3kit4OpenEv"]
needs = {"libc.so.6": {"GLIBC_2.4": ["a"], "GLIBC_2.34": ["b"]}, "libz.so.1": {}}
unbound = """void _ZN3kit4LostEi(void);
__thread char data[4096] __attribute__((tls_model("initial-exec")));
char *get(void) { _ZN3kit4LostEi(); return data; }"""
thin = macho("x86_64", exports, ["/usr/lib/libz.dylib"])
universal = struct.pack(">7I", 0xCAFEBABE, 1, 0x01000007, 3, 32, len(thin), 0).ljust(32, b"\0") + thin
write_tree(
    SEEDS,
    {
        "elf/needs": elf("aarch64", exports, needs, flags=["--hash-style=gnu"]),
        "elf/defines": stub("libdep.so.1", {"DEP_1": ["a"], "DEP_2": ["b"]}),
        "elf/gpu": elf(extra=hip_section(hip_bundle("gfx90a:xnack-", "gfx1100"))),
        "elf/unbound": elf(extra=unbound),
        "macho/thin": thin,
        "macho/universal": universal,
    },
)
