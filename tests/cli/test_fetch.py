"""`fetch` from a plain site and from the variables: the path it prints always holds the right bytes."""

import base64
import hashlib
import signal

import pytest

from support import faults
from support.faults import ALWAYS
from support.loopback import refusing_url
from support.program import wait_until
from support.releasing import NAME, NAMES, archive_bytes, checksum_lines, files_under, sha256, write_files

DATA = archive_bytes(size=1 << 20)
LIST = checksum_lines({NAME: DATA})
ARCHIVE = r"\.tar\.gz"


@pytest.fixture(autouse=True)
def stocked(site):
    site.files = {NAME: DATA, "checksum.txt": LIST}


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def by_url(xlabuild, site):
    xlabuild.env["XLA_ARCHIVE_URL"] = f"{site.url}/{NAME}"


@pytest.fixture(params=["release", "url"])
def either_way(request):
    if request.param == "url":
        request.getfixturevalue("by_url")


def assert_fetches(xlabuild, *args, **options):
    path = xlabuild("fetch", *args, **options).path
    assert path.read_bytes() == DATA
    assert files_under(xlabuild.folder / "cache") == [path]
    return path


def ranges(site):
    return [request.headers["Range"] for request in site.seen("GET", ARCHIVE)]


def start_half_way(xlabuild, site, cache):
    stall = faults.Stall()
    site.inject(stall, "GET", ARCHIVE)
    process = xlabuild.start("fetch")
    wait_until(lambda: any(path.stat().st_size for path in files_under(cache)))
    return process, stall


def test_the_second_run_uses_the_cache(xlabuild, site, either_way):
    assert assert_fetches(xlabuild) == assert_fetches(xlabuild)
    assert ranges(site) == [None]


@pytest.mark.parametrize("damage", [DATA[:1000], DATA[:-9] + b"x" + DATA[-8:], b""], ids=["cut", "changed", "empty"])
def test_damage_in_the_cache_is_found_and_mended(xlabuild, either_way, damage):
    assert_fetches(xlabuild).write_bytes(damage)
    assert_fetches(xlabuild)


@pytest.mark.parametrize(
    ("number", "status"),
    [
        pytest.param(signal.SIGKILL, -9, marks=pytest.mark.mishap(1)),
        pytest.param(signal.SIGINT, 130, marks=pytest.mark.mishap(1)),
        pytest.param(signal.SIGTERM, 143, marks=pytest.mark.mishap(25)),
    ],
)
def test_a_stopped_download_resumes(xlabuild, site, cache, either_way, number, status):
    process, stall = start_half_way(xlabuild, site, cache)
    process.send_signal(number)
    assert xlabuild.finish(process, status).stdout == ""
    stall.release.set()
    (part,) = files_under(cache)
    assert part.name.startswith(".") and part.suffix == ".part"
    kept = part.stat().st_size
    assert_fetches(xlabuild)
    assert ranges(site) == [None, f"bytes={kept}-"]


@pytest.mark.mishap(2)
@pytest.mark.parametrize("framing", ["length", "chunked"])
def test_a_cut_body_is_continued(xlabuild, site, by_url, framing):
    site.inject(faults.cut(framing), times=2)
    assert xlabuild("fetch", "--retries", 0, status=6).stdout == ""
    assert_fetches(xlabuild)
    assert ranges(site)[:2] == [None, f"bytes={len(DATA) // 2}-"]


def test_attempts_that_gain_ground_are_not_counted(xlabuild, site):
    site.inject(faults.cut(), "GET", ARCHIVE, times=6)
    assert_fetches(xlabuild, "--retries", 1)


def test_attempts_that_gain_nothing_are(xlabuild, site):
    def cut_from_the_start(request, proceed):
        return faults.ignore_range(request, lambda: faults.cut()(request, proceed))

    rule = site.inject(cut_from_the_start, "GET", ARCHIVE, times=ALWAYS)
    assert "(3 attempts)" in xlabuild("fetch", "--retries", 2, status=6).stderr
    assert rule.hits == 3


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(faults.cut("close"), marks=[pytest.mark.mishap(3), pytest.mark.mishap(26)], id="closed early"),
        pytest.param(faults.corrupt, marks=pytest.mark.mishap(26), id="corrupt"),
        pytest.param(faults.html(200), marks=pytest.mark.mishap(27), id="html"),
        pytest.param(faults.answer(200), id="empty"),
    ],
)
def test_wrong_bytes_are_refused_and_dropped(xlabuild, site, cache, either_way, fault):
    site.inject(fault, "GET", ARCHIVE)
    refusal = xlabuild("fetch", status=5)
    assert site.url in refusal.stderr
    assert (refusal.stdout, files_under(cache)) == ("", [])
    assert_fetches(xlabuild)
    assert ranges(site) == [None, None]


@pytest.mark.mishap(4)
@pytest.mark.parametrize("pattern", [ARCHIVE, "checksum.txt"])
@pytest.mark.parametrize("fault", [faults.html(500), faults.html(429), faults.hang_up], ids=["500", "429", "hang up"])
def test_a_passing_failure_is_retried(xlabuild, site, fault, pattern):
    rule = site.inject(fault, "GET", pattern)
    assert_fetches(xlabuild)
    assert rule.hits == 1


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_lasting_failure_is_not(xlabuild, site, cache, either_way, status):
    site.inject(faults.html(status), "GET", ARCHIVE, times=ALWAYS)
    assert f"answered {status}" in xlabuild("fetch", status=6).stderr
    assert (ranges(site), files_under(cache)) == ([None], [])


def test_a_server_that_was_never_reached_gets_fewer_attempts(xlabuild):
    with refusing_url() as url:
        assert "(4 attempts)" in xlabuild("fetch", "--base-url", url, status=6).stderr


@pytest.mark.mishap(5)
def test_a_second_fetch_waits_for_the_first(xlabuild, site, cache, either_way):
    first, stall = start_half_way(xlabuild, site, cache)
    second = xlabuild.start("fetch")
    assert "waiting for another xlabuild" in second.stderr.readline()
    stall.release.set()
    path = xlabuild.finish(second).path
    assert path.read_bytes() == DATA
    assert xlabuild.finish(first).path == path
    assert (ranges(site), files_under(cache)) == ([None], [path])


@pytest.mark.mishap(28)
def test_a_stall_times_out(xlabuild, site):
    stall = faults.Stall()
    site.inject(stall, "GET", ARCHIVE, times=2)
    assert "stalled" in xlabuild("fetch", "--stall-timeout", "1s", "--retries", 0, status=6).stderr
    assert_fetches(xlabuild, "--stall-timeout", "1s")
    stall.release.set()
    assert ranges(site)[:2] == [None, f"bytes={len(DATA) // 2}-"]


def test_a_slow_server_is_no_stall(xlabuild, site):
    site.inject(faults.slow(2.5), "GET", ARCHIVE)
    assert_fetches(xlabuild, "--stall-timeout", "2s", "--retries", 0)


@pytest.mark.parametrize(
    "kept", [DATA[:5000], DATA, DATA + b"more", b"junk" * 999], ids=["half", "all", "long", "junk"]
)
@pytest.mark.parametrize("ranged", [True, False])
def test_any_leftover_leads_to_the_right_bytes(xlabuild, site, either_way, kept, ranged):
    path = assert_fetches(xlabuild)
    path.rename(path.with_name(f".{path.name}.part")).write_bytes(kept)
    if not ranged:
        site.inject(faults.ignore_range, times=ALWAYS)
    assert_fetches(xlabuild)


def test_another_range_than_the_one_asked_for_is_not_appended(xlabuild, site):
    site.inject(faults.cut(), "GET", ARCHIVE)
    site.inject(faults.answer(206, DATA[7:], {"Content-Range": f"bytes 7-{len(DATA) - 1}/{len(DATA)}"}), "GET", ARCHIVE)
    assert "another part" in xlabuild("fetch", status=6).stderr
    assert_fetches(xlabuild)


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(LIST.replace(b"\n", b"\r\n"), marks=pytest.mark.mishap(6), id="crlf"),
        pytest.param(b"\xef\xbb\xbf" + LIST, marks=pytest.mark.mishap(7), id="bom"),
        pytest.param(LIST.replace(b"  ", b" *"), marks=pytest.mark.mishap(8), id="star"),
        pytest.param(LIST.replace(b"  ", b"  dist/"), id="folder"),
    ],
)
@pytest.mark.parametrize("options", [[], ["--checksums", "list"]], ids=["served", "local"])
def test_lists_as_people_save_them(xlabuild, site, tmp_path, saved, options):
    write_files(tmp_path, {"list": saved})
    site.files = {NAME: DATA[:-1] + b"x"} | ({} if options else {"checksum.txt": saved})
    for _ in range(2):
        assert "checksum mismatch" in xlabuild("fetch", *options, status=5).stderr
    site.files[NAME] = DATA
    assert_fetches(xlabuild, *options)


@pytest.mark.mishap(29)
def test_without_a_checksum_even_a_cached_file_is_refused(xlabuild, site):
    assert_fetches(xlabuild)
    del site.files["checksum.txt"]
    for _ in range(2):
        refusal = xlabuild("fetch", status=5)
        assert "there is no checksum" in refusal.stderr and refusal.stdout == ""


def test_a_list_that_lacks_the_archive_or_is_no_list(xlabuild, site, tmp_path):
    site.files["checksum.txt"] = checksum_lines({NAMES[1]: DATA})
    assert "only for:\n  x86_64-linux-gnu-cuda12\n" in xlabuild("fetch", status=5).stderr
    write_files(tmp_path, {"list": site.files["checksum.txt"]})
    assert f"no checksum for '{NAME}'" in xlabuild("fetch", "--checksums", "list", status=5).stderr
    site.files["checksum.txt"] = b"<html>"
    assert "line 1" in xlabuild("fetch", status=5).stderr
    assert ranges(site) == []


def test_a_wrong_list_does_not_cost_the_cached_file(xlabuild, site, tmp_path):
    path = assert_fetches(xlabuild)
    write_files(tmp_path, {"list": checksum_lines({NAME: b"other"})})
    xlabuild("fetch", "--checksums", "list", status=5)
    assert path.read_bytes() == DATA


@pytest.mark.parametrize("suffix", ["", "?version=2"])
def test_a_url_is_cached_where_the_elixir_package_looks(xlabuild, site, cache, suffix):
    url = f"{site.url}/{NAME}{suffix}"
    name = base64.b32encode(hashlib.md5(url.encode()).digest()).decode().rstrip("=").lower()
    assert (
        assert_fetches(xlabuild, env={"XLA_ARCHIVE_URL": url}) == cache / f"0.10.0/external/xla_extension-{name}.tar.gz"
    )


def test_a_url_can_be_held_to_a_checksum(xlabuild, by_url, tmp_path):
    write_files(tmp_path, {"wrong": sha256(b"").encode(), "right": LIST})
    xlabuild("fetch", "--checksums", "wrong", status=5)
    assert xlabuild("fetch", "--checksums", "right", "--json").json["sha256"] == sha256(DATA)


@pytest.mark.parametrize("url", ["file:///no/such.tar.gz", "archive.tar.gz", "http://"])
def test_a_url_must_be_http(xlabuild, url):
    assert "XLA_ARCHIVE_PATH" in xlabuild("fetch", env={"XLA_ARCHIVE_URL": url}, status=2).stderr


def test_a_path_beats_a_url_and_is_checked(xlabuild, site, by_url, tmp_path):
    write_files(tmp_path, {"mine.tar.gz": DATA, "cut.tar.gz": DATA[:-1], "list": LIST})
    assert xlabuild("fetch", env={"XLA_ARCHIVE_PATH": "mine.tar.gz"}).path == tmp_path / "mine.tar.gz"
    xlabuild("fetch", "--checksums", "list", env={"XLA_ARCHIVE_PATH": "mine.tar.gz"})
    xlabuild("fetch", env={"XLA_ARCHIVE_PATH": "cut.tar.gz"}, status=5)
    xlabuild("fetch", "--checksums", "list", env={"XLA_ARCHIVE_PATH": "cut.tar.gz"}, status=5)
    assert site.requests == []


@pytest.mark.mishap(30)
def test_a_missing_path_is_refused_and_an_empty_one_is_unset(xlabuild):
    refusal = xlabuild("fetch", env={"XLA_ARCHIVE_PATH": "gone.tar.gz"}, status=2)
    assert "'gone.tar.gz', which does not exist" in refusal.stderr
    assert_fetches(xlabuild, env={"XLA_ARCHIVE_PATH": "", "XLA_ARCHIVE_URL": "", "XLA_BUILD": "false"})


@pytest.mark.parametrize(
    ("arguments", "env", "variant"),
    [
        pytest.param([], {"XLA_TARGET": " CUDA12 "}, "x86_64-linux-gnu-cuda12", marks=pytest.mark.mishap(10)),
        pytest.param(
            [], {"XLA_TARGET_PLATFORM": "arm64-apple-darwin"}, "aarch64-darwin-cpu", marks=pytest.mark.mishap(11)
        ),
        (["cuda13", "--platform", "arm64-linux"], {}, "aarch64-linux-gnu-cuda13"),
        (["x86_64-darwin-cpu"], {"XLA_TARGET": "tpu"}, "x86_64-darwin-cpu"),
    ],
)
def test_which_archive_is_meant(xlabuild, site, arguments, env, variant):
    name = f"xla_extension-0.10.0-{variant}.tar.gz"
    site.files = {name: DATA, "checksum.txt": checksum_lines({name: DATA})}
    assert assert_fetches(xlabuild, *arguments, env=env).name == name
