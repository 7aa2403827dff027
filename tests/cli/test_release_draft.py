"""Finding and making the draft: however jobs race, and whatever GitHub answers, there is one."""

import math
import threading

import pytest

from support import faults
from support.faults import ALWAYS
from support.github import READ_TOKEN, RELEASE_LIST, UPLOADS
from support.releasing import NAME, TAG, all_archives, archive_bytes, with_sidecars, write_files

FILES = {NAME: archive_bytes()}


def test_it_prints_the_id_and_is_harmless_twice(xlabuild, github):
    assert xlabuild("release", "draft").stdout == xlabuild("release", "draft").stdout == f"{github.release.id}\n"
    assert (github.release.tag, github.release.draft) == (TAG, True)
    assert github.release.fields == {"name": TAG, "prerelease": False}


def test_the_users_text_stays_text(xlabuild, github, tmp_path):
    title, tag = 'a "title", "draft": false', "nightly/a b#1?x"
    (tmp_path / "notes.md").write_bytes("# Café\r\nline\r\n".encode("utf-16"))
    options = ["--title", title, "--tag", tag, "--notes-file", "notes.md", "--commit", "abc", "--prerelease"]
    xlabuild("release", "draft", *options)
    assert (github.release.tag, github.release.draft) == (tag, True)
    expected = {"name": title, "body": "# Café\nline\n", "target_commitish": "abc", "prerelease": True}
    assert github.release.fields == expected
    assert github.requests[0].target.endswith("/releases/tags/nightly%2Fa%20b%231%3Fx")


def test_notes_have_githubs_limit(xlabuild, github, tmp_path):
    (tmp_path / "notes.md").write_text("é" * 125001, encoding="utf-8")
    assert "125000 at most" in xlabuild("release", "draft", "--notes-file", "notes.md", status=2).stderr
    (tmp_path / "notes.md").write_text("é" * 125000, encoding="utf-8")
    xlabuild("release", "draft", "--notes-file", "notes.md")


def test_a_draft_on_a_later_page_is_found(xlabuild, github):
    wanted = github.add_release(TAG)
    for number in range(10):
        github.add_release(f"v1.{number}", draft=number % 2 == 0)
    assert xlabuild("release", "draft", "--json").json["id"] == wanted.id
    assert github.writes() == []
    assert len(github.seen("GET", "/repositories/7/releases")) == 3


@pytest.mark.mishap(39)
@pytest.mark.parametrize("request_number", range(3))
@pytest.mark.parametrize("fault", [faults.html(502), faults.html(200), faults.cut("close")], ids=["502", "html", "cut"])
def test_an_error_never_means_absent(xlabuild, github, tmp_path, fault, request_number):
    github.add_release(TAG)
    rule = github.inject(fault, skip=request_number)
    xlabuild("release", "upload", "--no-audit", *write_files(tmp_path, FILES))
    assert rule.hits == 1
    assert github.release.contents() == with_sidecars(FILES)


@pytest.mark.parametrize("fault", [faults.html(502), faults.answer(200, b"{}"), faults.answer(404)])
def test_no_draft_is_made_while_the_list_fails(xlabuild, github, fault):
    github.inject(fault, "GET", RELEASE_LIST, times=ALWAYS)
    xlabuild("release", "draft", "--retries", 1, status=6)
    assert github.writes() == []


@pytest.mark.parametrize("lag", [0, 0.1])
def test_a_lost_reply_to_the_creation_leaves_one_draft(xlabuild, github, lag):
    github.list_lag = lag
    github.inject(faults.act_then(faults.html(504)), "POST")
    assert xlabuild("release", "draft", "--retry-delay", "0.01s").stdout == f"{github.release.id}\n"


@pytest.mark.mishap(22)
@pytest.mark.parametrize(("jobs", "lag"), [(2, 0), (9, 0), (9, 0.3)])
def test_uploads_that_start_at_once_end_in_one_draft(xlabuild, github, tmp_path, jobs, lag):
    github.list_lag = lag
    everyone = threading.Barrier(jobs)

    def together(request, proceed):
        everyone.wait(60)
        return proceed()

    creations = github.inject(together, "POST", RELEASE_LIST, times=jobs)
    files = dict(list(all_archives().items())[:jobs])
    command = ["release", "upload", "--no-audit", "--retry-delay", "0.05s"]
    for job in [xlabuild.start(*command, path) for path in write_files(tmp_path, files)]:
        xlabuild.finish(job)
    assert creations.hits == jobs
    assert github.release.contents() == with_sidecars(files)


@pytest.mark.parametrize("ours_is_deleted", [False, True])
def test_an_older_draft_that_shows_up_late_gets_the_files(xlabuild, github, tmp_path, ours_is_deleted):
    older = github.add_release(TAG)
    older.listed_from = math.inf

    def reveal(request, proceed):
        older.listed_from = 0
        github.releases[1].deleted = ours_is_deleted
        return proceed()

    github.inject(reveal, "POST", UPLOADS)
    xlabuild("release", "upload", "--no-audit", *write_files(tmp_path, FILES))
    assert github.release is older
    assert older.contents() == with_sidecars(FILES)


def test_a_draft_that_is_never_listed_is_a_failure_that_gives_its_id(xlabuild, github):
    github.list_lag = 3600
    failure = xlabuild("release", "draft", status=6)
    assert f"--release-id {github.release.id}" in failure.stderr


def test_a_deleted_draft_in_a_stale_list_is_passed_over(xlabuild, github):
    github.add_release(TAG).deleted = True
    assert xlabuild("release", "draft").stdout == f"{github.release.id}\n"


def test_only_empty_duplicates_are_deleted(xlabuild, github):
    kept = [
        github.add_release(TAG),
        github.add_release(TAG, FILES),
        github.add_release(TAG, {NAME: None}),
        github.add_release(TAG, body="Notes that somebody wrote"),
        github.add_release("v2"),
    ]
    github.add_release(TAG)
    result = xlabuild("release", "draft")
    assert github.releases == kept
    assert result.stdout == f"{kept[0].id}\n"
    assert result.stderr.count("is not empty") == 3


def test_a_duplicate_that_has_changed_since_it_was_listed_stays(xlabuild, github):
    releases = [github.add_release(TAG), github.add_release(TAG)]

    def retag(request, proceed):
        reply = proceed()
        releases[1].tag = "v2"
        return reply

    github.inject(retag, "GET", RELEASE_LIST)
    xlabuild("release", "draft")
    assert github.releases == releases


def test_a_title_that_is_not_applied_is_pointed_out(xlabuild, github):
    assert "keeps its title" not in xlabuild("release", "draft", "--title", "First").stderr
    assert "keeps its title" in xlabuild("release", "draft", "--title", "Second").stderr


def test_a_lasting_404_keeps_its_message_through_later_retries(xlabuild, github, tmp_path):
    github.add_release(TAG)
    github.inject(faults.answer(404), "POST", UPLOADS, times=ALWAYS)
    rule = github.inject(faults.html(502), "GET", "/releases/tags/", skip=1)
    failure = xlabuild("release", "upload", "--no-audit", *write_files(tmp_path, FILES), status=6)
    assert f"GitHub answered 404\nnot uploaded: {NAME}" in failure.stderr
    assert (rule.hits, len(github.seen("POST", UPLOADS))) == (1, 4)


def test_a_published_release_beats_a_draft(xlabuild, github):
    github.add_release(TAG, FILES)
    published = github.add_release(TAG, draft=False)
    result = xlabuild("release", "draft")
    assert result.stdout == f"{published.id}\n"
    assert "published already" in result.stderr


def test_an_id_needs_no_list(xlabuild, github, tmp_path):
    github.add_release(TAG)
    chosen = github.add_release(TAG)
    xlabuild("release", "upload", "--no-audit", "--release-id", chosen.id, *write_files(tmp_path, FILES))
    assert chosen.contents() == with_sidecars(FILES)
    assert github.seen("GET", RELEASE_LIST) == []


def test_a_wrong_id_makes_nothing(xlabuild, github):
    release = github.add_release(TAG)
    assert "check the id 5" in xlabuild("release", "draft", "--release-id", 5, status=6).stderr
    assert "--tag" in xlabuild("release", "draft", "--release-id", TAG, status=2).stderr
    assert "not 'v2'" in xlabuild("release", "draft", "--release-id", release.id, "--tag", "v2", status=2).stderr
    assert github.writes() == []


def test_a_renamed_repository_is_followed(xlabuild, github, tmp_path):
    github.former_name = "acme/before"
    xlabuild("release", "upload", "--no-audit", "--repo", "acme/before", *write_files(tmp_path, FILES))
    assert github.release.contents() == with_sidecars(FILES)
    assert {301, 307} <= {request.reply.status for request in github.requests}


@pytest.mark.parametrize("command", ["draft", "upload", "status", "publish"])
def test_the_repository_is_never_assumed(xlabuild, github, command):
    assert "--repo" in xlabuild("release", command, env={"GITHUB_REPOSITORY": ""}, status=2).stderr
    assert github.requests == []


@pytest.mark.parametrize("repo", ["acme", "acme/", "/xla", "a/b/c", "acme/..", "acme/xla?x=1", "a b/c"])
def test_a_malformed_repository_is_refused(xlabuild, github, repo):
    assert "OWNER/NAME" in xlabuild("release", "draft", "--repo", repo, status=2).stderr


def test_a_bad_token_fails_at_once(xlabuild, github):
    failure = xlabuild("release", "draft", env={"GITHUB_TOKEN": "ghp_expired"}, status=6)
    assert "401: Bad credentials" in failure.stderr and "make a new one" in failure.stderr
    assert len(github.requests) == 1


def test_a_weak_token_is_told_what_it_lacks(xlabuild, github):
    assert "contents: write" in xlabuild("release", "draft", env={"GITHUB_TOKEN": READ_TOKEN}, status=6).stderr
    assert len(github.writes()) == 1


def test_either_variable_holds_the_token(xlabuild, github):
    token = xlabuild.env.pop("GITHUB_TOKEN")
    assert "needs a token" in xlabuild("release", "draft", status=2).stderr
    assert github.requests == []
    xlabuild("release", "draft", env={"GITHUB_TOKEN": "", "GH_TOKEN": token + "\r\n"})
    assert github.release.tag == TAG
