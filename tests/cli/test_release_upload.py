"""`release upload`: whatever state the release is in, it ends with the right bytes or a failure."""

import os
import time

import pytest

from support import faults
from support.faults import ALWAYS
from support.github import ARCHIVE_UPLOADS, ASSET_LIST, BLOBS, UPLOADS
from support.github_model import error, invalid
from support.releasing import (
    ASIDE,
    NAME,
    NAMES,
    SPARE,
    TAG,
    all_archives,
    archive_bytes,
    sha256,
    with_sidecars,
    write_files,
)

NEW = archive_bytes("new")
OLD = archive_bytes("old")
WANTED = with_sidecars({NAME: NEW})


@pytest.fixture
def upload(xlabuild, github, tmp_path):
    write_files(tmp_path, {NAME: NEW})
    return lambda *args, **options: xlabuild("release", "upload", "--no-audit", NAME, *args, **options)


def build_folder(root, slot):
    return root / "builds/output" / slot / "cache/0.10.0/build"


def test_it_makes_the_draft_and_adds_a_checksum(upload, github):
    result = upload("--json").json
    assert (github.release.tag, github.release.draft) == (TAG, True)
    assert github.release.contents() == WANTED
    assert result["id"] == github.release.id
    assert result["files"] == [{"name": NAME, "size": len(NEW), "sha256": sha256(NEW), "result": "uploaded"}]


def test_without_operands_it_takes_the_recipes_archives(xlabuild, github, tmp_path):
    write_files(build_folder(tmp_path, "cpu"), {NAME: NEW, "xla_extension-0.9.1-x86_64-linux-gnu-cpu.tar.gz": OLD})
    write_files(build_folder(tmp_path, "cuda12"), {NAMES[1]: OLD})
    write_files(build_folder(tmp_path, "cpu-dbg"), {NAME: OLD})
    assert "debug build" in xlabuild("release", "upload", "--no-audit").stderr
    assert github.release.contents() == with_sidecars({NAME: NEW, NAMES[1]: OLD})


@pytest.mark.mishap(38)
@pytest.mark.parametrize("operands", [[], ["builds/output/*/cache/*/build/*"]])
def test_nothing_to_upload_is_an_error(xlabuild, github, operands):
    assert "nothing to upload" in xlabuild("release", "upload", *operands, status=2).stderr
    assert github.requests == []


def test_two_files_of_one_name_are_refused(xlabuild, github, tmp_path):
    write_files(build_folder(tmp_path, "cpu"), {NAME: NEW})
    write_files(build_folder(tmp_path, "other"), {NAME: OLD})
    assert "the same name" in xlabuild("release", "upload", status=2).stderr
    assert github.requests == []


def test_a_glob_that_includes_the_checksum_files_is_fine(xlabuild, github, tmp_path):
    xlabuild("release", "upload", "--no-audit", *write_files(tmp_path, WANTED), NAME)
    assert github.release.contents() == WANTED


@pytest.mark.parametrize("digests", ["given", "null", "absent"])
def test_equal_content_is_skipped(xlabuild, github, tmp_path, digests):
    github.digests = digests
    github.add_release(TAG, with_sidecars(all_archives()))
    result = xlabuild("release", "upload", "--no-audit", "--json", *write_files(tmp_path, all_archives()))
    assert [file["result"] for file in result.json["files"]] == ["unchanged"] * 9
    assert github.writes() == []
    assert bool(github.seen("GET", BLOBS)) == (digests != "given")


@pytest.mark.parametrize("digests", ["given", "absent"])
def test_different_content_needs_clobber(upload, github, tmp_path, digests):
    github.digests = digests
    same_size = NEW[:-1] + b"x"
    github.add_release(TAG, with_sidecars({NAME: same_size}))
    write_files(tmp_path, {"notes.txt": b"notes"})
    refusal = upload("notes.txt", status=1).stderr
    assert NAME in refusal and "--clobber" in refusal
    assert github.release.contents() == with_sidecars({NAME: same_size, "notes.txt": b"notes"})

    assert "replaced" in upload("--clobber").stdout
    assert github.release.contents() == with_sidecars({NAME: NEW, "notes.txt": b"notes"})


@pytest.mark.mishap(21)
def test_a_failed_replacement_keeps_the_old_asset(upload, github):
    github.add_release(TAG, with_sidecars({NAME: OLD}))
    github.inject(github.leave_starter(), "POST", UPLOADS, times=ALWAYS)
    upload("--clobber", "--retries", 2, status=6)
    assert github.release.contents() == with_sidecars({NAME: OLD}) | {SPARE: None}

    github.heal()
    upload("--clobber")
    assert github.release.contents() == WANTED


def test_a_replacement_that_only_lacks_its_name_is_not_sent_again(upload, github):
    github.add_release(TAG, with_sidecars({NAME: OLD}))
    github.inject(faults.html(502), "PATCH", times=ALWAYS)
    upload("--clobber", "--retries", 1, status=6)
    assert github.release.contents() == with_sidecars({NAME: OLD}) | {SPARE: NEW}

    github.heal()
    upload("--clobber")
    assert github.release.contents() == WANTED
    assert len(github.seen("POST", ARCHIVE_UPLOADS)) == 1


@pytest.mark.parametrize("method", ["POST", "DELETE", "PATCH"])
def test_a_replacement_survives_each_lost_reply(upload, github, method):
    github.add_release(TAG, with_sidecars({NAME: OLD}))
    rule = github.inject(faults.act_then(faults.html(504)), method)
    upload("--clobber")
    assert rule.hits == 1
    assert github.release.contents() == WANTED


@pytest.mark.mishap(20)
def test_when_every_attempt_fails_it_names_what_is_left(xlabuild, github, tmp_path):
    files = {name: archive_bytes(name) for name in NAMES[:3]}
    command = ["release", "upload", "--no-audit", "--retries", 3, *write_files(tmp_path, files)]
    rule = github.inject(faults.html(500), "POST", UPLOADS, skip=2, times=ALWAYS)
    failure = xlabuild(*command, status=6)
    assert f"not uploaded: {NAMES[1]}, {NAMES[2]}\n" in failure.stderr
    assert (failure.stdout, rule.hits) == ("", 4)

    github.heal()
    xlabuild(*command)
    assert github.release.contents() == with_sidecars(files)


@pytest.mark.mishap(37)
def test_six_server_errors_are_outlasted_with_growing_pauses(upload, github):
    github.inject(faults.html(500), "POST", UPLOADS, times=6)
    upload("--retry-delay", "0.01s")
    assert github.release.contents() == WANTED
    times = [request.time for request in github.seen("POST", ARCHIVE_UPLOADS)]
    assert len(times) == 7
    assert all(times[n + 1] - times[n] >= 0.01 * 2**n for n in range(6))


@pytest.mark.parametrize("digests", ["given", "absent"])
@pytest.mark.parametrize("fault", ["starter", "lost reply", "garbled", "garbled unseen", "404", "400", "hang up"])
def test_one_bad_upload_is_mended(upload, github, fault, digests):
    github.digests = digests
    github.add_release(TAG)
    chosen = {
        "starter": github.leave_starter(),
        "lost reply": faults.lose_reply,
        "garbled": faults.garble_upload,
        "garbled unseen": lambda request, proceed: faults.garble_upload(request, proceed) and error(502, "Oops"),
        "404": lambda *_: error(404, "Not Found"),
        "400": lambda *_: error(400, "Bad Request"),
        "hang up": faults.hang_up,
    }[fault]
    rule = github.inject(chosen, "POST", ARCHIVE_UPLOADS)
    upload()
    assert rule.hits == 1
    assert github.release.contents() == WANTED


def test_bytes_that_always_arrive_garbled_are_not_left_there(upload, github):
    github.inject(faults.garble_upload, "POST", UPLOADS, times=ALWAYS)
    assert "other bytes than were sent" in upload("--retries", 1, status=6).stderr
    assert github.release.contents() == {}


@pytest.mark.parametrize(
    "left",
    [
        {NAME: None},
        {NAME: NEW},
        {NAME: NEW, NAME + ".sha256": None},
        {NAME: NEW, NAME + ".sha256": b"nonsense"},
        WANTED | {NAME: NEW[:100]},
        WANTED | {SPARE: OLD},
        {SPARE: OLD},
    ],
    ids=["starter", "no checksum", "checksum starter", "bad checksum", "garbled", "stale spare", "lone spare"],
)
def test_what_an_earlier_run_left_is_mended(upload, github, left):
    github.add_release(TAG, {f"other-{number}": b"x" for number in range(4)} | left)
    upload()
    assert {name: data for name, data in github.release.contents().items() if "other" not in name} == WANTED


def test_an_asset_that_the_list_does_not_show_yet_is_found(upload, github):
    github.add_release(TAG, WANTED)
    github.inject(faults.answer(200, b"[]"), "GET", ASSET_LIST, times=2)
    upload()
    assert [request.reply.status for request in github.writes()] == [422, 422]
    assert github.release.contents() == WANTED


def test_a_file_that_changes_on_the_way_is_not_left_there(upload, github, tmp_path):
    def rewrite(request, proceed):
        (tmp_path / NAME).write_bytes(NEW + b"more")
        return proceed()

    github.inject(rewrite, "POST", UPLOADS)
    assert "changed while it was being uploaded" in upload(status=1).stderr
    assert github.release.contents() == {}


@pytest.mark.parametrize("form", ["primary", "retry-after", "message"])
def test_rate_limits_are_obeyed(upload, github, form):
    github.inject(github.rate_limit(form, seconds=1), "POST", UPLOADS)
    upload()
    limited = github.seen("POST", UPLOADS)[0]
    following = github.requests[github.requests.index(limited) + 1]
    least = limited.time + {"retry-after": 1, "message": 240 * 0.001}.get(form, 0)
    assert following.time >= float(limited.reply.headers.get("x-ratelimit-reset", least))
    assert github.release.contents() == WANTED


def test_a_pause_of_hours_is_left_to_the_user(upload, github):
    github.inject(github.rate_limit("retry-after", seconds=7200))
    assert "a pause of 2h00m" in upload(status=6).stderr
    assert len(github.requests) == 1


def test_the_rate_limit_is_timed_by_the_servers_clock(upload, github):
    ahead = time.time() + 86400
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(ahead))}
    headers["Date"] = time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(ahead))
    github.inject(lambda *_: error(403, "API rate limit exceeded", headers))
    upload()
    assert github.release.contents() == WANTED


@pytest.mark.parametrize(
    ("setting", "value", "advice"),
    [("max_asset_size", 100, "under 2 GiB"), ("max_assets", 0, "1000 assets")],
)
def test_githubs_limits_are_not_retried(upload, github, setting, value, advice):
    setattr(github, setting, value)
    assert advice in upload(status=6).stderr
    assert len(github.seen("POST", UPLOADS)) == 1


def test_a_file_of_2_gib_is_refused_before_any_request(upload, github, tmp_path):
    os.truncate(tmp_path / NAME, 2**31)
    refusal = upload(status=2).stderr
    assert "under 2 GiB" in refusal and "--cuda-caps" in refusal
    assert github.requests == []


@pytest.mark.parametrize("name", ["a b.txt", "é.txt", ".hidden", "end.", "a..b", "a&name=b", SPARE, ASIDE, "n" * 231])
def test_a_name_that_would_not_survive_is_refused(upload, github, tmp_path, name):
    write_files(tmp_path, {name: b"x"})
    assert "rename the file" in upload(name, status=2).stderr
    assert github.requests == []


def test_a_plus_in_a_name_survives(xlabuild, github, tmp_path):
    xlabuild("release", "upload", *write_files(tmp_path, {"tool_1.0+git@2.deb": b"x"}))
    assert github.release.contents() == with_sidecars({"tool_1.0+git@2.deb": b"x"})


def test_a_name_that_the_server_rewrites_is_a_failure(upload, github):
    def rename(request, proceed):
        request.query["name"] = "default.name"
        return proceed()

    github.inject(rename, "POST", UPLOADS)
    assert "changed the name" in upload(status=6).stderr
    assert github.release.contents() == {}


@pytest.mark.parametrize(
    ("kind", "cause"), [("empty", "is empty"), ("folder", "not an ordinary file"), ("x", "No such")]
)
def test_other_things_than_files_are_refused(upload, github, tmp_path, kind, cause):
    (tmp_path / "empty").touch()
    (tmp_path / "folder").mkdir()
    assert cause in upload(kind, status=2).stderr
    assert github.requests == []


@pytest.mark.parametrize(
    ("name", "data"), [(NAME, NEW[:-20]), ("xla_extension-0.9.1-x86_64-linux-gnu-cpu.tar.gz", NEW), ("a.tar.gz", b"x")]
)
def test_an_archive_that_fails_its_audit_stays_here(xlabuild, github, tmp_path, name, data):
    refusal = xlabuild("release", "upload", *write_files(tmp_path, {name: data}), status=5).stderr
    assert f"refusing to upload '{name}'" in refusal
    assert github.requests == []


def test_an_immutable_release_takes_only_what_it_has(upload, github, tmp_path):
    github.immutable_releases = True
    github.add_release(TAG, WANTED, draft=False)
    upload()
    write_files(tmp_path, {NAME: OLD})
    assert "immutable" in upload("--clobber", status=6).stderr
    assert github.writes() == []


@pytest.mark.parametrize(
    ("method", "reply"),
    [
        ("POST", error(422, "Cannot upload assets to an immutable release.")),
        ("DELETE", invalid("ReleaseAsset", None, "custom", "Cannot delete asset from an immutable release")),
    ],
)
def test_a_release_that_turns_immutable_is_not_retried(upload, github, method, reply):
    github.add_release(TAG, {NAME: None})
    rule = github.inject(lambda *_: reply, method, times=ALWAYS)
    assert "release a new version" in upload(status=6).stderr
    assert rule.hits == 1


def test_adding_to_a_published_release_points_to_its_checksums(upload, github):
    github.add_release(TAG, draft=False)
    assert "checksum.txt up to date" in upload().stderr
    assert (github.release.contents(), github.release.draft) == (WANTED, False)


def test_a_dry_run_changes_nothing(upload, github):
    result = upload("--dry-run")
    assert "would create the draft" in result.stderr and "would upload" in result.stdout
    github.add_release(TAG, with_sidecars({NAME: OLD}) | {SPARE: None})
    github.add_release(TAG)
    upload("--dry-run", status=1)
    assert "would replace" in upload("--dry-run", "--clobber").stdout
    assert github.writes() == []


def test_under_actions_it_folds_annotates_and_summarises(upload, github, tmp_path):
    actions = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": tmp_path / "summary.md"}
    github.inject(lambda *_: error(403, "no\n::add-mask::x\x1b[2J ##[error]y"), "POST", UPLOADS)
    failure = upload(env=actions, status=6).stderr
    commands = [line.split("::")[1] for line in failure.splitlines() if line.lstrip().startswith("::")]
    assert commands == ["group", "endgroup", "error"]
    assert "\x1b" not in failure and "##[" not in failure

    upload(env=actions)
    heading, rule, row = (tmp_path / "summary.md").read_text().strip().splitlines()
    assert (heading, rule) == ("| FILE | SIZE | RESULT | SHA-256 |", "|---|---|---|---|")
    assert row.endswith(f"| uploaded | {sha256(NEW)} |")


def test_a_terminal_gets_a_progress_bar(upload, github):
    github.inject(faults.delay(1.5), "POST", ARCHIVE_UPLOADS)
    screen, terminal = os.openpty()
    upload(stderr=terminal)
    with open(screen, "rb", buffering=0) as shown:
        assert b"\ruploading [####" in shown.read(4096)
    os.close(terminal)
