"""Signed apt repositories that stand in for LLVM's and AMD's, as files for a FileServer."""

import contextlib
import hashlib
import subprocess
import tempfile
from email.utils import formatdate
from pathlib import Path

from support.tools import need

# Debian 12 has this clang, and not the recipes' own.
DEBIAN_CLANG = "19"


class Signer:
    def __init__(self, home):
        self.gpg = [need("gpg"), "--batch", "--quiet", "--homedir", home]
        self.run("--passphrase", "", "--quick-generate-key", "xlabuild tests", "ed25519", "sign", "never")
        self.key = self.run("--armor", "--export")

    def run(self, *args, input=None):
        return subprocess.run([*self.gpg, *args], input=input, check=True, capture_output=True).stdout


@contextlib.contextmanager
def signer():
    # A short path, because the agent's socket lies in it.
    with tempfile.TemporaryDirectory(prefix="gpg") as home:
        try:
            yield Signer(home)
        finally:
            subprocess.run([need("gpgconf"), "--homedir", home, "--kill", "gpg-agent"], check=False)


def package(name, version, depends="", files=None, links=None):
    """A package's control paragraph and its .deb."""
    control = f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: none\nDescription: stand-in\n"
    control += f"Depends: {depends}\n" if depends else ""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "root")
        for path, text in {"DEBIAN/control": control, **(files or {})}.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        for path, target in (links or {}).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).symlink_to(target)
        deb = Path(folder, "package.deb")
        subprocess.run(
            [need("dpkg-deb"), "-Zgzip", "--root-owner-group", "-b", root, deb], check=True, capture_output=True
        )
        return control, deb.read_bytes()


def repository(signer, prefix, suite, origin, packages):
    files, index = {}, ""
    for control, deb in packages:
        name = f"pool/{control.split()[1]}.deb"
        files[name] = deb
        index += f"{control}Filename: {name}\nSize: {len(deb)}\nSHA256: {hashlib.sha256(deb).hexdigest()}\n\n"
    listing = "main/binary-amd64/Packages"
    release = (
        f"Origin: {origin}\nSuite: {suite}\nCodename: {suite}\nDate: {formatdate(usegmt=True)}\n"
        "Architectures: amd64\nComponents: main\n"
        f"SHA256:\n {hashlib.sha256(index.encode()).hexdigest()} {len(index)} {listing}\n"
    )
    files[f"dists/{suite}/{listing}"] = index.encode()
    files[f"dists/{suite}/InRelease"] = signer.run("--clearsign", input=release.encode())
    return {f"{prefix}/{name}": content for name, content in files.items()}


def llvm(signer, version="18", codename="bookworm"):
    """Its clang is Debian's under another name."""
    links = {f"usr/bin/{tool}-{version}": f"{tool}-{DEBIAN_CLANG}" for tool in ("clang", "clang++")}
    packages = [
        package(f"clang-{version}", f"1:{version}.1.8", f"clang-{DEBIAN_CLANG}", links=links),
        package(f"lld-{version}", f"1:{version}.1.8", f"lld-{DEBIAN_CLANG}"),
    ]
    suite = f"llvm-toolchain-{codename}-{version}"
    return {"llvm.key": signer.key, **repository(signer, f"llvm/{codename}", suite, "apt.llvm.org", packages)}


def rocm(signer, release="6.4", installed="6.4.0"):
    """Like AMD's, its rocminfo has a lower version than the distribution's, so only a pin lets it in."""
    home = f"opt/rocm-{installed}"
    files = {f"{home}/.info/version": f"{installed}-47\n", f"{home}/bin/hipcc": ""}
    packages = [
        package("rocm-core", installed, files=files, links={"opt/rocm": f"/{home}"}),
        package("rocminfo", "1.0.0", "rocm-core"),
        package("rocm-dev", installed, "rocm-core, rocminfo (= 1.0.0)"),
        package("rocm-libs", installed, "rocm-core"),
    ]
    return {"rocm.key": signer.key, **repository(signer, f"rocm/{release}", "jammy", "repo.radeon.com", packages)}
