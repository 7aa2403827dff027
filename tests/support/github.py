"""A stand-in for GitHub's releases API, with the traps that its users report.

It has separate origins for the API, uploads and downloads, and the last refuses a token.
Drafts cannot be found by tag, can share one, and lose it on a PATCH that leaves it out.
Lists come in small pages and can lag. An upload that does not finish leaves a "starter".
tests/e2e/test_github_honesty.py holds it against `gh` and GitHub's OpenAPI description.
"""

import hashlib
import itertools
import math
import re
import time
from urllib.parse import unquote

from support.github_model import Asset, Release, asset_json, error, invalid, release_json, rewrite_name
from support.loopback import Reply, Service, json_reply, ranged_reply

TOKEN = "ghp_standInWriteToken"
READ_TOKEN = "ghp_standInReadToken"
UPLOADS = r"/assets\?.*name="
ARCHIVE_UPLOADS = r"/assets\?.*name=[^&]*\.tar\.gz(\.xlabuild-new)?$"
BLOBS = r"^/blobs/"
RELEASE_LIST = r"/releases(\?|$)"
ASSET_LIST = r"/releases/\d+/assets\?(per_)?page"


class GitHub(Service):
    """Set the attributes below to choose its behaviour. `folder` stores the assets' bytes."""

    page_size = 3
    list_lag = 0.0  # seconds by which the list of releases trails a creation or a deletion
    digests = "given"  # or "null", or "absent"
    private = False
    immutable_releases = False
    max_asset_size = 2**31 - 1
    max_assets = 1000
    api_version = "2022-11-28"  # the only one that it supports; an earlier one has been retired
    former_name = None  # answers with a redirect to the repository

    def __init__(self, folder, repo="acme/xla", tls=None, enterprise=False):
        super().__init__(tls)
        folder.mkdir(parents=True, exist_ok=True)
        self.repo = repo
        self.burnt_tags = set()  # once used by an immutable release
        self.protected_tags = set()  # a repository rule forbids making them
        self._folder = folder
        self._releases = []
        self._ids = itertools.count(2**32 + 1)
        self.web_url = self.listen(self._serve_api)
        self.url = self.web_url + ("/api/v3" if enterprise else "")
        self.upload_url = self.listen(self._serve_upload) + ("/api/uploads" if enterprise else "")
        self.download_url = self.listen(self._serve_blob, host="localhost")  # gh tells hosts by name alone

    @property
    def releases(self):
        return [release for release in self._releases if not release.deleted]

    @property
    def release(self):
        """The only release."""
        (release,) = self.releases
        return release

    def add_release(self, tag, assets=None, draft=True, **fields):
        with self.lock:
            release = Release(next(self._ids), tag, listed_from=0, fields=fields)
            self._releases.append(release)
            for name, data in (assets or {}).items():
                self.put_asset(release, name, data)
            if not draft:
                self._publish(release)
            return release

    def put_asset(self, release, name, data):
        """Add or replace an asset. With None for `data` it is left unfinished."""
        with self.lock:
            release.assets = [asset for asset in release.assets if asset.name != name]
            asset = self._start_asset(release, name)
            if data is not None:
                self._store(asset, [data])

    def reset(self):
        with self.lock:
            self._releases.clear()
            for path in self._folder.iterdir():
                path.unlink()

    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    # Faults that are GitHub's own; support.faults has the general ones.

    def leave_starter(self, status=502):
        def fault(request, proceed):
            release = self._by_id(re.search(r"/releases/(\d+)/", request.path)[1])
            self.put_asset(release, request.query["name"], None)
            return error(status, "Server Error")

        return fault

    @staticmethod
    def rate_limit(form, seconds=1):
        """`form` is "primary", "retry-after", or "message" for a limit that no header shows."""

        def fault(request, proceed):
            if form == "primary":
                reset = str(math.ceil(time.time() + seconds))
                headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": reset}
                return error(403, "API rate limit exceeded", headers)
            headers = {"x-ratelimit-remaining": "4000"}
            if form == "retry-after":
                return error(429, "Too many requests", headers | {"Retry-After": str(seconds)})
            return error(403, "You have exceeded a secondary rate limit.", headers)

        return fault

    # Storage

    def _start_asset(self, release, name):
        number = next(self._ids)
        asset = Asset(number, name, self._folder / str(number))
        release.assets.append(asset)
        return asset

    @staticmethod
    def _store(asset, blocks):
        digest = hashlib.sha256()
        with asset.path.open("wb") as file:
            for block in blocks:
                digest.update(block)
                file.write(block)
        asset.size, asset.sha256 = asset.path.stat().st_size, digest.hexdigest()
        asset.state = "uploaded"

    def _publish(self, release):
        release.draft = False
        release.immutable = self.immutable_releases

    def _by_id(self, number):
        return next((release for release in self.releases if release.id == int(number)), None)

    def _published(self, tag):
        return next((r for r in self.releases if r.tag == tag and not r.draft), None)

    def _asset_by_id(self, number):
        pairs = ((release, asset) for release in self.releases for asset in release.assets)
        return next((pair for pair in pairs if pair[1].id == int(number)), (None, None))

    # Access

    @staticmethod
    def _token(request):
        return request.headers.get("Authorization", "").partition(" ")[2] or None

    def _sees(self, request, release):
        return release is not None and (not release.draft or self._token(request) == TOKEN)

    def _refusal(self, request):
        token = self._token(request)
        if not request.headers.get("User-Agent"):
            return Reply(403, b"Please make sure your request has a User-Agent header")
        if (version := request.headers.get("X-GitHub-Api-Version", self.api_version)) != self.api_version:
            return error(410 if version < self.api_version else 400, "Unsupported API version")
        if token not in (None, TOKEN, READ_TOKEN):
            return error(401, "Bad credentials")
        if (self.private and not token) or (request.method != "GET" and token != TOKEN):
            return error(404, "Not Found")
        return None

    def _below_repo(self, request, prefix):
        """The path below this repository, or None."""
        roots = f"/repos/{re.escape(self.repo)}|/repositories/7"
        found = re.fullmatch(f"{prefix}(?:{roots})(/.*)", request.path, re.IGNORECASE)
        return found and found[1]

    # The API's origin

    def _serve_api(self, request):
        if request.method in ("POST", "PATCH"):
            request.read_json()
        prefix = self.url.removeprefix(self.web_url)
        with self.lock:
            if public := re.fullmatch(f"/{self.repo}/releases/download/([^/]+)/([^/]+)", request.path):
                return self._public_download(unquote(public[1]), unquote(public[2]))
            if refusal := self._refusal(request):
                return refusal
            if request.path == "/graphql":
                return self._graphql(request)
            if f"/repos/{self.former_name}/" in request.path:
                target = request.target.replace(f"/repos/{self.former_name}/", "/repositories/7/")
                status = 301 if request.method == "GET" else 307
                return error(status, "Moved Permanently", {"Location": self.web_url + target})
            return self._route(request, self._below_repo(request, prefix) or "")

    def _route(self, request, path):
        routes = {
            "GET /releases": self._list_releases,
            "POST /releases": self._create_release,
            "GET /releases/tags/([^/]+)": self._get_by_tag,
            r"(GET|PATCH|DELETE) /releases/(\d+)": self._serve_release,
            r"GET /releases/(\d+)/assets": self._list_assets,
            r"(GET|PATCH|DELETE) /releases/assets/(\d+)": self._serve_asset,
        }
        for pattern, handler in routes.items():
            if found := re.fullmatch(pattern, f"{request.method} {path}"):
                return handler(request, *found.groups()) or error(404, "Not Found")
        return error(404, "Not Found")

    def _page(self, request, path, items):
        size = min(int(request.query.get("per_page", 30)), self.page_size)
        page = int(request.query.get("page", 1))
        last = max(1, math.ceil(len(items) / size))
        links = {"prev": page - 1, "first": 1} if page > 1 else {}
        links |= {"last": last, "next": page + 1} if page < last else {}
        link = ", ".join(
            f'<{self.url}/repositories/7{path}?per_page={size}&page={number}>; rel="{relation}"'
            for relation, number in links.items()
        )
        return json_reply(200, items[(page - 1) * size : page * size], {"link": link} if link else {})

    def _list_releases(self, request):
        now = time.monotonic()
        listed = [
            release_json(self, release)
            for release in reversed(self._releases)
            if release.listed_from <= now < release.listed_until and self._sees(request, release)
        ]
        return self._page(request, "/releases", listed)

    def _tag_refusal(self, tag):
        if self._published(tag):
            return invalid("Release", "tag_name", "already_exists")
        if tag in self.burnt_tags:
            return invalid("Release", "tag_name", "custom", "tag_name was used by an immutable release")
        if tag in self.protected_tags:
            return invalid("Release", "pre_receive", "custom", "Repository rule violations found")
        return None

    def _create_release(self, request):
        fields = dict(request.json)
        tag, draft = fields.pop("tag_name", None), fields.pop("draft", False)
        if not tag:
            return invalid("Release", "tag_name", "missing_field")
        if not draft and (refusal := self._tag_refusal(tag)):
            return refusal
        release = self.add_release(tag, draft=draft, **fields)
        release.listed_from = time.monotonic() + self.list_lag
        return json_reply(201, release_json(self, release))

    def _get_by_tag(self, request, tag):
        release = self._published(unquote(tag))
        return release and json_reply(200, release_json(self, release))

    def _serve_release(self, request, method, number):
        release = self._by_id(number)
        if not self._sees(request, release):
            return None
        if method == "DELETE":
            release.deleted, release.listed_until = True, time.monotonic() + self.list_lag
            return Reply(204)
        if method == "PATCH" and (refusal := self._update(release, dict(request.json))):
            return refusal
        return json_reply(200, release_json(self, release))

    def _update(self, release, fields):
        tag = fields.pop("tag_name", f"untagged-{release.id:x}" if release.draft else release.tag)
        draft = fields.pop("draft", release.draft)
        if release.draft and not draft:
            if refusal := self._tag_refusal(tag):
                return refusal
            self._publish(release)
        release.tag, release.draft = tag, draft
        release.fields |= fields
        return None

    def _list_assets(self, request, number):
        release = self._by_id(number)
        if not self._sees(request, release):
            return None
        assets = [asset_json(self, release, asset) for asset in release.assets]
        return self._page(request, f"/releases/{number}/assets", assets)

    def _serve_asset(self, request, method, number):
        release, asset = self._asset_by_id(number)
        if not self._sees(request, release):
            return None
        if method != "GET" and release.immutable:
            return invalid("ReleaseAsset", None, "custom", "Cannot delete asset from an immutable release")
        if method == "DELETE":
            release.assets.remove(asset)
            asset.path.unlink(missing_ok=True)
            return Reply(204)
        if method == "PATCH":
            name = rewrite_name(request.json["name"])
            if release.asset(name) not in (None, asset):
                return invalid("ReleaseAsset", "name", "already_exists")
            asset.name = name
        elif request.headers.get("Accept") == "application/octet-stream":
            return self._redirect_to_blob(asset)
        return json_reply(200, asset_json(self, release, asset))

    def _public_download(self, tag, name):
        release = None if self.private else self._published(tag)
        asset = release and release.asset(name)
        return self._redirect_to_blob(asset) if asset else Reply(404, b"Not Found")

    def _redirect_to_blob(self, asset):
        location = f"{self.download_url}/blobs/{asset.id}/{asset.name}?signature=signedBlobSecret"
        return Reply(302, headers={"Location": location})

    def _graphql(self, request):
        """The one query that `gh` needs to find a draft."""
        tag = request.json["variables"]["tagName"]
        release = next((release for release in self.releases if release.tag == tag), None)
        found = release and {"databaseId": release.id, "isDraft": release.draft}
        return json_reply(200, {"data": {"repository": {"release": found}}})

    # The other two origins

    def _upload_refusal(self, request, release, name):
        if not release:
            return error(404, "Not Found")
        if not request.unread or not request.headers.get("Content-Type"):
            return error(400, "Bad Content-Length")
        if release.immutable:
            return error(422, "Cannot upload assets to an immutable release.")
        if request.unread > self.max_asset_size:
            message = f"size must be less than {self.max_asset_size + 1}"
            return invalid("ReleaseAsset", "size", "custom", message)
        if release.asset(name):
            return invalid("ReleaseAsset", "name", "already_exists")
        if len(release.assets) >= self.max_assets:
            message = f"file_count limited to {self.max_assets} assets per release"
            return invalid("ReleaseAsset", "file_count", "custom", message)
        return None

    def _serve_upload(self, request):
        path = self._below_repo(request, "(?:/api/uploads)?") or ""
        found = re.fullmatch(r"POST /releases/(\d+)/assets", f"{request.method} {path}")
        name = rewrite_name(request.query.get("name", ""))
        with self.lock:
            release = found and self._by_id(found[1])
            if refusal := self._refusal(request) or self._upload_refusal(request, release, name):
                return refusal
            asset = self._start_asset(release, name)
            asset.content_type = request.headers["Content-Type"]
        try:
            self._store(asset, request.blocks())
        except FileNotFoundError:
            return error(404, "Not Found")  # Another job deleted the starter.
        if release.deleted or asset not in release.assets:
            return error(404, "Not Found")
        return json_reply(201, asset_json(self, release, asset))

    def _serve_blob(self, request):
        if "Authorization" in request.headers:
            return Reply(400, b"<Error><Code>InvalidArgument</Code></Error>")
        with self.lock:
            _, asset = self._asset_by_id(request.path.split("/")[2])
        if not asset or asset.state != "uploaded":
            return Reply(404, b"<Error><Code>BlobNotFound</Code></Error>")
        return ranged_reply(request, asset.path)
