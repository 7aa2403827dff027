"""What `release` asks of GitHub: how many requests, how fast, and in which version of the API."""

import pytest

from support.github import ASSET_LIST, BLOBS, UPLOADS
from support.releasing import NAME, TAG, all_archives, with_sidecars, write_files

WRITES_WITHOUT_PAUSE = 16


def numbered(count, data=b"x"):
    return {f"file-{number}": data for number in range(count)}


@pytest.mark.parametrize(("held", "writes_per_file"), [(None, 2), (b"x", 0), (b"old", 8)])
def test_the_assets_are_listed_twice_for_any_number_of_files(xlabuild, github, tmp_path, held, writes_per_file):
    github.page_size = 100
    github.add_release(TAG, held and with_sidecars(numbered(20, held)))
    xlabuild("release", "upload", "--clobber", *write_files(tmp_path, numbered(20)))
    assert github.release.contents() == with_sidecars(numbered(20))
    assert (len(github.seen("GET", ASSET_LIST)), len(github.writes())) == (2, 20 * writes_per_file)
    assert len(github.seen("GET")) == 8


def test_status_reads_no_sidecar_whose_digest_fits(xlabuild, github):
    github.add_release(TAG, with_sidecars(all_archives()))
    xlabuild("release", "status")
    assert github.seen("GET", BLOBS) == []


def while_uploading(github, change):
    def fault(request, proceed):
        change()
        return proceed()

    github.inject(fault, "POST", UPLOADS)


@pytest.mark.parametrize("name", ["file-0", "file-0.sha256", "file-2"])
def test_what_is_deleted_meanwhile_is_sent_again(xlabuild, github, tmp_path, name):
    release = github.add_release(TAG, with_sidecars({"file-0": b"x", "file-2": b"x"}))
    while_uploading(github, lambda: release.assets.remove(release.asset(name)))
    xlabuild("release", "upload", *write_files(tmp_path, numbered(3)))
    assert release.contents() == with_sidecars(numbered(3))


def test_what_is_replaced_meanwhile_is_a_conflict(xlabuild, github, tmp_path):
    release = github.add_release(TAG, with_sidecars({"file-1": b"x"}))
    theirs = with_sidecars({"file-1": b"another job's"})
    while_uploading(github, lambda: [github.put_asset(release, *asset) for asset in theirs.items()])
    assert "under: file-1\n" in xlabuild("release", "upload", *write_files(tmp_path, numbered(2)), status=1).stderr
    assert release.contents() == with_sidecars(numbered(1)) | theirs


def test_an_upload_that_another_job_finishes_meanwhile_is_not_deleted(xlabuild, github, tmp_path):
    release = github.add_release(TAG, {"file-1": b"another job's"})
    release.asset("file-1").state = "starter"
    while_uploading(github, lambda: setattr(release.asset("file-1"), "state", "uploaded"))
    xlabuild("release", "upload", *write_files(tmp_path, numbered(2)), status=1)
    assert release.contents()["file-1"] == b"another job's"


def test_many_writes_are_spaced(xlabuild, github, tmp_path):
    """The pause is four retry delays, which makes a second by default."""
    github.add_release(TAG)
    xlabuild("release", "upload", "--retry-delay", "0.025s", *write_files(tmp_path, numbered(10)))
    times = [request.time for request in github.writes()][WRITES_WITHOUT_PAUSE - 1 :]
    assert len(times) == 5
    assert all(later - earlier >= 0.1 for earlier, later in zip(times, times[1:]))


@pytest.mark.parametrize("version", ["2022-11-28", "2026-03-10", "2030-01-01"])
def test_it_works_whichever_version_of_the_api_is_left(xlabuild, github, tmp_path, version):
    github.api_version, github.private = version, True
    xlabuild("release", "upload", "--no-audit", *write_files(tmp_path, all_archives()))
    xlabuild("release", "publish")
    assert xlabuild("fetch", "--repo", github.repo).path.read_bytes() == all_archives()[NAME]
