"""Reading recipe files: extending, validating and templates."""

import json

import pytest

BASE = {"format": 1, "extends": "demo", "name": "mine"}


@pytest.fixture
def preview(xlabuild):
    def run(recipe, *args, status=0):
        data = recipe if isinstance(recipe, bytes) else json.dumps({**BASE, **recipe}, indent=2).encode()
        (xlabuild.folder / "mine.json").write_bytes(data)
        result = xlabuild("docker", "cpu", "-n", "--json", "--recipe", "mine.json", *args, status=status)
        return result.json[0] if status == 0 else result.stderr

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_recipe_reads_the_same_however_it_was_saved(preview, encoding, line_end):
    recipe = {**BASE, "bazel": {"flags": {"mine": ["--copt=-DNAME=é😀"]}}}
    text = json.dumps(recipe, indent="\t", ensure_ascii=False).replace("\n", line_end)
    assert "--copt=-DNAME=é😀" in preview(text.encode(encoding))["commands"]["bazel"]


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"bazle": {}}, "mine.json: unknown key 'bazle'\nhint: did you mean 'bazel'?"),
        ({"targets": {"cpu": {"bazel": {"flag": {}}}}}, "unknown key 'targets.cpu.bazel.flag'"),
        ({"version": 1}, "mine.json: version: expected a string, found 1"),
        ({"version": "../up"}, "version: expected a name of up to 64"),
        ({"patches": "a.patch"}, 'patches: expected an array, found "a.patch"'),
        ({"patches": ["gone.patch"]}, "patches[0]: there is no file or folder"),
        ({"bazel": {"flags": {"a": ["--fine", "opt"]}}}, "bazel.flags.a[1]: expected a flag that starts with '-'"),
        ({"files": {"../outside": "mine.json"}}, "files: expected a relative path"),
        ({"files": {"/etc/passwd": "mine.json"}}, "files: expected a relative path"),
        ({"format": 2}, "has format 2, and this xlabuild reads format 1"),
        ({"format": "1"}, "format: expected one of [1]"),
        ({"extends": "mine.json"}, "goes round in a circle"),
        ({"extends": "xla-0.10"}, "extends: unknown recipe 'xla-0.10'"),
        ({"source": {"git": "https://git.invalid/x", "revision": "main"}}, "either 'git' and 'revision', or 'folder'"),
        ({"targets": {"cpu": {"like": "gpu"}}}, "'like' leads to 'gpu', which is no target"),
        ({"targets": {"cpu": {"like": "cpu"}}}, "which is in a circle"),
        ({"contents": {"libraries": None}}, "missing key 'contents.libraries'"),
        ({"contents": {"libraries": {"libx.a": "//x:x"}}}, "contents.libraries.libx.a: a static library cannot"),
        ({"contents": {"libraries": {"libx.so": "//x:libx.lo"}}}, "contents.libraries.libx.so: a static library"),
        ({"contents": {"header_rules": [{"match": "(", "replace": ""}]}}, "header_rules[0]: 'match' is not a POSIX"),
        ({"contents": {"header_rules": [{"match": "a"}]}}, "expected either 'replace' or 'drop'"),
        ({"contents": {"downloads": {"lib/a": {"url": "https://a.invalid"}}}}, "both 'url' and 'sha256'"),
        (
            {"bazel": {"flags": {"a": ["--x={{verison}}"]}}},
            "unknown template name 'verison'\nhint: did you mean 'version'?",
        ),
        ({"bazel": {"flags": {"a": ["--x={{version"]}}}, "'{{' is never closed"),
        (b'{"format": 1,\n "name": "a",\n "name": "b"}', "mine.json:3:7: duplicate object key"),
        (b'{"format": 1,}', "no comma before a closing bracket"),
        (b'{"format": 1, "description": "caf\xe9"}', "save the file as UTF-8"),
        (b'{"format": 1}', "missing key 'name'"),
        (b'{"name": "a"}', "missing key 'format'"),
        (b"[]", "the top level: expected an object"),
        (b"", "mine.json:1:0"),
        (b"\x1f\x8b\x08\0\0\0", "it is not text"),
        (b" " * (5 << 20), "over the limit of 4.0 MiB"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_fault_is_named_with_its_file_and_key(preview, recipe, message):
    assert message in preview(recipe, status=2)


@pytest.mark.parametrize(
    "value", ["a b", "a\nRUN evil", "a\n", "$(id)", "`id`", "a;b", "a'b", 'a"b', "a\\", "a|b", "{{arch}}"]
)
def test_no_value_can_add_a_word_or_a_line(preview, value):
    assert "variables.mine: expected one word" in preview({"variables": {"mine": value}}, status=2)


def test_fragments_are_filled_in_and_joined_in_order(xlabuild, preview):
    (xlabuild.folder / "last.Dockerfile").write_bytes(b"\xef\xbb\xbfRUN echo {{ mine }} {{target}} \\\r\n  done")
    preview({"variables": {"mine": "1.2"}, "image": {"fragments": {"demo": None, "last": "last.Dockerfile"}}})
    text = xlabuild("render", "cpu", "--recipe", "mine.json").stdout
    assert text.endswith("\nRUN echo 1.2 cpu \\\n  done\n") and "Acquire::Retries" in text and "abseil" not in text


def test_settings_apply_from_the_general_to_the_particular(preview):
    def flags(name):
        return {"bazel": {"flags": {"last": [f"--last={name}"], name: [f"--{name}"]}}}

    cpu = {"like": "base", **flags("target"), "platforms": {"linux": flags("both"), "darwin": flags("mac")}}
    recipe = {**flags("top"), "platforms": {"linux": flags("system")}, "targets": {"base": flags("like"), "cpu": cpu}}
    command = preview(recipe)["commands"]["bazel"]
    start = command.index("--last=both")
    assert command[start : start + 6] == ["--last=both", "--top", "--system", "--like", "--target", "--both"]


def test_a_target_can_remove_what_the_top_level_states(preview):
    command = preview({"targets": {"cpu": {"bazel": {"flags": {"common": None}}}}})["commands"]["bazel"]
    assert "--spawn_strategy=local" not in command


def test_paths_start_from_the_file_that_states_them(xlabuild, preview):
    (xlabuild.folder / "parent").mkdir()
    (xlabuild.folder / "parent/a.patch").touch()
    (xlabuild.folder / "parent/base.json").write_text(json.dumps({**BASE, "patches": ["a.patch"]}))
    assert preview({"extends": "parent/base.json"})["patches"] == [str(xlabuild.folder / "parent/a.patch")]


def test_a_recipe_in_the_current_folder_is_the_default_and_is_announced(xlabuild):
    (xlabuild.folder / "xlabuild.json").write_text(json.dumps({**BASE, "version": "7"}))
    result = xlabuild("info", "version")
    assert result.stdout == "7\n" and "using the recipe in" in result.stderr
    assert xlabuild("info", "version", "--recipe", "demo").stdout == "1.0.0\n"
