"""`release status`, `release publish`, and `checksum` of a release."""

import json

import pytest

from support import faults
from support.faults import ALWAYS
from support.github import BLOBS, READ_TOKEN, UPLOADS
from support.releasing import NAME, NAMES, RELEASED, TAG, all_archives, checksum_lines, with_sidecars

ARCHIVES = all_archives()
WHOLE = with_sidecars(ARCHIVES)
PUBLISHED = WHOLE | {"checksum.txt": checksum_lines(ARCHIVES)}


def without(files, *names):
    return {name: data for name, data in files.items() if name not in names}


FLAWS = {
    "missing": (without(WHOLE, NAME), 1),
    "unfinished": (WHOLE | {NAME: None}, 1),
    "no checksum": (without(WHOLE, NAME + ".sha256"), 1),
    "checksum mismatch": (WHOLE | {NAME: b"other"}, 5),
}


def test_status_of_a_whole_release(xlabuild, github):
    github.add_release(TAG, PUBLISHED | with_sidecars({"tool.deb": b"x"}))
    rows = [line.split()[:2] for line in xlabuild("release", "status").stdout.splitlines()[1:]]
    assert rows == [[name, "ok"] for name in [*RELEASED, "tool.deb"]]
    assert xlabuild("release", "status", "--json").json["complete"] is True


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flawed_release_is_reported_and_not_published(xlabuild, github, flaw):
    assets, status = FLAWS[flaw]
    github.add_release(TAG, assets)
    report = xlabuild("release", "status", "--json", status=status).json
    assert [asset["status"] for asset in report["assets"]] == [flaw] + ["ok"] * 8
    assert report["complete"] is False
    assert f"{NAME}: {flaw}" in xlabuild("release", "publish", status=status).stderr
    assert github.writes() == []


@pytest.mark.parametrize("draft", [True, False])
@pytest.mark.parametrize("sidecars", [True, False])
@pytest.mark.parametrize("digests", ["given", "absent"])
def test_status_holds_each_asset_against_the_list(xlabuild, github, digests, sidecars, draft):
    github.digests = digests
    stale = {"checksum.txt": checksum_lines(ARCHIVES | {NAME: b"an earlier build"})}
    github.add_release(TAG, (WHOLE if sidecars else ARCHIVES) | stale, draft=draft)
    result = xlabuild("release", "status", "--json", status=5)
    others = "no checksum" if draft and not sidecars else "ok"
    assert [asset["status"] for asset in result.json["assets"]] == ["checksum mismatch"] + [others] * 8
    assert result.json["complete"] is False
    assert f"{NAME}: checksum mismatch in checksum.txt" in result.stderr and "release publish" in result.stderr

    xlabuild("release", "publish", "--allow-partial")
    xlabuild("release", "status")


def test_status_fails_on_a_list_that_fetch_cannot_read(xlabuild, github):
    github.add_release(TAG, WHOLE | {"checksum.txt": b"<html>"}, draft=False)
    last = xlabuild("release", "status", "--json", status=5).json["assets"][-1]
    assert (last["name"], last["status"]) == ("checksum.txt", "checksum mismatch")


def test_status_warns_of_what_the_list_lacks_or_adds(xlabuild, github):
    listed = without(ARCHIVES, NAME) | {"gone.deb": b"x"}
    github.add_release(TAG, WHOLE | {"checksum.txt": checksum_lines(listed)}, draft=False)
    warnings = xlabuild("release", "status").stderr
    assert f"checksum.txt lacks '{NAME}'" in warnings and "checksum.txt lists 'gone.deb'" in warnings


def test_status_says_why_a_draft_may_be_out_of_sight(xlabuild, github):
    github.add_release(TAG, WHOLE)
    assert "sees drafts" in xlabuild("release", "status", env={"GITHUB_TOKEN": READ_TOKEN}, status=6).stderr


def test_status_warns_of_a_second_draft(xlabuild, github):
    github.add_release(TAG)
    github.add_release(TAG, WHOLE)
    assert "2 drafts" in xlabuild("release", "status", status=1).stderr


@pytest.mark.parametrize("immutable", [False, True])
@pytest.mark.parametrize("digests", ["given", "absent"])
def test_it_publishes_last_and_only_once(xlabuild, github, digests, immutable):
    github.digests, github.immutable_releases = digests, immutable
    github.add_release(TAG, WHOLE)
    page = xlabuild("release", "publish").stdout
    assert page == f"{github.web_url}/acme/xla/releases/tag/{TAG}\n"
    assert (github.release.tag, github.release.draft, github.release.contents()) == (TAG, False, PUBLISHED)
    assert github.requests[-1].json == {"tag_name": TAG, "draft": False, "make_latest": "legacy"}

    writes = github.writes()
    assert xlabuild("release", "publish").stdout == page
    assert github.writes() == writes


@pytest.mark.parametrize("assets", [WHOLE | {NAME: ARCHIVES[NAME][::-1]}, WHOLE | {NAME + ".sha256": b"<html>"}])
def test_damage_is_found_without_a_digest_and_never_allowed(xlabuild, github, assets):
    github.digests = "null"
    github.add_release(TAG, assets)
    assert "checksum mismatch" in xlabuild("release", "publish", "--allow-partial", status=5).stderr
    assert github.writes() == []


def test_a_partial_release_lists_what_is_whole(xlabuild, github):
    some = {NAME: ARCHIVES[NAME]}
    github.add_release(TAG, with_sidecars(some) | {NAMES[1]: None, NAME + ".xlabuild-new": b"new"})
    assert "--allow-partial" in xlabuild("release", "publish", status=1).stderr
    xlabuild("release", "publish", "--allow-partial", "--latest", "false")
    assert github.release.contents() == with_sidecars(some) | {"checksum.txt": checksum_lines(some)}
    assert (github.release.draft, github.release.fields["make_latest"]) == (False, "false")


def test_an_empty_release_is_never_published(xlabuild, github):
    github.add_release(TAG)
    assert "empty" in xlabuild("release", "publish", "--allow-partial", status=1).stderr
    assert github.writes() == []


def test_a_stale_list_of_checksums_is_replaced(xlabuild, github):
    github.add_release(TAG, WHOLE | {"checksum.txt": checksum_lines({NAME: b"old"})}, draft=False)
    xlabuild("release", "publish")
    assert github.release.contents() == PUBLISHED


def test_it_stays_a_draft_if_the_checksums_cannot_be_written(xlabuild, github):
    github.add_release(TAG, WHOLE)
    github.inject(faults.html(500), "POST", UPLOADS, times=ALWAYS)
    xlabuild("release", "publish", "--retries", 1, status=6)
    assert github.release.draft


def test_a_lost_reply_to_publishing_is_no_failure(xlabuild, github):
    github.immutable_releases = True
    github.add_release(TAG, WHOLE)
    github.inject(faults.act_then(faults.html(502)), "PATCH")
    assert xlabuild("release", "publish", "--json").json["draft"] is False


def test_a_reply_that_is_still_a_draft_is_a_failure(xlabuild, github):
    def ignore(request, proceed):
        reply = proceed()
        reply.body = json.dumps(json.loads(reply.body) | {"draft": True}).encode()
        return reply

    github.add_release(TAG, WHOLE)
    github.inject(ignore, "PATCH")
    assert "did not publish" in xlabuild("release", "publish", status=6).stderr


def test_a_draft_that_lost_its_tag_gets_it_back(xlabuild, github):
    release = github.add_release("untagged-1f2e", WHOLE)
    xlabuild("release", "publish", "--release-id", release.id)
    assert (release.tag, release.draft) == (TAG, False)


@pytest.mark.parametrize(
    ("cause", "advice"), [("burnt", "new version"), ("rule", "push the tag yourself"), ("taken", "already published")]
)
def test_a_refused_tag_is_explained(xlabuild, github, cause, advice):
    release = github.add_release(TAG, WHOLE)
    if cause == "taken":
        github.add_release(TAG, draft=False)
    else:
        (github.burnt_tags if cause == "burnt" else github.protected_tags).add(TAG)
    assert advice in xlabuild("release", "publish", "--release-id", release.id, status=6).stderr
    assert len(github.seen("PATCH")) == 1


def test_a_dry_run_publishes_nothing(xlabuild, github):
    github.add_release(TAG, WHOLE | {"cut.deb": None})
    result = xlabuild("release", "publish", "--dry-run", "--allow-partial")
    for change in ("delete 'cut.deb'", "upload 'checksum.txt'", f"publish '{TAG}'"):
        assert f"would {change}" in result.stderr
    assert (result.stdout, github.writes()) == ("", [])


def test_checksum_lists_a_release_without_a_token(xlabuild, github, tmp_path):
    github.repo = "elixir-nx/xla"
    github.add_release(TAG, ARCHIVES, draft=False)
    xlabuild("checksum", "--tag", TAG, "-o", "checksum.txt", env={"GITHUB_TOKEN": None})
    assert (tmp_path / "checksum.txt").read_bytes() == checksum_lines(ARCHIVES)
    assert github.seen("GET", BLOBS) == []


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(faults.html(500), marks=pytest.mark.mishap(31), id="500"),
        pytest.param(faults.cut("close"), marks=pytest.mark.mishap(32), id="closed early"),
        pytest.param(faults.cut(), id="cut"),
        pytest.param(faults.html(200), id="html"),
    ],
)
def test_checksum_never_lists_a_partial_file(xlabuild, github, fault):
    github.digests = "null"
    github.add_release(TAG, ARCHIVES, draft=False)
    rule = github.inject(fault, "GET", BLOBS, skip=4)
    assert xlabuild("checksum", "--repo", github.repo).stdout.encode() == checksum_lines(ARCHIVES)
    assert rule.hits == 1

    github.inject(fault, "GET", BLOBS, skip=4, times=ALWAYS)
    assert xlabuild("checksum", "--repo", github.repo, "--retries", 1, status=6).stdout == ""


def test_checksum_refuses_an_incomplete_release(xlabuild, github):
    github.add_release(TAG, without(ARCHIVES, NAME), draft=False)
    assert f"{NAME}: missing" in xlabuild("checksum", "--repo", github.repo, status=1).stderr
    listed = xlabuild("checksum", "--repo", github.repo, "--allow-partial").stdout
    assert listed.encode() == checksum_lines(without(ARCHIVES, NAME))
