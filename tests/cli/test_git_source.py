"""A source from git: its submodules, and git's own messages."""

import shutil

import pytest

from support.tiny import commit_all, git, write_files

PRINT = 'find lib -type f ! -name ".git*" | sort | xargs cat >"$control/seen"'


def add_submodule(parent, path, url, commit, more=""):
    with open(parent / ".gitmodules", "a") as file:
        file.write(f'[submodule "name of {path}"]\npath = {path}\nurl = {url}\n{more}')
    (parent / path).mkdir(parents=True)
    git(parent, "init", "-q")
    git(parent, "update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")


def use_git(tiny, url=None):
    tiny.recipe["source"] = {"folder": None, "git": url or str(tiny.source), "revision": commit_all(tiny.source)}


@pytest.fixture
def nested(on_host, bazel):
    """The source holds `outer`, which holds `inner` and has moved on since."""
    write_files(on_host.folder, {"inner/file": "inner\n", "outer/file": "outer\n"})
    add_submodule(on_host.folder / "outer", "in-ner", "../inner", commit_all(on_host.folder / "inner"))
    add_submodule(on_host.source, "lib/outer", "../outer", commit_all(on_host.folder / "outer"))
    write_files(on_host.folder, {"outer/file": "later\n"})
    commit_all(on_host.folder / "outer")
    bazel.act(PRINT)
    return on_host


@pytest.mark.parametrize("address", ["{}", "file://{}/", "source"])
def test_submodules_come_at_their_commits_and_are_cached(nested, bazel, address):
    use_git(nested, address.format(nested.source))
    assert "warning" not in nested.run().stderr and (bazel.control / "seen").read_text() == "outer\ninner\n"
    assert nested.build()["outcome"] == "unchanged"
    for name in ["source", "outer", "inner"]:
        shutil.rmtree(nested.folder / name)
    nested.build("--offline", "--force")
    assert (bazel.control / "seen").read_text() == "outer\ninner\n"


def test_a_submodule_that_cannot_be_fetched_is_named_and_tried_again(nested, bazel):
    use_git(nested)
    away = (nested.folder / "inner").rename(nested.folder / "away")
    said = nested.run().stderr
    assert 0 < said.index("warning: the submodule 'in-ner' stays empty: cannot fetch") < said.index("tiny-cpu: bazel")
    away.rename(nested.folder / "inner")
    assert [nested.build()["outcome"] for _ in range(2)] == ["built", "unchanged"]
    assert (bazel.control / "seen").read_text() == "outer\ninner\n"


def test_a_submodule_that_git_would_skip_or_cannot_place_does_not_stop_the_build(on_host):
    add_submodule(on_host.source, "unlisted", "../gone", "1" * 40)
    (on_host.source / ".gitmodules").unlink()
    add_submodule(on_host.source, "skipped", "../gone", "2" * 40, "update = none\n")
    use_git(on_host)
    said = on_host.run().stderr
    assert "'unlisted' stays empty: .gitmodules gives no address" in said and "'skipped'" not in said
    assert on_host.build()["outcome"] == "unchanged"


@pytest.mark.parametrize("parent", ["git@127.0.0.1:team/source.git", "https://127.0.0.1:9/team/source"])
def test_a_relative_address_starts_from_the_parents_and_a_remote_source_reaches_no_local_one(on_host, parent):
    write_files(on_host.folder, {"private/file": "private\n"})
    add_submodule(on_host.source, "lib/near", "../near.git", "1" * 40)
    add_submodule(on_host.source, "lib/private", on_host.folder / "private", commit_all(on_host.folder / "private"))
    use_git(on_host, parent)
    near = parent.rpartition("/")[0] + "/near.git"
    routes = [(on_host.source, parent), (on_host.folder / "gone", near)]
    (on_host.xlabuild.home / ".gitconfig").write_text("".join(f'[url "{to}"]\ninsteadOf = {of}\n' for to, of in routes))
    said = on_host.run().stderr
    assert f"'lib/near' stays empty: cannot fetch from '{near}'" in said
    assert "'lib/private' stays empty" in said and not list(on_host.cache.glob("work/*/workspace/lib/private/*"))


def test_a_source_folder_whose_submodule_is_empty_gets_a_warning(nested):
    assert "the submodule 'lib/outer' is empty" in nested.run().stderr
    write_files(nested.source, {"lib/outer/file": ""})
    assert "warning" not in nested.run().stderr


@pytest.mark.parametrize("name", ["OPENXLA_GIT_REV", "OPENXLA_GIT_REPO"])
def test_a_git_variable_that_a_source_folder_overrides_gets_a_warning(on_host, name):
    assert f"warning: {name} is ignored, because the source is the folder" in on_host.run(env={name: "main"}).stderr


def test_a_broken_fetch_is_tried_again_whatever_language_the_user_reads(on_host, xlabuild):
    use_git(on_host)
    translated = xlabuild.home / "git"
    translated.write_text(f"""#!/bin/sh
case " $* " in *" fetch "*) if mkdir "$HOME/once"; then
  if [ "${{LC_ALL:-$LANG}}" = C ]; then echo "fatal: early EOF"; else echo "Schwerwiegend: Zu frühes Dateiende"; fi >&2
  exit 128
fi 2>&1 ;; esac
exec {shutil.which("git")} "$@"
""")
    translated.chmod(0o755)
    assert "trying again" in on_host.run(env={"PATH": f"{xlabuild.home}:/usr/bin:/bin", "LANG": "de_DE.UTF-8"}).stderr
