"""audit: a recipe's `audit.errors` turns kinds of warning into errors."""

import json

import pytest

from support.libraries import RECIPE, Auditor, elf


@pytest.fixture
def auditor(xlabuild):
    return Auditor(xlabuild)


def demand(auditor, errors):
    auditor.recipe.write_text(json.dumps({**RECIPE, "audit": {**RECIPE["audit"], "errors": errors}}))


@pytest.mark.parametrize(
    "errors", [None, [], ["missing-symbol"], ["soname", "missing-header"], ["missing-symbol", "missing-header"]]
)
def test_only_the_listed_kinds_become_errors(auditor, errors):
    archive = auditor.archive(elf(exports=["other"], soname="libother.so"), header="kit/include/other.h")
    demand(auditor, errors)
    found = {finding["kind"]: finding["severity"] for finding in auditor.report(archive)["findings"]}
    kinds = ["missing-header", "missing-symbol", "soname"]
    assert found == {kind: "error" if kind in (errors or []) else "warning" for kind in kinds}


def test_an_unknown_kind_is_refused(auditor, xlabuild):
    demand(auditor, ["missing-symbols"])
    stderr = xlabuild("audit", auditor.archive(elf()), "--recipe", auditor.recipe, status=2).stderr
    assert "audit.errors" in stderr and "missing-symbols" in stderr


def test_a_build_with_such_an_error_gets_no_final_name(on_host):
    on_host.recipe["audit"].update(symbols=["absent_function"], errors=["missing-symbol"])
    assert "does not export absent_function" in on_host.run(status=5).stderr
    assert not on_host.archives
