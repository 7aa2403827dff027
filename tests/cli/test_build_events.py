"""Outputs come from Bazel's build events. tests/e2e/test_stale.py has real ones."""

import json

import pytest

BIN = ["bazel-out", "k8-opt", "bin"]
LIBRARY = "//extension:libtiny.so"


def named_set(name, files=(), sets=(), prefix=BIN):
    contents = {
        "files": [{"name": file, "uri": f"bytestream://cache/blobs/{file}", "pathPrefix": prefix} for file in files],
        "fileSets": [{"id": other} for other in sets],
    }
    return {"id": {"namedSet": {"id": name}}, "namedSetOfFiles": contents}


def completed(label, name, group="default", **more):
    payload = {"success": True, "outputGroup": [{"name": group, "fileSets": [{"id": name}]}]}
    return {"id": {"targetCompleted": {"label": label, **more}}, "completed": payload}


HEADERS = [named_set("h", ["extension/headers.txt"]), completed("//extension:headers", "h")]


def report(bazel, *events):
    bazel.report("".join(json.dumps(event) + "\n" for event in events))


def test_a_file_that_an_earlier_build_left_is_not_packed(on_host, bazel):
    on_host.recipe["contents"]["libraries"]["libtiny.so"] = "//extension:libnew.so"
    bazel.act(after="echo new >bazel-bin/extension/libnew.so")
    said = on_host.run(status=4).stderr
    assert (
        "no file 'libtiny.so' for '//extension:libnew.so', which makes 'bazel-out/k8-opt/bin/extension/libnew" in said
    )
    assert on_host.archives == []


@pytest.mark.parametrize(
    ("label", "reported"),
    [
        (LIBRARY, "@//extension:libtiny.so"),
        ("@other//a:b", "@other//a:b"),
        ("@other//a:b", "@@other~1.0//a:b"),
        ("@other//a:b", "@@+extension+other//a:b"),
        ("@workspace//a:b", "//a:b"),
    ],
)
def test_a_library_is_taken_from_wherever_bazel_made_it(on_host, bazel, label, reported):
    on_host.recipe["contents"]["libraries"]["libtiny.so"] = label
    bazel.act(
        after="mkdir bazel-out/ST; cp bazel-bin/extension/libtiny.so bazel-out/ST; echo new >>bazel-out/ST/libtiny.so"
    )
    stale = named_set("old", ["extension/libtiny.so"])
    others = [completed(reported, "old", aspect="lint"), completed("@@another//a:c", "old")]
    report(
        bazel,
        *HEADERS,
        stale,
        named_set("new", ["libtiny.so"], prefix=["bazel-out", "ST"]),
        completed(reported, "new"),
        *others,
    )
    assert on_host.files(on_host.build())["lib/libtiny.so"].endswith(b"new\n")


def test_thousands_of_files_in_deep_and_shared_sets_are_read(on_host, bazel):
    chain = [named_set(str(n), [f"x/{n}.h"], [str(n - 1)] * 2) for n in range(1, 7000)]
    wide = named_set("wide", [f"wide/{n}.h" for n in range(7000)], ["6999"])
    progress = {"id": {"progress": {}}, "progress": {"stderr": "\0 é"}}
    first = named_set("0", ["extension/headers.txt", "extension/libtiny.so"])
    report(bazel, progress, first, *chain, wide, completed("//extension:headers", "wide"), completed(LIBRARY, "0"))
    assert on_host.answer(on_host.build()) == 42


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ([], "do not say that it built '//extension:libtiny.so'"),
        ([{"id": {"targetCompleted": {"label": LIBRARY}}, "aborted": {"reason": "SKIPPED"}}], "do not say"),
        ([completed(LIBRARY, "missing")], "lack some of the files"),
        ([named_set("l", ["extension/libtiny.so"]), completed(LIBRARY, "l", group="other")], "which makes nothing"),
        ([named_set("l", ["a/libtiny.so", "b/libtiny.so"]), completed(LIBRARY, "l")], "makes both"),
    ],
)
def test_what_bazel_does_not_report_is_not_packed(on_host, bazel, events, message):
    report(bazel, *HEADERS, *events)
    assert message in on_host.run(status=4).stderr and on_host.archives == []


def test_of_namesakes_the_one_in_the_labels_package_is_meant(on_host, bazel):
    names = ["a/libtiny.so", "b/libtiny.so", "extension/libtiny.so", "c/libtiny.so"]
    report(bazel, *HEADERS, named_set("l", names), completed(LIBRARY, "l"))
    assert on_host.answer(on_host.build()) == 42


def test_damaged_events_are_named(on_host, bazel):
    bazel.report('{}\n{"id": \n')
    assert "line 2 of Bazel's build events is not JSON" in on_host.run(status=4).stderr


def test_a_listed_header_that_was_not_built_is_warned_of(on_host, bazel):
    header = "bazel-out/k8-opt/bin/extension/{}.h"
    for name, warned in [("headers_own", False), ("left_over", True)]:
        bazel.act(after=f"touch {header.format(name)}; echo {header.format(name)} >>bazel-bin/extension/headers.txt")
        assert ("may be an earlier build's" in on_host.run("--force").stderr) == warned


@pytest.mark.parametrize("separate", [False, True])
def test_the_user_still_gets_the_events_file_asked_for(on_host, bazel, separate):
    path = on_host.folder / "my events.json"
    bazel.act(f"set -- '--build_event_json_file={path}' \"$@\"")
    on_host.build("--", *(["--build_event_json_file", path] if separate else [f"--build_event_json_file={path}"]))
    assert "targetCompleted" in path.read_text()
    assert sum(word.startswith("--build_event_json_file") for word in bazel.calls[0]) == 1


def test_our_events_are_private_and_then_removed(on_host, bazel):
    bazel.act('ls -l ../build-events.json >"$control/mode"')
    on_host.build()
    assert (bazel.control / "mode").read_text().startswith("-rw-------")
    assert not list(on_host.cache.rglob("build-events.json"))
