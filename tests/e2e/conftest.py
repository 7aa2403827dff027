"""Fixtures for tests on real engines and real Bazel."""

import shutil
from types import SimpleNamespace

import pytest

from support import engines
from support.program import Program
from support.tiny import Tiny

BUILD_TIMEOUT = 900


@pytest.fixture(scope="session")
def podman():
    return engines.podman()


@pytest.fixture(scope="session")
def docker():
    with engines.docker() as engine:
        yield engine


@pytest.fixture(scope="session")
def demo(podman, tmp_path_factory):
    """The demo, built once by Podman from empty caches. Tests may read it, and copy its cache."""
    folder = tmp_path_factory.mktemp("demo")
    arguments = ["docker", "cpu", "--recipe", "demo", "--jobs", "2", "--json", "--cache-dir", folder / "cache"]
    (report,) = Program(folder)(*arguments, env=podman.env, timeout=BUILD_TIMEOUT).json

    def copy_cache(to):
        """What a CI job hands to the next: the cache without workspaces and output trees."""
        shutil.copytree(folder / "cache", to, ignore=shutil.ignore_patterns("work", "output"))

    return SimpleNamespace(folder=folder, report=report, archive=folder / report["archive"], copy_cache=copy_cache)


@pytest.fixture
def tiny(xlabuild, podman):
    """A tiny project that Podman builds with Debian's Bazel in a few seconds."""
    return Tiny(xlabuild, podman)
