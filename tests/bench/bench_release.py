"""Time and memory of uploading and fetching 1 GB over loopback, beside gh. Only xlabuild hashes it.

Also the requests that uploading many small files takes.
"""

import hashlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.gh import gh_environment, gh_program
from support.github import GitHub
from support.releasing import NAME, TAG, github_settings, write_files
from support.tools import BINARY

MEGABYTES = 1000
RUNS = int(os.environ.get("RUNS", 6))


def write_payload(path):
    digest = hashlib.sha256()
    with path.open("wb") as file:
        for _ in range(MEGABYTES):
            block = os.urandom(1_000_000)
            digest.update(block)
            file.write(block)
    return digest.hexdigest()


def measure(command, env):
    """Seconds and peak resident megabytes. No run pays for the writes of the one before."""
    os.sync()
    # A virtual machine hands idle memory back to its host, and whoever touches it next pays seconds for that.
    bytes(1).ljust(3 * MEGABYTES * 1_000_000, b"x")
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], env=env, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    assert done.returncode == 0, done.stderr
    return seconds, int(done.stderr.split()[-1]) * 1024 / 1e6


def compare(job, contenders, prepare, check):
    """The contenders take turns at going first, so that a drifting machine affects both."""
    results = [[] for _ in contenders]
    for run in range(RUNS):
        for readings, (command, env) in list(zip(results, contenders))[:: -1 if run % 2 else 1]:
            prepare()
            readings.append(measure(command, env))
            check()
    cells = [(statistics.median(s for s, _ in readings), max(m for _, m in readings)) for readings in results]
    print(f"{job:22}" + "".join(f"{seconds:11.2f} s{megabytes:6.1f} MB" for seconds, megabytes in cells))


def run(folder, github):
    payload, downloads = folder / NAME, folder / "downloads"
    sha256 = write_payload(payload)
    ours = github_settings(github) | {"XLA_CACHE_DIR": str(downloads)}
    theirs = gh_environment(github, folder / "gh")

    def empty_draft():
        github.reset()
        github.add_release(TAG)

    def check_upload():
        assert github.release.asset(NAME).sha256 == sha256

    def check_download():
        (path,) = downloads.rglob(NAME)
        subprocess.run(["cmp", path, payload], check=True)

    print(f"{f'1 GB, median of {RUNS}':22}{'xlabuild':>22}{'gh':>22}")
    uploads = [
        ([BINARY, "release", "upload", "--no-audit", payload], ours),
        ([gh_program(), "release", "upload", TAG, payload], theirs),
    ]
    compare("upload", uploads, empty_draft, check_upload)
    github.release.draft = False
    fetches = [
        ([BINARY, "fetch", "--repo", github.repo], ours),
        ([gh_program(), "release", "download", TAG, "--dir", downloads], theirs),
    ]
    compare("fetch", fetches, lambda: shutil.rmtree(downloads, ignore_errors=True), check_download)


def count_requests(folder, github):
    """With GitHub's own page size. Each file is two assets, so two requests a file is the least."""
    github.page_size = 100

    def requests_of(paths, *options):
        before = len(github.requests)
        command = [BINARY, "release", "upload", *options, *paths]
        subprocess.run(command, env=github_settings(github), capture_output=True, check=True)
        return len(github.requests) - before

    print(f"{'requests':22}{'new':>12}{'unchanged':>12}{'replaced':>12}")
    for count in (25, 50, 100, 200):
        github.reset()
        github.add_release(TAG)
        names = [f"file-{number}" for number in range(count)]
        paths = write_files(folder, dict.fromkeys(names, b"old"))
        cells = [requests_of(paths), requests_of(paths)]
        cells.append(requests_of(write_files(folder, dict.fromkeys(names, b"new")), "--clobber"))
        print(f"{f'upload {count} files':22}" + "".join(f"{cell:12}" for cell in cells))


def main():
    with tempfile.TemporaryDirectory() as folder, GitHub(Path(folder, "assets")) as github:
        count_requests(Path(folder, "small"), github)
        run(Path(folder), github)


if __name__ == "__main__":
    main()
