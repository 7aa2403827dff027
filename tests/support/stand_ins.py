"""Stand-ins for Bazel and for an engine. They record their arguments and act out faults."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

BAZEL = r"""#!/bin/sh
control={control}
case " $* " in *" build "*) ;; *) exit 0 ;; esac
printf '%s\0' "$@" >>"$control/calls" && echo >>"$control/calls"
env >"$control/environment"
attempt=$(wc -l <"$control/calls")
. "$control/before"
case " $* " in *" --nobuild "*) exit 0 ;; esac
root=$PWD/../execroot
rm -rf "$root" bazel-out bazel-bin
mkdir -p "$root/bazel-out/k8-opt/bin/extension"
ln -s "$root/bazel-out" bazel-out
ln -s "$root/bazel-out/k8-opt/bin" bazel-bin
ln -s "$PWD/tiny" "$root/tiny"
cp "$control/library.so" bazel-bin/extension/libtiny.so
ls tiny/*.[ch] >bazel-bin/extension/headers.txt
. "$control/after"
# A label makes the files of its package that hold its name.
for word; do
  case $word in --build_event_json_file=*) events=${word#*=} ;; esac
done
for label; do
  case $label in //*:*) ;; *) continue ;; esac
  package=${label%:*} files=
  for file in "bazel-bin${package#/}"/*"${label#*:}"*; do
    [ ! -e "$file" ] || files="$files,{\"name\":\"${file#*/}\",\"pathPrefix\":[\"bazel-out\",\"k8-opt\",\"bin\"]}"
  done
  printf '{"id":{"namedSet":{"id":"%s"}},"namedSetOfFiles":{"files":[%s]}}\n' "$label" "${files#,}"
  printf '{"id":{"targetCompleted":{"label":"%s"}},"completed":{"success":true,' "$label"
  printf '"outputGroup":[{"name":"default","fileSets":[{"id":"%s"}]}]}}\n' "$label"
done >"${events:-/dev/null}"
[ ! -f "$control/events" ] || cat "$control/events" >"${events:-/dev/null}"
"""

ENGINE = r"""#!{python} -S
import csv, hashlib, json, os, sys
from pathlib import Path

control = Path({control!r})
program, verb, *rest = [Path(sys.argv[0]).name, *sys.argv[1:]]
with open(control / "calls", "a") as calls:
    print(json.dumps([program, verb, *rest]), file=calls)
reply = json.loads((control / f"{{program}}.json").read_text())
if verb in reply["faults"]:
    status, text = reply["faults"][verb]
    print(text, file=sys.stderr)
    sys.exit(status)
image = lambda name: control / ("image-" + name.replace("/", "_"))
digest = lambda path: hashlib.sha256(path.read_bytes()).hexdigest()
if verb == "info":
    print(json.dumps(reply["info"]))
elif verb == "image":
    sys.exit(print("sha256:" + digest(image(rest[-1]))) if image(rest[-1]).exists() else 1)
elif verb == "context":
    print(reply["info"]["ClientInfo"]["address"])
elif verb == "build":
    (tag,) = [word[6:] for word in rest if word.startswith("--tag=")]
    image(tag).write_text(Path(rest[-1], "Dockerfile").read_text())
elif verb == "run":
    # The script runs right here, with each mount's path replaced by that of a link to its source.
    (name,) = [word[7:] for word in rest if word.startswith("--name=")]
    links = Path(control, f"mounts-{{name}}")
    links.mkdir(exist_ok=True)
    for link in links.iterdir():
        link.unlink()
    for word in rest:
        mount = word.startswith("--mount=") and dict(f.partition("=")[::2] for f in next(csv.reader([word[8:]])))
        if word.startswith("--volume=") and ":/xlabuild/" in word:
            mount = dict(zip(["type", "src", "dst"], ["bind", *word[9:].split(":")]))
        if mount and mount["type"] == "volume":
            (control / mount["src"]).mkdir(exist_ok=True)
            (links / Path(mount["dst"]).name).symlink_to(control / mount["src"])
        elif mount and not reply["blind"]:
            (links / Path(mount["dst"]).name).symlink_to(mount["src"])
    words = [word.replace("/xlabuild/", f"{{links}}/") for word in rest[rest.index("-c") :]]
    script = Path(words[-1])
    if len(words) == 3 and script.exists():
        # This machine's own headers and libraries are no part of the image.
        outside = "/usr/* | /lib* | /opt | /Applications/* | /Library/*"
        find = 'find() {{ case $2 in ' + outside + ') ;; *) command find "$@" ;; esac; }}\n'
        script.write_text(find + script.read_text().replace("/xlabuild/", f"{{links}}/"))
    os.execv("/bin/sh", ["sh", *words])
else:
    sys.exit(1)
"""


def _program(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


class BazelStandIn:
    """Makes what Bazel would of support.tiny: a real library, and a list of the sources as its headers."""

    def __init__(self, folder):
        self.control = Path(folder)
        self.control.mkdir()
        self.path = _program(self.control / "bazel", BAZEL.replace("{control}", shlex.quote(str(self.control))))
        self.link()
        self.act()

    def link(self, *flags):
        command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", self.control / "library.so", *flags]
        subprocess.run(command, input="int answer(void) { return 42; }", text=True, check=True)

    def act(self, before="", after=""):
        """Shell commands for later builds. They see $attempt and $control, and afterwards $root."""
        (self.control / "before").write_text(before + "\n")
        (self.control / "after").write_text(after + "\n")

    def report(self, text):
        """Later builds write this as their build events."""
        (self.control / "events").write_text(text)

    def hang(self):
        """Later builds touch `started`, then wait for a signal or for `release`."""
        self.act('touch "$control/started"; until [ -e "$control/release" ]; do sleep 0.05; done')

    @property
    def calls(self):
        path = self.control / "calls"
        return [call.split("\0") for call in path.read_text().split("\0\n")[:-1]] if path.exists() else []

    @property
    def environment(self):
        return dict(line.partition("=")[::2] for line in (self.control / "environment").read_text().splitlines())


def docker_info(**changes):
    return {"ServerVersion": "27.0.1", "NCPU": 8, "MemTotal": 64 << 30, "SecurityOptions": [], **changes}


def podman_info(**security):
    host = {"arch": "", "cpus": 8, "memTotal": 64 << 30, "security": security, "cgroupControllers": []}
    return {"host": host, "version": {"Version": "5.2.0"}}


class EngineStandIn:
    """Both `docker` and `podman`. At first only the former answers."""

    def __init__(self, folder):
        self.control = Path(folder)
        self.control.mkdir()
        for name in ("docker", "podman"):
            _program(self.control / name, ENGINE.format(python=sys.executable, control=str(self.control)))
        self.answer("docker", docker_info())
        self.answer("podman", faults={"info": (125, "Error: cannot find newuidmap")})
        self.env = {"PATH": f"{self.control}:/usr/bin:/bin", "XLABUILD_NETWORK": "host"}

    def answer(self, program, info=None, faults=None, blind=False):
        """`faults` maps a verb to a status and a message. A blind engine mounts nothing, as a remote one."""
        reply = {"info": info or docker_info(), "faults": faults or {}, "blind": blind}
        (self.control / f"{program}.json").write_text(json.dumps(reply))

    def calls(self, verb=None):
        path = self.control / "calls"
        calls = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
        return [call for call in calls if verb in (None, call[1])]
