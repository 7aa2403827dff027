"""`cache export` and `cache import`."""

import json
import random
import shutil
import tarfile
import time

import pytest

from support.file_server import FileServer
from support.packs import KEY, actions_folder, add_action, entries, fill, members, repack
from support.releasing import files_under


@pytest.fixture
def pack(xlabuild, tmp_path):
    fill(tmp_path / "theirs", 20)
    return xlabuild("cache", "export", "--cache-dir", "theirs", "-o", "all.xlapack").path


def take(xlabuild, *packs, cache="ours", **options):
    return xlabuild("cache", "import", "--cache-dir", cache, "--json", *packs, **options)


def test_every_entry_arrives_and_a_second_import_adds_nothing(xlabuild, tmp_path):
    fill(tmp_path / "theirs", 30)
    fill(tmp_path / "theirs", 2, key="f" * 16, seed=1)
    for contents in (b"", random.Random(2).randbytes(9 << 20)):
        add_action(tmp_path / "theirs", contents)
    fill(tmp_path / "ours", 5)
    pack = xlabuild("cache", "export", "--cache-dir", "theirs", "-o", "all.xlapack").path
    assert take(xlabuild, pack).json["actions"] == 29
    assert entries(tmp_path / "ours") == entries(tmp_path / "theirs")
    assert take(xlabuild, pack).json["entries"] == 0


def test_only_entries_leave_the_cache(xlabuild, tmp_path):
    fill(tmp_path / "theirs", 1)
    folder = actions_folder(tmp_path / "theirs")
    (tmp_path / "secret").write_text("private")
    (folder / "tmp").mkdir()
    (folder / "tmp/half").write_text("private")
    (folder / "ac/aa").mkdir(exist_ok=True)
    (folder / "ac/aa" / ("a" * 64)).symlink_to(tmp_path / "secret")
    packed = members(xlabuild("cache", "export", "--cache-dir", "theirs", "-o", "a.xlapack").path)
    assert len(packed) == 4 and not any(b"private" in data for _, data in packed)


def test_new_leaves_out_what_was_imported(xlabuild, tmp_path, pack):
    take(xlabuild, pack)
    fill(tmp_path / "ours", 3, seed=9)
    export = ["cache", "export", "--cache-dir", "ours", "--json", "-o", "new.xlapack"]
    assert xlabuild(*export).json["actions"] == 23
    assert xlabuild(*export, "--new").json["actions"] == 3
    take(xlabuild, pack, "new.xlapack", cache="third")
    assert entries(tmp_path / "third") == entries(tmp_path / "ours")


def test_an_empty_cache_gives_a_pack_that_imports(xlabuild):
    assert take(xlabuild, xlabuild("cache", "export", "-o", "none.xlapack").path).json["entries"] == 0


def test_a_large_cache_is_split_within_the_limit(xlabuild, tmp_path):
    fill(tmp_path / "theirs", 12, size=300_000)
    wanted = entries(tmp_path / "theirs")
    add_action(tmp_path / "theirs", random.Random(5).randbytes(2 << 20))
    result = xlabuild("cache", "export", "--cache-dir", "theirs", "-o", "packs/a.xlapack", "--max-size", "1M")
    parts = sorted((tmp_path / "packs").iterdir())
    assert len(parts) >= 4 and {"a.xlapack", "a.2.xlapack"} <= {path.name for path in parts}
    assert sorted(result.stdout.split()) == list(map(str, parts)) and "too large for a pack" in result.stderr
    assert all(path.stat().st_size <= 1 << 20 for path in parts)
    take(xlabuild, "packs")
    assert entries(tmp_path / "ours").items() >= wanted.items()


def test_export_keeps_a_file_that_is_no_pack(xlabuild, tmp_path):
    (tmp_path / "notes").write_text("mine")
    xlabuild("cache", "export", "-o", "notes")
    assert (tmp_path / "notes.kept").read_text() == "mine"


def altered(kind, change):
    def damage(pack):
        pairs = members(pack)
        index = next(i for i, (entry, _) in enumerate(pairs) if kind in entry.name)
        pairs[index : index + 1] = change(*pairs[index])
        repack(pack, pairs)

    return damage


def renamed(name, **fields):
    def change(entry, data):
        other = tarfile.TarInfo(name or entry.name)
        for field, value in fields.items():
            setattr(other, field, value)
        return [(other, b"" if fields else data)]

    return altered("/ac/", change)


def flip(pack):
    data = bytearray(pack.read_bytes())
    data[len(data) // 2] ^= 1
    pack.write_bytes(data)


DAMAGE = {
    "empty": lambda pack: pack.write_bytes(b""),
    "a web page": lambda pack: pack.write_text("<html>Not found</html>"),
    "cut in half": lambda pack: pack.write_bytes(pack.read_bytes()[:20_000]),
    "the last bytes cut": lambda pack: pack.write_bytes(pack.read_bytes()[:-9]),
    "a flipped bit": flip,
    "another file": altered("/cas/", lambda entry, data: [(entry, data + b"x")]),
    "another result": altered("/ac/", lambda entry, data: [(entry, data + b"x")]),
    "a lost entry": altered("/cas/", lambda entry, data: []),
    "an entry twice": altered("/cas/", lambda entry, data: [(entry, data)] * 2),
    "no seal": altered(".sha256", lambda entry, data: []),
    "another head": altered(".json", lambda entry, data: [(entry, data.replace(b"[]", b'["x"]'))]),
    "a newer format": altered(".json", lambda entry, data: [(entry, json.dumps({"format": 2}).encode())]),
    "a path that leaves": renamed(f"{KEY}/../../../escaped"),
    "no entry": renamed(f"{KEY}/former-key"),
    "a link": renamed(None, type=tarfile.SYMTYPE, linkname="elsewhere"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_pack_changes_nothing(xlabuild, tmp_path, pack, damage):
    fill(tmp_path / "ours", 2, seed=7)
    before = files_under(tmp_path / "ours/toolchains")
    DAMAGE[damage](pack)
    assert f"cannot import '{pack}'" in take(xlabuild, pack, status=5).stderr
    assert files_under(tmp_path / "ours/toolchains") == before and not list(tmp_path.rglob("escaped"))


def test_a_pack_that_was_only_repacked_still_imports(xlabuild, pack):
    repack(pack, members(pack))
    assert take(xlabuild, pack).json["actions"] == 20


def test_a_link_that_a_build_left_is_not_followed(xlabuild, tmp_path, pack):
    take(xlabuild, xlabuild("cache", "export", "-o", "none.xlapack").path)
    (tmp_path / "elsewhere").mkdir()
    actions_folder(tmp_path / "ours").mkdir(parents=True)
    (actions_folder(tmp_path / "ours") / "cas").symlink_to(tmp_path / "elsewhere")
    take(xlabuild, pack)
    assert not list((tmp_path / "elsewhere").iterdir()) and entries(tmp_path / "ours") == entries(tmp_path / "theirs")


def test_a_pack_comes_from_an_address(xlabuild, tmp_path, pack):
    with FileServer({"all.xlapack": pack.read_bytes()}) as site:
        assert take(xlabuild, f"{site.url}/all.xlapack").json["actions"] == 20
        take(xlabuild, f"{site.url}/absent.xlapack", status=6)
    assert not list((tmp_path / "ours/downloads").rglob("pack"))


def test_actions_under_a_former_key_keep_it_in_an_empty_cache(xlabuild, tmp_path):
    fill(tmp_path / "theirs", 1)
    (actions_folder(tmp_path / "theirs") / "former-key").write_text("e" * 16)
    pack = xlabuild("cache", "export", "--cache-dir", "theirs", "-o", "old.xlapack").path
    take(xlabuild, pack)
    assert (actions_folder(tmp_path / "ours") / "former-key").read_text() == "e" * 16
    fill(tmp_path / "used", 1, seed=3)
    assert "will not be found" in take(xlabuild, pack, cache="used").stderr
    assert not (actions_folder(tmp_path / "used") / "former-key").exists()


@pytest.mark.parametrize("kills", [10, pytest.param(200, marks=pytest.mark.slow)])
def test_a_killed_import_leaves_no_wrong_entry(xlabuild, tmp_path, kills):
    fill(tmp_path / "theirs", 150, size=20_000)
    wanted = entries(tmp_path / "theirs")
    pack = xlabuild("cache", "export", "--cache-dir", "theirs", "-o", "all.xlapack").path
    started = time.monotonic()
    take(xlabuild, pack)
    whole = time.monotonic() - started
    generator = random.Random(0)
    for _ in range(kills):
        shutil.rmtree(tmp_path / "ours")
        fill(tmp_path / "ours", 1, size=20_000)
        process = xlabuild.start("cache", "import", "--cache-dir", "ours", pack)
        time.sleep(generator.uniform(0, whole * 1.2))
        process.kill()
        process.communicate()
        found = entries(tmp_path / "ours")
        assert found.items() <= wanted.items()
        files = {name[-64:] for name in found if "/cas/" in name}
        assert all(data[-64:].decode() in files for name, data in found.items() if "/ac/" in name)
    take(xlabuild, pack)
    assert entries(tmp_path / "ours") == wanted
