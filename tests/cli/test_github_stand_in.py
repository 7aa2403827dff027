"""The traps that xlabuild avoids are really set: a careless client falls into each."""

import http.client
import json
from urllib.parse import urlsplit

import pytest

from support.github import TOKEN

HEADERS = {"Authorization": f"Bearer {TOKEN}", "User-Agent": "careless", "Content-Type": "application/json"}


def send(method, url, body=None, headers=HEADERS):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request(method, url.split(parts.netloc)[1], None if body is None else json.dumps(body), headers)
    reply = connection.getresponse()
    content = reply.read()
    connection.close()
    return reply.status, json.loads(content) if "json" in reply.headers.get("Content-Type", "") else content


@pytest.fixture
def releases(github):
    return f"{github.url}/repos/{github.repo}/releases"


def test_drafts_share_a_tag_hide_from_it_and_lose_it(github, releases):
    first, second = (send("POST", releases, {"tag_name": "v1", "draft": True})[1] for _ in range(2))
    assert first["id"] != second["id"]
    assert send("GET", f"{releases}/tags/v1")[0] == 404
    assert send("PATCH", first["url"], {"draft": False})[1]["tag_name"].startswith("untagged-")


def test_the_list_lags(github, releases):
    github.list_lag = 60
    assert send("POST", releases, {"tag_name": "v1", "draft": True})[0] == 201
    assert send("GET", releases) == (200, [])


def test_names_are_rewritten_and_taken(github, releases):
    url = send("POST", releases, {"tag_name": "v1"})[1]["upload_url"].partition("{")[0]
    assert send("POST", f"{url}?name=.caf%C3%A9+au%20lait.", "x")[1]["name"] == "default.cafe.au.lait"
    assert send("POST", f"{url}?name=default.cafe.au.lait", "x")[1]["errors"][0]["code"] == "already_exists"
    assert send("POST", f"{url}?name=empty")[0] == 400


def test_the_download_origin_refuses_a_token(github):
    (asset,) = github.add_release("v1", {"a": b"bytes"}).assets
    url = f"{github.download_url}/blobs/{asset.id}/a"
    assert send("GET", url)[0] == 400
    assert send("GET", url, headers={}) == (200, b"bytes")


def test_an_immutable_release_refuses_every_change(github, releases):
    github.immutable_releases = True
    release = github.add_release("v1", {"a": b"bytes"}, draft=False)
    assert send("DELETE", f"{releases}/assets/{release.assets[0].id}")[0] == 422
    assert send("POST", f"{github.upload_url}/repos/{github.repo}/releases/{release.id}/assets?name=b", "x")[0] == 422
