"""A library's facts according to GNU readelf, in the shape of `audit --json`."""

import collections
import os
import re
import subprocess

from support.tools import need

ARCHES = {"Advanced Micro Devices X86-64": "x86_64", "AArch64": "aarch64"}


def _readelf(path, *flags):
    command = [need("readelf"), "-W", *flags, path]
    return subprocess.run(command, check=True, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"}).stdout


def _versions_needed(text, symbols):
    users = collections.defaultdict(list)
    for name, index in re.findall(r" UND (\S+)@\S+ \((\d+)\)", symbols):
        users[index].append(name)
    needs, library = [], None
    for file, version, index in re.findall(r"File: (\S+)|Name: (\S+)  Flags: .*  Version: (\d+)", text):
        library = file or library
        if version:
            names = users[index]
            needs.append({"library": library, "version": version, "symbol_count": len(names), "symbols": names[:8]})
    return needs


def readelf_facts(path):
    text = _readelf(path, "--file-header", "--program-headers", "--dynamic", "--version-info")
    arch = ARCHES[re.search(r"Machine: +(.*)", text)[1]]
    stack = re.search(r"GNU_STACK.* (R?W?E?) +\S+\n", text)
    soname = re.search(r"Library soname: \[(.*)\]", text)
    run_path = re.search(r"Library runpath: \[(.*)\]", text) or re.search(r"Library rpath: \[(.*)\]", text)
    return {
        "arch": arch,
        "soname": soname and soname[1],
        "needed": re.findall(r"Shared library: \[(.*)\]", text),
        "run_paths": [folder for folder in (run_path[1] if run_path else "").split(":") if folder],
        "executable_stack": "E" in stack[1] if stack else arch == "x86_64",
        "versions_needed": _versions_needed(text, _readelf(path, "--dyn-syms")),
        "versions_defined": re.findall(r"Flags: (?!BASE).*  Cnt: \d+  Name: (\S+)", text),
    }


def assert_agrees_with_readelf(reported, path):
    expected = readelf_facts(path)
    assert {key: reported[key] for key in expected} == expected, path
