"""Time, size and memory of pack, extract and audit on 1 GB of real XLA code, each beside its peers.

The files are kept in memory (/dev/shm) where there is such a folder, so that the disk plays no part.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.archives import payload_library, sha256, snapshot
from support.tools import BINARY

NAME = "xla_extension-0.10.0-x86_64-linux-gnu-cpu.tar.gz"
# TensorFlow's library has an executable stack, so it rightly fails the audit.
AUDIT = f'"$X" audit {NAME} >/dev/null || [ $? = 5 ]'


def run_once(command):
    """Seconds, and the peak resident megabytes of the largest process."""
    shutil.rmtree("out", ignore_errors=True)
    os.mkdir("out")
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", "sh", "-c", command], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    assert done.returncode == 0, done.stderr
    return seconds, int(done.stderr.split()[-1]) * 1024 / 1e6


def compare(title, commands, runs):
    """The first command is ours. Runs take turns, so that a busy spell hits all alike; the best counts."""
    rounds = [[run_once(command) for command in commands.values()] for _ in range(runs)]
    best = [(min(seconds for seconds, _ in each), max(memory for _, memory in each)) for each in zip(*rounds)]
    print(f"\n{title:36}{'time':>9}{'memory':>10}{'its time / ours':>17}")
    for label, (seconds, megabytes) in zip(commands, best):
        print(f"  {label:34}{seconds:7.2f} s{megabytes:7.1f} MB{seconds / best[0][0]:17.2f}", flush=True)


def lay_out_payload():
    library = payload_library()
    shutil.copytree(library.parents[1] / "include", "xla_extension/include")
    os.mkdir("xla_extension/lib")
    shutil.copy(library, "xla_extension/lib/libxla_extension.so")
    subprocess.run(["tar", "cf", "plain.tar", "xla_extension"], check=True)
    print(f"payload: {os.path.getsize('plain.tar') / 1e9:.2f} GB, on {os.cpu_count()} processors")


def measure_payload(runs):
    pack = {
        "xlabuild pack": f'"$X" pack xla_extension -o {NAME}',
        "tar | pigz -6": "tar cf - xla_extension | pigz -6 >pigz.tar.gz",
    }
    compare("pack", pack, runs)
    ours, theirs = os.path.getsize(NAME), os.path.getsize("pigz.tar.gz")
    print(f"  size: {ours / 1e6:.1f} MB against {theirs / 1e6:.1f} MB, {100 * (ours / theirs - 1):+.2f}%")

    extract = {
        "xlabuild extract --sha256": f'"$X" extract {NAME} -C out --sha256 {sha256(NAME)}',
        "the same, of pigz's archive": f'"$X" extract pigz.tar.gz -C out --sha256 {sha256("pigz.tar.gz")}',
        "tar xzf": f"tar xzf {NAME} -C out",
        "tar -I pigz -xf": f"tar -I pigz -xf {NAME} -C out",
        "tar xf, uncompressed": "tar xf plain.tar -C out",
    }
    compare("extract", extract, runs)
    run_once(extract["xlabuild extract --sha256"])
    assert snapshot("out/xla_extension") == snapshot("xla_extension")
    compare("audit", {"xlabuild audit": AUDIT, "tar xzf": f"tar xzf {NAME} -C out"}, runs)


def measure_memory(title):
    commands = {
        "pack": f'"$X" pack xla_extension -o {NAME}',
        "extract": f'"$X" extract {NAME} -C out',
        "audit": AUDIT,
    }
    figures = ", ".join(f"{name} {run_once(command)[1]:.1f} MB" for name, command in commands.items())
    print(f"\nmemory at {title}: {figures}", flush=True)


def measure_tenfold():
    """Ten times the entries as empty files, then also ten times the bytes, as hard links to the library."""
    headers = [path.relative_to("xla_extension") for path in Path("xla_extension/include").rglob("*") if path.is_file()]
    for path in (Path("xla_extension/include", f"copy{copy}", header) for copy in range(9) for header in headers):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    measure_memory(f"{10 * len(headers)} files")
    for copy in range(15):
        os.link("xla_extension/lib/libxla_extension.so", f"xla_extension/lib/libcopy{copy}.so")
    size = sum(path.stat().st_size for path in Path("xla_extension").rglob("*") if path.is_file())
    measure_memory(f"{size / 1e9:.1f} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--tenfold", action="store_true", help="also measure memory at ten times the size (18 GB)")
    parser.add_argument("--folder", help="where to work, with room for 4 GB")
    options = parser.parse_args()
    in_memory = os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > 5e9 and not options.tenfold
    with tempfile.TemporaryDirectory(dir=options.folder or ("/dev/shm" if in_memory else None)) as folder:
        os.chdir(folder)
        os.environ.update(X=str(BINARY), TMPDIR=os.getcwd())
        lay_out_payload()
        if options.runs:
            measure_payload(options.runs)
        if options.tenfold:
            measure_tenfold()


if __name__ == "__main__":
    main()
