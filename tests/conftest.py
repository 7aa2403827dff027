"""Fixtures for every black-box test."""

import signal

import pytest

from support.file_server import FileServer
from support.github import GitHub
from support.loopback import Certificate
from support.program import Program
from support.releasing import SETTINGS, github_settings


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow tests and those that change the machine")


def pytest_configure():
    # nohup and background jobs ignore these, and so would every program that a test starts. A handler is not inherited.
    for number in (signal.SIGHUP, signal.SIGINT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    # One worker takes all that share a costly fixture, so that it is made once.
    for item in items:
        if item.nodeid.startswith("tests/e2e/"):
            shared = [name for name in ("docker", "demo") if name in item.fixturenames]
            item.add_marker(pytest.mark.xdist_group(shared[0] if shared else item.module.__name__))
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture
def xlabuild(tmp_path):
    """The program under test, with tmp_path as its current folder and a home of its own."""
    program = Program(tmp_path)
    yield program
    program.stop_started()


@pytest.fixture
def github(xlabuild, tmp_path_factory):
    """A stand-in for GitHub Enterprise Server. `xlabuild` has its address, its repository and a token."""
    with GitHub(tmp_path_factory.mktemp("github"), enterprise=True) as server:
        xlabuild.env |= github_settings(server)
        yield server


@pytest.fixture
def site(xlabuild):
    """A download site, from which `xlabuild` fetches into the folder "cache"."""
    with FileServer() as server:
        xlabuild.env |= SETTINGS | {"XLABUILD_BASE_URL": server.url, "XLA_CACHE_DIR": xlabuild.folder / "cache"}
        yield server


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("tls"))
