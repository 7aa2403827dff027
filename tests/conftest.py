"""Fixtures for every black-box test."""

import pytest

from support.program import Program


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow tests and those that change the machine")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture
def xlabuild(tmp_path):
    """The program under test, with tmp_path as its current folder and a home of its own."""
    program = Program(tmp_path)
    yield program
    program.stop_started()
