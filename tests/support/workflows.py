"""Reading the GitHub workflows, and running their shell steps as a runner would."""

import os
import re
import shutil
import subprocess

import yaml

from support.github import TOKEN
from support.tiny import commit_all
from support.tools import BINARY, ROOT

FOLDER = ROOT / ".github" / "workflows"
SCRIPTS = ROOT / ".github" / "scripts"
VERSION = re.search(r"project\(xlabuild VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
PLATFORMS = ["x86_64-linux", "aarch64-linux", "x86_64-darwin", "aarch64-darwin"]


def load(name):
    return yaml.safe_load((FOLDER / name).read_text())


def all_steps():
    yield from yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    for path in sorted(FOLDER.glob("*.yml")):
        for job in load(path.name)["jobs"].values():
            yield from job.get("steps", [])


def run_script(command, env, cwd, status=0):
    merged = {name: str(value) for name, value in env.items() if value is not None}
    done = subprocess.run(command, cwd=cwd, env=merged, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == status, f"{command} exited {done.returncode}\n{done.stdout}{done.stderr}"
    return done


class Job:
    """One job's machine. The program's folder is the caller's repository, and `env` holds the job's variables."""

    def __init__(self, xlabuild, name="job", program=BINARY, **env):
        self.workspace = xlabuild.home / name
        self.temp = self.workspace / "temp"
        self.temp.mkdir(parents=True)
        (self.workspace / "repository").symlink_to(xlabuild.folder)
        (self.workspace / "bin").mkdir()
        (self.workspace / "bin/xlabuild").symlink_to(program)
        self.env = xlabuild.env | {
            "PATH": f"{self.workspace}/bin:{xlabuild.env['PATH']}",
            "GITHUB_ACTIONS": "true",
            "GITHUB_OUTPUT": self.workspace / "outputs",
            "GITHUB_PATH": self.workspace / "paths",
            "GITHUB_RUN_ATTEMPT": 1,
            "GITHUB_WORKSPACE": self.workspace,
            "RUNNER_TEMP": self.temp,
        }
        self.env |= dict.fromkeys(["RECIPE", "TARGETS", "GFX", "ROCM"], "") | {"SHARDS": 0} | env

    def __call__(self, step, status=0, script=SCRIPTS / "archives.sh", **env):
        """Run a step. The result also has `outputs`, and both streams as `log`."""
        self.env["GITHUB_OUTPUT"].write_text("")
        done = run_script([script, step], self.env | env, self.workspace, status)
        written = self.env["GITHUB_OUTPUT"].read_text()
        found = re.findall(r"^([\w-]+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)$", written, re.M | re.S)
        done.outputs = {name: line or lines for name, line, _, lines in found}
        done.log = done.stdout + done.stderr
        return done


def copy_source(folder, names=("action.yml", "install.sh", "CMakeLists.txt", ".github")):
    """As much of this repository as its workflows need when they compile nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    return folder


def release_xlabuild(github, source, env, program=BINARY):
    """Commit `source` and release it as xlabuild.yml does, with `program` for every platform. Returns the commit."""
    commit = commit_all(source)
    (source / "build/packages").mkdir(parents=True)
    # The scripts copy and hash it several times, and a build with sanitizers is large.
    for platform in PLATFORMS:
        (source / f"build/packages/xlabuild-{VERSION}-{platform}").write_text(
            f'#!/bin/sh\n# {platform}\nexec "{os.fspath(program)}" "$@"\n'
        )
    settings = {"GITHUB_API_URL": github.url, "GITHUB_REPOSITORY": github.repo, "GITHUB_TOKEN": TOKEN}
    settings |= {"GITHUB_REF": f"refs/tags/xlabuild-v{VERSION}", "XLABUILD_RETRY_DELAY": "0.001s"}
    for step in ("check", "upload", "publish"):
        run_script([source / ".github/scripts/xlabuild.sh", step], env | settings, source)
    return commit
