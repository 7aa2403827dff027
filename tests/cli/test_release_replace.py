"""`upload --clobber`, stopped at any step: the name keeps a whole asset or gets one back, and no only copy goes."""

import signal

import pytest

from support import faults
from support.faults import ALWAYS
from support.github import ARCHIVE_UPLOADS
from support.program import wait_until
from support.releasing import ASIDE, NAME, SPARE, TAG, archive_bytes, checksum_lines, with_sidecars, write_files

NEW = archive_bytes("new")
OLD = archive_bytes("old")
BEFORE = with_sidecars({NAME: OLD})
AFTER = with_sidecars({NAME: NEW})
HALF_WAY = {ASIDE: OLD, SPARE: NEW, f"{NAME}.sha256": BEFORE[f"{NAME}.sha256"]}
UPLOAD = ["release", "upload", "--no-audit", NAME]
CLOBBER = [*UPLOAD, "--clobber"]
WRITES = 8  # of a file and then its sidecar: send, rename aside, rename, delete


@pytest.fixture(autouse=True)
def new_file(tmp_path):
    write_files(tmp_path, {NAME: NEW})


def signal_at_write(xlabuild, github, index, number):
    """Replace NAME, and send a signal between GitHub's doing that write and its reply."""
    started = []

    def fault(request, proceed):
        reply = proceed()
        if request.method != "GET" and len(github.writes()) == index + 1:
            wait_until(lambda: started)[0].send_signal(number)
        return reply

    github.inject(fault, times=ALWAYS)
    started.append(xlabuild.start(*CLOBBER))
    xlabuild.finish(started[0], status=-number)
    github.heal()
    github.wait_until_idle()


def test_when_the_replacement_cannot_get_the_name_the_old_asset_has_it(xlabuild, github):
    def refuse_the_spare(request, proceed):
        spare = github.release.asset(SPARE)
        return faults.html(500)(request, proceed) if request.path.endswith(f"/{spare.id}") else proceed()

    github.add_release(TAG, BEFORE)
    github.inject(refuse_the_spare, "PATCH", times=ALWAYS)
    xlabuild(*CLOBBER, "--retries", 2, status=6)
    assert github.release.contents() == BEFORE | {SPARE: NEW}

    github.heal()
    xlabuild("release", "publish", "--allow-partial")
    assert github.release.contents() == BEFORE | {"checksum.txt": checksum_lines({NAME: OLD})}


def test_when_renaming_stops_half_way_it_says_where_the_old_asset_is(xlabuild, github):
    github.add_release(TAG, BEFORE)
    github.inject(faults.html(500), "PATCH", skip=1, times=ALWAYS)
    assert ASIDE in xlabuild(*CLOBBER, "--retries", 1, status=6).stderr
    assert github.release.contents() == HALF_WAY

    github.heal()
    assert "replaced" in xlabuild(*UPLOAD).stdout
    assert github.release.contents() == AFTER
    assert len(github.seen("POST", ARCHIVE_UPLOADS)) == 1


@pytest.mark.parametrize("skip", range(4))
@pytest.mark.parametrize("fault", [faults.lose_reply, faults.html(502)], ids=["lost reply", "502"])
def test_one_bad_rename_is_mended(xlabuild, github, fault, skip):
    github.add_release(TAG, BEFORE)
    rule = github.inject(fault, "PATCH", skip=skip)
    assert "replaced" in xlabuild(*CLOBBER).stdout
    assert (rule.hits, github.release.contents()) == (1, AFTER)


@pytest.mark.parametrize("index", range(WRITES - 1))
def test_a_request_to_stop_never_leaves_a_name_empty(xlabuild, github, index):
    github.add_release(TAG, BEFORE)
    signal_at_write(xlabuild, github, index, signal.SIGTERM)
    for name in BEFORE:
        assert github.release.contents().get(name) in (BEFORE[name], AFTER[name])


@pytest.mark.parametrize("index", range(WRITES))
def test_after_a_kill_at_any_write_the_same_command_finishes(xlabuild, github, index):
    github.add_release(TAG, BEFORE)
    signal_at_write(xlabuild, github, index, signal.SIGKILL)
    left = github.release.contents()
    assert left.get(NAME) in (OLD, NEW) or left == HALF_WAY
    xlabuild(*CLOBBER)
    assert github.release.contents() == AFTER


def test_publishing_undoes_half_a_replacement(xlabuild, github):
    github.add_release(TAG, HALF_WAY | with_sidecars({"tool.deb": b"x"}))
    xlabuild("release", "publish", status=1)
    assert f"would rename '{ASIDE}'" in xlabuild("release", "publish", "--allow-partial", "--dry-run").stderr
    assert github.writes() == []

    xlabuild("release", "publish", "--allow-partial")
    files = {NAME: OLD, "tool.deb": b"x"}
    assert github.release.contents() == with_sidecars(files) | {"checksum.txt": checksum_lines(files)}


@pytest.mark.parametrize("starter", [{}, {NAME: None}])
def test_publishing_keeps_an_only_copy(xlabuild, github, starter):
    github.add_release(TAG, {SPARE: NEW} | starter | with_sidecars({"tool.deb": b"x"}))
    assert f"keeping '{SPARE}'" in xlabuild("release", "publish", "--allow-partial").stderr
    assert github.release.contents()[SPARE] == NEW


def test_what_was_set_aside_still_needs_clobber(xlabuild, github, tmp_path):
    github.add_release(TAG, HALF_WAY)
    write_files(tmp_path, {NAME: archive_bytes("a third")})
    assert "--clobber" in xlabuild(*UPLOAD, status=1).stderr
    assert github.release.contents() == BEFORE | {SPARE: NEW}


def test_an_only_copy_outlasts_a_failed_upload(xlabuild, github):
    github.add_release(TAG, {SPARE: OLD})
    github.inject(faults.html(500), "POST", times=ALWAYS)
    xlabuild(*CLOBBER, "--retries", 1, status=6)
    assert github.release.contents() == {SPARE: OLD}
