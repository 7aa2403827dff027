"""Holding recorded requests and replies against GitHub's OpenAPI description."""

import base64
import hashlib
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import jsonschema

from support.tools import RIG, tool, unavailable

PACKAGE = "@octokit/openapi@24.0.0"
SHA512 = "KIpEIm6oND1tyTT3m/xyJZVJuduifs9BKLevaIjm+MBheg4ossTzLrx2leNgJoXccoIx5SjGGH/Esu/yecjirg=="


def _download(path):
    npm = Path(shutil.which("npm") or tool("npm") / "bin" / "npm")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        env = os.environ | {"PATH": f"{npm.parent}:{os.environ['PATH']}"}
        done = subprocess.run([npm, "pack", "--silent", PACKAGE], cwd=folder, env=env, capture_output=True, text=True)
        if done.returncode != 0:
            unavailable(f"cannot get {PACKAGE}: {done.stderr[-500:]}")
        package = Path(folder, done.stdout.strip())
        assert base64.b64encode(hashlib.sha512(package.read_bytes()).digest()).decode() == SHA512
        with tarfile.open(package, "r|gz") as members:
            member = next(m for m in members if m.name == "package/generated/api.github.com.json")
            Path(folder, "description").write_bytes(members.extractfile(member).read())
        Path(folder, "description").rename(path)


def _strict(node):
    """OpenAPI 3.0's "nullable" in JSON Schema's words, and no member that the description lacks."""
    if node.get("nullable") is True and isinstance(node.get("type"), str):
        node["type"] = [node["type"], "null"]
    if node.get("type") in ("object", ["object", "null"]) and "properties" in node:
        node.setdefault("additionalProperties", False)
    return node


class Description:
    def __init__(self):
        path = RIG / "openapi" / f"{PACKAGE.rpartition('@')[2]}.json"
        if not path.exists():
            _download(path)
        self._root = json.loads(path.read_bytes(), object_hook=_strict)
        self._resolver = jsonschema.RefResolver.from_schema(self._root)

    def _follow(self, node):
        return self._resolver.resolve(node["$ref"])[1] if "$ref" in node else node

    def _validate(self, value, schema):
        jsonschema.Draft4Validator(schema, resolver=self._resolver).validate(value)

    def operation(self, method, path):
        """The operation whose template fits with the fewest variables, and their values."""
        fitting = []
        for template, operations in self._root["paths"].items():
            if "/releases" in template and method.lower() in operations:
                found = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template), path)
                fitting += [(operations[method.lower()], found.groupdict())] if found else []
        assert fitting, f"GitHub has no {method} {path}"
        return min(fitting, key=lambda pair: len(pair[1]))

    def check_request(self, request, path):
        operation, in_path = self.operation(request.method, path)
        given = in_path | request.query
        declared = {entry["name"]: entry for entry in map(self._follow, operation["parameters"])}
        assert {name for name, entry in declared.items() if entry.get("required")} <= set(given) <= set(declared)
        for name, text in given.items():
            schema = declared[name]["schema"]
            self._validate(int(text) if schema["type"] == "integer" else text, schema)
        if "requestBody" in operation:
            body = operation["requestBody"]["content"][request.headers["Content-Type"]]
            if request.json is not None:
                self._validate(request.json, body["schema"])
        return operation["operationId"]

    def check_reply(self, request, path):
        responses = self.operation(request.method, path)[0]["responses"]
        described = self._follow(responses[str(request.reply.status)])
        if "content" in described:
            self._validate(json.loads(request.reply.body), described["content"]["application/json"]["schema"])
