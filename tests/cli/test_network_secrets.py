"""TLS, proxies and credentials: a secret goes where it belongs, and nowhere else."""

import base64
from urllib.parse import quote

import pytest

from support import faults
from support.faults import ALWAYS
from support.file_server import FileServer, Proxy
from support.github import RELEASE_LIST, TOKEN, GitHub
from support.github_model import error
from support.loopback import Certificate, refusing_url
from support.releasing import NAME, TAG, all_archives, archive_bytes, checksum_lines, github_settings, write_files

DATA = archive_bytes()
FILES = {NAME: DATA, "checksum.txt": checksum_lines({NAME: DATA})}
PASSWORD = "s3cret/p@ss"


@pytest.fixture
def secure_github(xlabuild, tmp_path, certificate):
    with GitHub(tmp_path / "assets", tls=certificate, enterprise=True) as server:
        xlabuild.env |= github_settings(server)
        yield server


@pytest.fixture
def outside_url():
    """Our own loopback port, spelt so that xlabuild takes it for another host."""
    with refusing_url() as url:
        yield url.replace("127.0.0.1", "[::ffff:127.0.0.1]")


def test_a_whole_release_over_tls(xlabuild, secure_github, certificate, tmp_path):
    xlabuild.env["XLABUILD_CA_CERT"] = certificate.path
    secure_github.digests = "absent"
    secure_github.inject(secure_github.leave_starter(), "POST", "name=")
    commands = [
        ["release", "upload", "--no-audit", *write_files(tmp_path, all_archives())],
        ["release", "publish"],
        ["fetch", "--repo", secure_github.repo],
    ]
    results = [xlabuild(*command, "--verbose") for command in commands]
    assert results[-1].path.read_bytes() == all_archives()[NAME]
    shown = "".join(result.stdout + result.stderr for result in results)
    assert "/blobs/" in shown and TOKEN not in shown and "signedBlobSecret" not in shown
    with_token = {request.origin for request in secure_github.requests if "Authorization" in request.headers}
    assert with_token == {secure_github.web_url, secure_github.upload_url.removesuffix("/api/uploads")}


def test_an_unknown_authority_gets_no_request(xlabuild, secure_github):
    failure = xlabuild("release", "draft", status=6).stderr
    assert "--ca-cert" in failure and "retry" not in failure
    assert secure_github.requests == []


def test_a_certificate_for_another_host_is_refused(xlabuild, site, tmp_path):
    other = Certificate(tmp_path, subject="DNS:other.invalid")
    with FileServer(FILES, tls=other) as server:
        failure = xlabuild("fetch", "--base-url", server.url, "--ca-cert", other.path, status=6).stderr
        assert server.requests == []
    assert "host name" in failure and "--ca-cert" not in failure


@pytest.mark.parametrize("trusted_by", ["--ca-cert", "the system"])
def test_an_expired_certificate_is_called_expired(xlabuild, site, certificate, tmp_path, trusted_by):
    expired = Certificate(tmp_path, expired=True)
    named, system = (expired, certificate) if trusted_by == "--ca-cert" else (certificate, expired)
    with FileServer(FILES, tls=expired) as server:
        command = ["fetch", "--base-url", server.url, "--ca-cert", named.path]
        failure = xlabuild(*command, env={"SSL_CERT_FILE": system.path}, status=6).stderr
        assert server.requests == []
    assert "has expired" in failure and "clock" in failure and "--ca-cert" not in failure


def test_a_named_authority_adds_to_the_systems(xlabuild, secure_github, certificate, tmp_path):
    unrelated = Certificate(tmp_path)
    xlabuild("release", "draft", "--ca-cert", unrelated.path, env={"SSL_CERT_FILE": certificate.path})
    assert secure_github.release.tag == TAG


@pytest.mark.parametrize(("name", "cause"), [("absent.pem", "No such file"), ("text.pem", "PEM")])
def test_a_bad_authority_file_is_named(xlabuild, secure_github, tmp_path, name, cause):
    (tmp_path / "text.pem").write_text("no certificate")
    assert cause in xlabuild("release", "draft", "--ca-cert", name, status=2).stderr


def test_https_never_leads_to_http(xlabuild, site, certificate):
    with FileServer(tls=certificate) as secure:
        secure.inject(faults.redirect(302, f"{site.url}/checksum.txt"))
        failure = xlabuild("fetch", "--base-url", secure.url, "--ca-cert", certificate.path, status=6)
    assert "not HTTPS" in failure.stderr and site.requests == []


@pytest.mark.parametrize(("location", "cause"), [("file:///no/such", "refusing a redirect"), ("again", "10 redirects")])
def test_bad_redirects_end(xlabuild, site, location, cause):
    site.inject(faults.redirect(302, location), times=ALWAYS)
    assert cause in xlabuild("fetch", status=6).stderr


def test_a_redirect_to_another_origin_drops_the_token_for_good(xlabuild, github, site):
    site.inject(faults.redirect(302, f"{github.url}/repos/{github.repo}/releases/tags/{TAG}"))
    github.inject(faults.redirect(302, f"{site.url}/elsewhere"))
    xlabuild("release", "draft")
    assert "Authorization" not in site.requests[0].headers
    assert ["Authorization" in request.headers for request in github.requests[:3]] == [True, False, True]


def test_a_next_page_on_another_origin_is_not_read(xlabuild, github, site):
    github.inject(faults.answer(200, b"[]", {"Link": f'<{site.url}/more>; rel="next"'}), "GET", RELEASE_LIST)
    assert "another host" in xlabuild("release", "draft", status=6).stderr
    assert (site.requests, github.writes()) == ([], [])


def test_an_upload_address_on_another_host_gets_no_token(xlabuild, github, outside_url, tmp_path):
    github.upload_url = outside_url.replace("http:", "https:")
    failure = xlabuild("release", "upload", *write_files(tmp_path, {"notes.txt": b"x"}), status=6)
    assert "refusing to send the token" in failure.stderr


def test_a_token_goes_over_plain_http_only_to_loopback(xlabuild, github, outside_url):
    assert "plain HTTP" in xlabuild("release", "draft", "--api-url", outside_url, status=2).stderr


def test_a_token_in_plain_http_passes_no_proxy(xlabuild, github, site):
    xlabuild("release", "draft", env={"http_proxy": site.url, "all_proxy": site.url, "no_proxy": None})
    assert site.requests == []


def test_a_token_that_the_server_echoes_is_hidden(xlabuild, github):
    github.inject(lambda *_: error(403, f"the token {TOKEN} is blocked"))
    assert (
        "the token *** is blocked" in xlabuild("release", "draft", env={"GITHUB_TOKEN": TOKEN + "\n"}, status=6).stderr
    )


def test_a_token_cannot_add_a_header(xlabuild, github):
    failure = xlabuild("release", "draft", env={"GITHUB_TOKEN": f"{TOKEN}\r\nX-Other: 1"}, status=2)
    assert TOKEN not in failure.stderr and github.requests == []


def test_a_download_site_gets_its_own_password_and_no_token(xlabuild, github, site):
    site.files = FILES
    site.inject(faults.html(500))
    url = site.url.replace("//", f"//me:{quote(PASSWORD, safe='')}@") + f"/{NAME}?key=querySecret"
    result = xlabuild("fetch", "--verbose", "--json", env={"XLA_ARCHIVE_URL": url})
    assert "s3cret" not in result.stderr + result.stdout and "querySecret" not in result.stderr + result.stdout
    basic = "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode()
    assert [request.headers["Authorization"] for request in site.requests] == [basic, basic]


@pytest.mark.mishap(9)
@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY"])
def test_a_proxy_gets_its_credentials_and_no_log_does(xlabuild, site, certificate, variable):
    secure = "https" in variable.lower()
    with FileServer(FILES, tls=certificate if secure else None) as server, Proxy(server, f"me:{PASSWORD}") as proxy:

        def fetch(password, status):
            address = f"http://me:{quote(password, safe='')}@{proxy.address}"
            env = {"no_proxy": None, "https_proxy": None, variable: address}
            result = xlabuild(
                "fetch", "-v", "--base-url", server.url, "--ca-cert", certificate.path, env=env, status=status
            )
            assert "s3cret" not in result.stdout + result.stderr
            return result

        assert "407" in fetch("s3cret but wrong", 6).stderr
        assert len(proxy.requests) == 1
        assert fetch(PASSWORD, 0).path.read_bytes() == DATA
        assert {request.method for request in proxy.requests} == {"CONNECT" if secure else "GET"}
        assert not any("Proxy-Authorization" in request.headers for request in server.requests)


@pytest.mark.parametrize("form", ["http://me:s3cret/x@{}", "me:s3cret x@{}:bad", "gopher://me:s3cret@{}"])
def test_a_malformed_proxy_is_not_quoted(xlabuild, site, form):
    env = {"no_proxy": None, "http_proxy": form.format(site.url.removeprefix("http://"))}
    failure = xlabuild("fetch", "--verbose", "--retries", 0, env=env, status=6)
    assert "proxy" in failure.stderr and "s3cret" not in failure.stderr
