"""What the GitHub stand-in stores, and the JSON in which GitHub describes it."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from support.loopback import json_reply

DOCUMENTATION = "https://docs.github.com/rest"
MOMENT = "2026-01-01T00:00:00Z"


@dataclass
class Asset:
    id: int
    name: str
    path: Path
    content_type: str = "application/octet-stream"
    state: str = "starter"
    size: int = 0
    sha256: str = ""


@dataclass
class Release:
    id: int
    tag: str
    listed_from: float  # when the lagging list first shows it
    draft: bool = True
    immutable: bool = False
    deleted: bool = False
    listed_until: float = float("inf")
    fields: dict = field(default_factory=dict)  # as the client sent them
    assets: list = field(default_factory=list)

    def asset(self, name):
        return next((asset for asset in self.assets if asset.name == name), None)

    def contents(self):
        """Each asset's bytes by name; None for one that is unfinished."""
        return {asset.name: asset.path.read_bytes() if asset.state == "uploaded" else None for asset in self.assets}


def rewrite_name(name):
    plain = "".join(c for c in unicodedata.normalize("NFD", name) if not unicodedata.combining(c))
    dotted = re.sub(r"[^A-Za-z0-9_+@-]+", ".", plain).strip(".")
    return f"default.{dotted}" if name.startswith(".") else dotted


def error(status, message, headers=None, errors=None):
    body = {"message": message, "documentation_url": DOCUMENTATION, "status": str(status)}
    return json_reply(status, body | ({"errors": errors} if errors else {}), headers)


def invalid(resource, field_name, code, message=None):
    entry = {"resource": resource, "field": field_name, "code": code, "message": message}
    return error(422, "Validation Failed", errors=[{k: v for k, v in entry.items() if v}])


def user_json(github):
    url = f"{github.url}/users/builder"
    links = "avatar html followers following gists starred subscriptions organizations repos events"
    user = {f"{link}_url": f"{url}/{link}" for link in [*links.split(), "received_events"]}
    return user | {
        "login": "builder",
        "id": 1,
        "node_id": "U_1",
        "gravatar_id": "",
        "url": url,
        "type": "Bot",
        "site_admin": False,
    }


def _page_name(release):
    return f"untagged-{release.id:x}" if release.draft else quote(release.tag, safe="")


def asset_json(github, release, asset):
    downloads = f"{github.web_url}/{github.repo}/releases/download/{_page_name(release)}"
    value = {
        "id": asset.id,
        "node_id": f"RA_{asset.id}",
        "url": f"{github.url}/repos/{github.repo}/releases/assets/{asset.id}",
        "browser_download_url": f"{downloads}/{quote(asset.name)}",
        "name": asset.name,
        "label": None,
        "state": asset.state,
        "content_type": asset.content_type,
        "size": asset.size,
        "digest": f"sha256:{asset.sha256}" if asset.sha256 and github.digests == "given" else None,
        "download_count": 0,
        "created_at": MOMENT,
        "updated_at": MOMENT,
        "uploader": user_json(github),
    }
    if github.digests == "absent":
        del value["digest"]
    return value


def release_json(github, release):
    path = f"/repos/{github.repo}/releases/{release.id}"
    finished = [asset for asset in release.assets if asset.state == "uploaded"]
    return {
        "id": release.id,
        "node_id": f"RE_{release.id}",
        "url": github.url + path,
        "html_url": f"{github.web_url}/{github.repo}/releases/tag/{_page_name(release)}",
        "assets_url": f"{github.url}{path}/assets",
        "upload_url": f"{github.upload_url}{path}/assets{{?name,label}}",
        "tarball_url": None,
        "zipball_url": None,
        "tag_name": release.tag,
        "target_commitish": release.fields.get("target_commitish", "main"),
        "name": release.fields.get("name"),
        "body": release.fields.get("body"),
        "draft": release.draft,
        "prerelease": release.fields.get("prerelease", False),
        "immutable": release.immutable,
        "created_at": MOMENT,
        "published_at": None if release.draft else MOMENT,
        "author": user_json(github),
        "assets": [asset_json(github, release, asset) for asset in finished],
    }
