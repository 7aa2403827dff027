"""A message that was broken into lines is read whole, and its neighbours are left out of it."""

import textwrap

import pytest

from support.explaining import explain
from support.failure_lines import FAILED_ACTION, TRAILERS

SHORT_NAME = (
    'Error: creating build container: short-name "debian:12" did not resolve to an alias and no registry is set'
)
NCCL = "jax.errors.JaxRuntimeError: INTERNAL: NCCL operation ncclAllReduce(a) failed: unhandled cuda error (run again)"
UNKNOWN = "RuntimeError: the table of the second experiment has no row for the seventh"


@pytest.mark.parametrize("width", [72, 80, 94])
@pytest.mark.parametrize(("message", "kind"), [(SHORT_NAME, "image-short-name"), (NCCL, "nccl-cuda")])
def test_a_wrapped_message_has_the_kind_of_the_whole(xlabuild, message, kind, width):
    found = explain(xlabuild, *textwrap.wrap(message, width))
    assert (found["kind"], found["line_number"]) == (kind, 1)
    assert " ".join([found["line"], *found["details"]]) == message


def test_the_rest_of_a_sentence_is_shown_without_a_kind_too(xlabuild):
    found = explain(xlabuild, UNKNOWN, "sample of the day")
    assert (found["kind"], found["details"]) == (None, ["sample of the day"])


@pytest.mark.parametrize(
    "lines",
    [
        [UNKNOWN + ".", "sample of the day"],
        ["RuntimeError: no row", "sample of the day"],
        [UNKNOWN, "make: Leaving directory '/src'"],
        [UNKNOWN, "cc -O2 -c b.c"],
        [UNKNOWN, "Saving the results"],
        [UNKNOWN, TRAILERS[1]],
    ],
    ids=["finished", "too short to wrap", "a tool's name", "a command", "a new sentence", "a trailer"],
)
def test_another_message_is_not_joined(xlabuild, lines):
    found = explain(xlabuild, *lines)
    assert (found["line"], found["details"]) == (lines[0], [])


def test_a_wildcard_does_not_reach_into_the_next_message(xlabuild):
    refusal = "nvcc fatal   : Unsupported gpu architecture 'compute_20'"
    found = explain(xlabuild, refusal, "Makefile:9: recipe for target 'a.o' failed")
    assert (found["kind"], found["details"]) == (explain(xlabuild, refusal)["kind"], [])


def test_what_a_colon_announces_is_shown(xlabuild):
    assert explain(xlabuild, "RuntimeError: no row:", "The table is empty")["details"] == ["The table is empty"]


def test_a_bar_before_each_line_hides_no_error(xlabuild):
    assert explain(xlabuild, "| building", f"| {UNKNOWN}")["line"] == UNKNOWN
    assert explain(xlabuild, "| a.cc:1:10: fatal error: 'memory' file not found")["kind"] == "standard-headers"


@pytest.mark.parametrize("line", ["| 0 | Error: none |", "  | RuntimeError: an earlier answer"])
def test_a_table_or_a_quotation_is_not_a_prefix(xlabuild, line):
    assert explain(xlabuild, line)["outcome"] == "no-failure"


def test_a_library_for_another_processor_is_blamed_only_when_the_link_lacks_it(xlabuild):
    skipped = "/usr/bin/ld: skipping incompatible /usr/lib32/lib{0}.so when searching for -l{0}"
    missing = "/usr/bin/ld: cannot find -lz"
    assert explain(xlabuild, FAILED_ACTION, skipped.format("z"), missing)["kind"] == "link-incompatible"
    assert explain(xlabuild, FAILED_ACTION, skipped.format("m"), missing)["kind"] == "link-library"
