"""Running the workflows under `act`, offline, with this machine as every runner.

act cannot download GitHub's own actions here, so act_actions.py stands in for them. It also lacks the job context's
workflow_repository and workflow_sha, so the copy of the workflow that it runs has their values written in.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from support import workflows
from support.github import TOKEN
from support.program import DEAD_PROXY
from support.tiny import git
from support.tools import tool

INPUTS = {
    "checkout": ["repository", "ref", "path", "persist-credentials"],
    "upload-artifact": ["name", "path", "overwrite", "if-no-files-found", "compression-level", "retention-days"],
    "download-artifact": ["pattern", "path", "merge-multiple", "digest-mismatch"],
    "attest": ["subject-checksums"],
}
RUNNERS = ["ubuntu-24.04", "ubuntu-24.04-arm", "macos-15", "macos-15-intel"]


def write_stand_in(folder, action):
    variables = {f"WITH_{name.upper().replace('-', '_')}": f"${{{{ inputs.{name} }}}}" for name in INPUTS[action]}
    script = f"'{sys.executable}' '{Path(__file__).with_name('act_actions.py')}' {action}"
    definition = {
        "name": action,
        "inputs": {name: {"default": ""} for name in INPUTS[action]},
        "runs": {"using": "composite", "steps": [{"shell": "bash", "env": variables, "run": script}]},
    }
    folder.mkdir(parents=True)
    (folder / "action.yml").write_text(yaml.safe_dump(definition))


class Run:
    """`logs` and `results` are by each job's name, without those of its workflows."""

    def __init__(self, done):
        self.status = done.returncode
        self.logs, self.results = {}, {}
        self.text = ""
        for line in done.stdout.splitlines():
            entry = json.loads(line) if line.startswith("{") else {"msg": line}
            job = re.sub(r"^(release/Archives/|[^/]*/)|(-\d+)? *$", "", entry.get("job", ""))
            message = entry["msg"].rstrip("\n") + "\n"
            self.text += f"[{job}] {message}"
            self.logs[job] = self.logs.get(job, "") + message
            if "jobResult" in entry:
                self.results[job] = entry["jobResult"]


class Act:
    """`home` is the stand-in that has xlabuild's own release, of the commit `commit` of the folder `source`."""

    def __init__(self, folder, env, home, source, commit):
        self.folder = folder
        self.artifacts = folder / "artifacts"
        self.attested = folder / "attested"
        self.uses = f"{home.repo}@{commit}"
        served = workflows.copy_source(folder / "served")
        called = served / ".github/workflows/archives.yml"
        text = called.read_text().replace("${{ job.workflow_repository }}", home.repo)
        called.write_text(text.replace("${{ job.workflow_sha }}", commit))

        self.repositories = {self.uses: served}
        for action in INPUTS:
            write_stand_in(folder / "actions" / action, action)
        for step in workflows.all_steps():
            if found := re.fullmatch(r"actions/(.*)@\w+", step.get("uses", "")):
                self.repositories[found[0]] = folder / "actions" / found[1]
        self.env = env | {
            "ACT_DISABLE_VERSION_CHECK": "1",
            "TERM": "dumb",  # act gives each step a terminal, and GitHub does not
            "http_proxy": DEAD_PROXY,
            "GITHUB_SERVER_URL": home.web_url,
            "STAND_IN_CHECKOUTS": json.dumps({home.repo: str(source)}),
            "STAND_IN_ARTIFACTS": self.artifacts,
            "STAND_IN_ATTESTED": self.attested,
        }

    def push(self, repository, tag, github, token=TOKEN, variables=(), **env):
        """Tag the repository's last commit, and run what that starts."""
        git(repository, "tag", "--force", tag)
        shutil.rmtree(self.artifacts, ignore_errors=True)
        event = self.folder / "event.json"
        event.write_text(json.dumps({"ref": f"refs/tags/{tag}", "repository": {"private": False}}))
        merged = self.env | {"GITHUB_API_URL": github.url, "GITHUB_REPOSITORY": github.repo, "GITHUB_TOKEN": None} | env
        command = [tool("act") / "bin/act", "push", "--json", "--eventpath", event, "--action-offline-mode"]
        command += ["--no-cache-server", "--cache-server-addr=127.0.0.1", "--artifact-server-addr=127.0.0.1"]
        command += ["--container-daemon-socket=-", f"--action-cache-path={self.folder}/jobs"]
        command += [f"--secret=GITHUB_TOKEN={token}", *(f"--var={variable}" for variable in variables)]
        command += [f"--platform={runner}=-self-hosted" for runner in RUNNERS]
        command += [f"--local-repository={name}={path}" for name, path in self.repositories.items()]
        command += [f"--env={name}={merged[name]}" for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL")]
        command += [f"--env=GITHUB_REPOSITORY={github.repo}"]
        done = subprocess.run(
            command,
            cwd=repository,
            env={name: str(value) for name, value in merged.items() if value is not None},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1800,
        )
        run = Run(done)
        (self.folder / "last.log").write_text(run.text)
        return run
