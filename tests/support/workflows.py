"""Reading the GitHub workflows, and running their shell steps as the runner would."""

import subprocess

import yaml

from support.tools import BINARY, ROOT

FOLDER = ROOT / ".github" / "workflows"


def load(name):
    return yaml.safe_load((FOLDER / name).read_text())


def all_steps():
    for path in sorted(FOLDER.glob("*.yml")):
        for job in load(path.name)["jobs"].values():
            yield from job.get("steps", [])


def script_of(workflow, job, name):
    (step,) = (step for step in load(workflow)["jobs"][job]["steps"] if step.get("name") == name)
    return step["run"]


def run_step(xlabuild, script, env=None, status=0):
    """Run a step in the program's folder, and return what it wrote to GITHUB_OUTPUT."""
    program = xlabuild.folder / "build" / "xlabuild"
    if not program.exists():
        program.parent.mkdir(exist_ok=True)
        program.symlink_to(BINARY)
    outputs = xlabuild.home / "outputs"
    outputs.write_text("")
    merged = xlabuild.env | {"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": outputs} | (env or {})
    done = subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
        cwd=xlabuild.folder,
        env={name: str(value) for name, value in merged.items()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return dict(line.split("=", 1) for line in outputs.read_text().splitlines())
