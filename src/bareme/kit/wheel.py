"""A wheel of the installed checker."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from importlib import metadata

import bareme
from bareme.kit.archive import zipped
from bareme.kit.checker import DEPENDENCIES, checker_files
from bareme.support.errors import UserError
from bareme.support.i18n import _

_WHEEL = "Wheel-Version: 1.0\nGenerator: bareme\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def checker_wheel(
    libraries: Sequence[str] = (), also: Sequence[str] = (), beside: Mapping[str, bytes] = {}
) -> tuple[str, bytes]:
    """The wheel's name and content. It requires the `libraries`, so that every way to install
    it brings them. It holds the modules in `also` too, and the files `beside` the package.

    The version ends in a hash, since pip does not replace a package with one of the same version.
    """
    files = checker_files(also) | dict(beside)
    content = zipped(files) + " ".join(libraries).encode()
    version = f"{bareme.__version__}+kit{hashlib.sha256(content).hexdigest()[:8]}"
    info = f"bareme-{version}.dist-info"
    information = _information(version, libraries)
    files |= {f"{info}/{name}": text.encode() for name, text in information.items()}
    rows = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    return f"bareme-{version}-py3-none-any.whl", zipped(files)


def requirements_of_extra(extra: str) -> list[str]:
    needs = (need.partition(";") for need in _installed().requires or [])
    return [need.strip() for need, _sign, marker in needs if re.search(rf"\b{extra}\b", marker)]


def _installed() -> metadata.Distribution:
    try:
        return metadata.distribution("bareme")
    except metadata.PackageNotFoundError:
        raise UserError(_("Install Bareme with pip before you make a kit.")) from None


def _information(version: str, libraries: Sequence[str]) -> dict[str, str]:
    installed = _installed()
    lines = ["Metadata-Version: 2.1", "Name: bareme", f"Version: {version}"]
    lines.append(f"Requires-Python: {installed.metadata['Requires-Python']}")
    needs = {re.split(r"[^-\w]", need)[0]: need for need in installed.requires or []}
    lines += [f"Requires-Dist: {needs[name]}" for name in sorted(DEPENDENCIES)]
    lines += [f"Requires-Dist: {name}" for name in libraries]
    copied = {name: installed.read_text(name) for name in ("entry_points.txt", "licenses/LICENSE")}
    information = {name: text for name, text in copied.items() if text}
    return information | {"METADATA": "\n".join(lines) + "\n", "WHEEL": _WHEEL}


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
