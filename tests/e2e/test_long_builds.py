"""Never losing a build: memory, disk, the time limit and SIGKILL, with real Bazel in a real container."""

import os
import random
import signal
import subprocess
import time

import pytest

from support.disks import small_disk
from support.program import wait_until
from support.tiny import write_files

DEMO = ["docker", "cpu", "--recipe", "demo", "--json", "--cache-dir", "cache"]
# The compiler holds about 600 MB while it expands this.
GREEDY = "#define T0 +1\n" + "".join(f"#define T{i + 1} T{i} T{i}\n" for i in range(21)) + "int greedy{n} = 0 T21;\n"
WITNESS = """#!/bin/sh
for word; do [ "$last" = -o ] && output=$word; last=$word; done
case $output in *.o) ;; *) exec /usr/bin/gcc "$@" ;; esac
echo "started $output -" >>/witness/log
/usr/bin/gcc "$@" && echo "finished $output $(sha256sum <"$output" | cut -c1-64)" >>/witness/log
"""


def test_a_build_that_is_killed_for_memory_finishes_by_itself(tiny):
    write_files(tiny.source, {f"tiny/greedy{n}.c": GREEDY.replace("{n}", str(n)) for n in range(2)})
    build = tiny.source / "tiny/BUILD"
    build.write_text(build.read_text().replace('["tiny.c"]', 'glob(["*.c"])'))
    result = tiny.run("--memory", "1300m", "--jobs", 2)
    assert "ran out of memory with 2 jobs; going on from the cache with 1" in result.stderr
    assert "Killed" in (tiny.slot / "build.log").read_text()
    assert tiny.answer({"archive": result.path}) == 42


class Witness:
    """Sits in front of the container's gcc, and sees every compilation that starts."""

    def __init__(self, folder, engine):
        write_files(folder, {"witness/gcc": WITNESS, "witness/log": ""})
        (folder / "witness/gcc").chmod(0o755)
        self.folder = folder
        self.finished = set()
        mounts = f"-v {folder}/witness:/witness -v {folder}/witness/gcc:/usr/local/bin/gcc"
        self.env = {**engine.env, "XLA_DOCKER_FLAGS": mounts}

    def wait_for(self, events):
        wait_until(lambda: (self.folder / "witness/log").read_text().count("\n") >= events, timeout=600)

    def after_run(self):
        """Check that the run started nothing that Bazel had recorded as finished, and note what it has now."""
        log = self.folder / "witness/log"
        events = [line.split() for line in log.read_text().splitlines()]
        log.write_text("")
        assert not self.finished & {output for _, output, _ in events}
        recorded = b"".join(path.read_bytes() for path in self.folder.glob("cache/toolchains/*/disk/ac/*/*"))
        self.finished |= {
            output for event, output, digest in events if event == "finished" and digest.encode() in recorded
        }


@pytest.mark.slow
def test_slices_of_a_build_give_the_bytes_of_an_unbroken_one(xlabuild, podman, demo):
    witness = Witness(xlabuild.folder, podman)
    statuses = []
    while statuses[-1:] != [0]:
        result = xlabuild(*DEMO, "--time-limit", f"{8 * 1.5 ** len(statuses):.1f}s", env=witness.env, status=None)
        statuses.append(result.returncode)
        assert result.returncode in (0, 75), result.stderr
        witness.after_run()
        if result.returncode == 75:
            # The next slice may run on another machine, which gets no output tree.
            subprocess.run(
                "chmod -R u+w cache && rm -r cache/work cache/toolchains/*/output", shell=True, cwd=xlabuild.folder
            )
    assert len(statuses) > 1 and result.json[0]["actions"]["cached"] > 0 and len(witness.finished) > 80
    assert result.json[0]["sha256"] == demo.report["sha256"]


@pytest.mark.slow
@pytest.mark.mishap(18)
def test_a_build_that_is_killed_at_random_gives_the_bytes_of_an_unbroken_one(xlabuild, podman, demo):
    witness = Witness(xlabuild.folder, podman)
    chance = random.Random(1)
    for _ in range(8):
        process = xlabuild.start(*DEMO, env=witness.env)
        # Counting compilations spreads the kills over the build on a machine of any speed.
        witness.wait_for(chance.choice([0, chance.randrange(24), chance.randrange(24)]))
        time.sleep(chance.uniform(0, 1))
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        # The machine's power fails: Bazel dies too.
        for name in podman("ps", "-q", "--filter", f"volume={xlabuild.folder}/witness").stdout.split():
            podman("kill", name, check=False)
        witness.after_run()
    assert witness.finished
    (report,) = xlabuild(*DEMO, env=witness.env, timeout=900).json
    witness.after_run()
    assert report["sha256"] == demo.report["sha256"]


@pytest.mark.slow
def test_a_build_stops_before_the_disk_is_full_and_goes_on_when_there_is_room(tiny):
    tiny.add_actions(
        [
            "true",
            "(cd /xlabuild/repositories; [ -e room ] || { head -c 150M /dev/zero >ballast; sleep 600; })",
        ]
    )
    with small_disk(tiny.cache, 300 << 20):
        assert "is nearly full" in tiny.run("--min-free", "200M", status=3).stderr
        (tiny.cache / "repositories/ballast").rename(tiny.cache / "repositories/room")
        (tiny.cache / "repositories/room").write_text("")
        assert tiny.answer(tiny.build("--min-free", "200M")) == 42


@pytest.mark.slow
def test_cleaning_the_outputs_loses_no_compiling(xlabuild, tiny):
    first = tiny.build()
    assert xlabuild("cache", "clean", "--outputs", "--cache-dir", tiny.cache, "--json").json["removed"]["entries"]
    again = tiny.build("--force")
    assert again["actions"] == {"compiled": 0, "cached": first["actions"]["compiled"], "remote": 0}
    assert again["sha256"] == first["sha256"]
