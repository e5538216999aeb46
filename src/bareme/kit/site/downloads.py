"""Getting third-party files once, and only if they have the expected hash."""

import hashlib
import http.client
import importlib.util
import os
import shutil
import ssl
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

import truststore

from bareme.kit.archive import zipped
from bareme.kit.site.pins import NpmPackage, pins
from bareme.model.exercise import Files
from bareme.support import atomic
from bareme.support.errors import UserError
from bareme.support.hints import in_terminal
from bareme.support.i18n import _

_CDN = "https://cdn.jsdelivr.net"
_STALLED_SECONDS = 30
_CLIENT_SECONDS = 600

Hashes = Mapping[str, str]
"""The SHA-256 of files, by name."""


class Unavailable(UserError):
    """A download failed, or did not give the expected file."""


def downloads_folder() -> Path:
    """Unlike our other caches, it has one place on every system: teachers are told to copy it."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bareme" / "web"


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Downloads:
    """Looks for a file in the teacher's folder `given`, then in the cache, then on the network.
    `announce` is told of each download, since one can take a while."""

    def __init__(self, given: Path | None, announce: Callable[[str], None]) -> None:
        self._given, self._announce = given, announce
        self._cache = downloads_folder()
        self._offered: dict[str, list[Path]] = {}
        if given:
            for path in given.rglob("*"):
                self._offered.setdefault(path.name, []).append(path)

    def pyodide(self) -> Files:
        package = pins().pyodide
        if self._given is None:
            return self.npm_packages([package])[0]
        for name, digest in package.files.items():
            if _first_with_hash(self._copies_given(name), digest) is None:
                message = _(
                    "{folder} does not hold Pyodide {version}: {file} is absent or changed."
                )
                raise UserError(
                    message.format(folder=self._given, version=package.version, file=name)
                )
        return self._read(package.files)

    def npm_packages(self, packages: Sequence[NpmPackage]) -> list[Files]:
        if wanted := [package for package in packages if self._missing(package.files)]:
            self._announce(_names(package.name for package in wanted))
            if npm := shutil.which("npm"):
                self._fetch_with_npm(npm, wanted)
            else:
                for package in wanted:
                    self._fetch_from_cdn(f"npm/{package.name}@{package.version}", package.files)
        return [self._read(package.files) for package in packages]

    def pinned_wheels(self) -> Files:
        wheels = pins().wheels
        if missing := self._missing(wheels):
            releases = [name.split("-")[:2] for name in missing]
            self._announce(_names(name for name, _version in releases))
            fetched = pip_download("--no-deps", *map("==".join, releases))
            for name, digest in missing.items():
                self._keep(name, digest, fetched.get(name, b""))
        return self._read(wheels)

    def pyodide_libraries(self, wheels: Hashes) -> Files:
        """Wheels that Pyodide's makers build. Their hashes come from its pinned lock file."""
        if missing := self._missing(wheels):
            self._announce(_names(name.partition("-")[0] for name in missing))
            self._fetch_from_cdn(f"pyodide/v{pins().pyodide.version}/full", missing)
        return self._read(wheels)

    def published_wheels(self, name: str, version: str) -> Files:
        """A library and all that it depends on: that version if it has a wheel, else another."""
        path = self._cache / pins().platform / f"{name}-{version}.zip"
        if given := self._copies_given(path.name):
            path = given[0]
        elif not path.is_file():
            self._announce(name)
            try:
                wheels = pip_download(f"{name}=={version}")
            except Unavailable:
                wheels = pip_download(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            atomic.write(path, zipped(dict(sorted(wheels.items()))))
        with zipfile.ZipFile(path) as archive:
            return {file: archive.read(file) for file in archive.namelist()}

    def _fetch_with_npm(self, npm: str, packages: Sequence[NpmPackage]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            releases = [f"{package.name}@{package.version}" for package in packages]
            _run_client(
                "npm", [npm, "pack", "--ignore-scripts", "--loglevel=error", *releases], folder
            )
            for package in packages:
                stem = package.name.removeprefix("@").replace("/", "-")
                with tarfile.open(Path(folder, f"{stem}-{package.version}.tgz")) as archive:
                    for name, digest in package.files.items():
                        self._keep(name, digest, _member(archive, f"package/{name}"))

    def _fetch_from_cdn(self, folder: str, files: Hashes) -> None:
        root = os.environ.get("BAREME_CDN", _CDN).rstrip("/")
        # The system's certificates, a school's own among them. python.org's macOS Python has none.
        tls = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for name, digest in self._missing(files).items():
            address = f"{root}/{folder}/{name}"
            try:
                with urllib.request.urlopen(address, timeout=_STALLED_SECONDS, context=tls) as sent:
                    data = sent.read()
            except (OSError, ValueError, http.client.HTTPException) as error:
                raise _failed(address, str(error)) from None
            self._keep(name, digest, data)

    def _keep(self, name: str, digest: str, data: bytes) -> None:
        if sha256(data) != digest:
            message = _("The download of {file} does not have the expected hash, and was refused.")
            raise Unavailable(message.format(file=name))
        path = self._cached(name, digest)
        path.parent.mkdir(parents=True, exist_ok=True)
        atomic.write(path, data)

    def _cached(self, name: str, digest: str) -> Path:
        return self._cache / digest[:16] / PurePosixPath(name).name

    def _find(self, name: str, digest: str) -> bytes | None:
        return _first_with_hash([*self._copies_given(name), self._cached(name, digest)], digest)

    def _copies_given(self, name: str) -> list[Path]:
        return self._offered.get(PurePosixPath(name).name, [])

    def _missing(self, files: Hashes) -> Hashes:
        return {name: digest for name, digest in files.items() if self._find(name, digest) is None}

    def _read(self, files: Hashes) -> Files:
        found = {name: self._find(name, digest) for name, digest in files.items()}
        assert None not in found.values()
        return {name: data or b"" for name, data in found.items()}


def pip_download(*arguments: str) -> Files:
    """Wheels for the browser's Python, from the index that the user's pip is set up with."""
    has_own_pip = importlib.util.find_spec("pip") is not None
    pip = [sys.executable, "-m", "pip"] if has_own_pip else [shutil.which("pip3") or "pip"]
    target = [f"--platform={pins().platform}", f"--python-version={pins().python}"]
    with tempfile.TemporaryDirectory() as folder:
        _run_client("pip", [*pip, "download", "--only-binary=:all:", *target, *arguments], folder)
        return {path.name: path.read_bytes() for path in Path(folder).glob("*.whl")}


def _run_client(name: str, command: list[str], folder: str) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_CLIENT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _failed(name, str(error)) from None
    if done.returncode:
        raise _failed(name, "\n".join(done.stderr.strip().splitlines()[-4:]))


def _failed(source: str, cause: str) -> Unavailable:
    message = _(
        "A download failed. Check the connection, or copy the folder {folder} from a computer "
        "that has made a site{hint}.\n{source}: {cause}"
    )
    hint = in_terminal("--pyodide DIR")
    return Unavailable(
        message.format(folder=downloads_folder(), hint=hint, source=source, cause=cause)
    )


def _first_with_hash(paths: Iterable[Path], digest: str) -> bytes | None:
    contents = (path.read_bytes() for path in paths if path.is_file())
    return next((data for data in contents if sha256(data) == digest), None)


def _member(archive: tarfile.TarFile, name: str) -> bytes:
    file = archive.extractfile(name) if name in archive.getnames() else None
    return file.read() if file else b""


def _names(names: Iterable[str]) -> str:
    """The packages to announce. A family of them, such as @codemirror, is named once."""
    return ", ".join(dict.fromkeys(name.removeprefix("@").partition("/")[0] for name in names))
