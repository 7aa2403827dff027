"""Stand-ins for four of GitHub's actions, which act runs as this program. Their inputs come as WITH_NAME.

Three variables make faults. STAND_IN_LOSE names the PART whose job fails before it starts, as when a runner is lost.
STAND_IN_FILL names one whose disk counts as full.
STAND_IN_CUT is a pattern of the artifacts whose download is cut half way.
"""

import fnmatch
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path


def given(name):
    return os.environ[f"WITH_{name.upper()}"]


def matches(name, pattern):
    if braces := re.fullmatch(r"(.*)\{(.*)\}(.*)", pattern):
        return any(matches(name, braces[1] + choice + braces[3]) for choice in braces[2].split(","))
    return fnmatch.fnmatchcase(name, pattern)


def checkout():
    """act itself copies the caller's repository."""
    if os.environ.get("PART", "") == os.environ.get("STAND_IN_LOSE"):
        sys.exit("the runner was lost")
    if os.environ.get("PART", "") == os.environ.get("STAND_IN_FILL"):
        Path(os.environ["GITHUB_ENV"]).write_text("XLABUILD_MIN_FREE=1000T\n")
    source = json.loads(os.environ["STAND_IN_CHECKOUTS"])[given("repository")]
    subprocess.run(["git", "clone", "-q", "--no-checkout", source, given("path")], check=True)
    subprocess.run(["git", "-C", given("path"), "checkout", "-q", given("ref")], check=True)


def upload_artifact():
    path, artifact = Path(given("path")), Path(os.environ["STAND_IN_ARTIFACTS"], given("name"))
    assert not set(given("name")) & set('":<>|*?\\/'), "GitHub refuses this name"
    if not any(file.is_file() for file in path.rglob("*")):
        sys.exit("no files were found" if given("if_no_files_found") == "error" else 0)
    if given("overwrite") == "true":
        shutil.rmtree(artifact, ignore_errors=True)
    shutil.copytree(path, artifact)


def download_artifact():
    assert given("merge_multiple") == "true"
    was_cut = False
    for artifact in sorted(Path(os.environ["STAND_IN_ARTIFACTS"]).glob("*")):
        if matches(artifact.name, given("pattern")):
            shutil.copytree(artifact, given("path"), dirs_exist_ok=True)
            if matches(artifact.name, os.environ.get("STAND_IN_CUT", "")):
                was_cut = True
                for file in artifact.iterdir():
                    os.truncate(Path(given("path"), file.name), file.stat().st_size // 2)
    sys.exit("a download was cut" if was_cut else 0)


def attest():
    shutil.copy(given("subject_checksums"), os.environ["STAND_IN_ATTESTED"])


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")]()
