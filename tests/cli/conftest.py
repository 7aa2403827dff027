"""Fixtures for tests of the pipeline that need no real engine or Bazel."""

import pytest

from support.stand_ins import BazelStandIn, EngineStandIn
from support.tiny import Tiny


@pytest.fixture
def bazel(xlabuild):
    return BazelStandIn(xlabuild.home / "bazel")


@pytest.fixture
def engine(xlabuild):
    return EngineStandIn(xlabuild.home / "engine")


@pytest.fixture
def on_host(xlabuild, bazel):
    """The tiny project, for `xlabuild build` with a stand-in for Bazel."""
    return Tiny(xlabuild, bazel=bazel.path)


@pytest.fixture
def in_engine(xlabuild, bazel, engine):
    """The same for `xlabuild docker`, with a stand-in for the engine too."""
    return Tiny(xlabuild, engine, bazel=bazel.path)
