"""The audit of a library with 100 MB of compressed GPU code, beside one with the same bytes in another section."""

import os
import tempfile
from pathlib import Path

from support.libraries import Auditor, elf
from support.program import Program

SIZE = 100_000_000
ROUNDS = 3


def processor_seconds(auditor, archive):
    used = sum(os.times()[2:4])
    assert auditor.report(archive)["passed"]
    return sum(os.times()[2:4]) - used


def main():
    with tempfile.TemporaryDirectory(prefix="xlabuild-bench-") as top:
        code, folder = Path(top, "code"), Path(top, "project")
        code.write_bytes(b"CCOB" + os.urandom(SIZE))
        folder.mkdir()
        auditor = Auditor(Program(folder))
        for name, section in [("GPU code", ".hip_fatbin"), ("other bytes", ".other")]:
            included = f'__asm__(".pushsection {section}, \\"a\\"; .incbin \\"{code}\\"; .popsection");'
            archive = auditor.archive(elf(extra=included), name="kit-1.0-x86_64-linux-gnu-rocm.tar.gz")
            best = min(processor_seconds(auditor, archive) for _ in range(ROUNDS))
            print(f"audit, 100 MB of {name:12}{best:6.2f} s of processor time", flush=True)


if __name__ == "__main__":
    main()
