"""A wheel of the installed checker, without the built-in course and its solutions."""

import base64
import hashlib
from importlib import metadata
from pathlib import Path

import bareme
from bareme.errors import UserError
from bareme.exercise import Files
from bareme.i18n import _
from bareme.kit.archive import zipped

_WHEEL = "Wheel-Version: 1.0\nGenerator: bareme\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def checker_wheel() -> tuple[str, bytes]:
    """Its file name and content. The version ends in a hash of the code, since pip does not
    replace a package with another that has the same version."""
    files = _package()
    version = f"{bareme.__version__}+kit{hashlib.sha256(zipped(files)).hexdigest()[:8]}"
    info = f"bareme-{version}.dist-info"
    files |= {f"{info}/{name}": text.encode() for name, text in _information(version).items()}
    rows = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    return f"bareme-{version}-py3-none-any.whl", zipped(files)


def _package() -> Files:
    root = Path(bareme.__file__).parent
    files = {}
    for path in root.rglob("*"):
        parts = path.relative_to(root).parts
        clutter = any(part.startswith(".") or part == "__pycache__" for part in parts)
        unwanted = clutter or parts[0] == "builtin" or path.suffix in (".pyc", ".pyo", ".po")
        if path.is_file() and not unwanted:
            files["/".join(("bareme", *parts))] = path.read_bytes()
    return dict(sorted(files.items()))


def _information(version: str) -> dict[str, str]:
    try:
        installed = metadata.distribution("bareme")
    except metadata.PackageNotFoundError:
        raise UserError(_("Install Bareme with pip before you make a kit.")) from None
    lines = ["Metadata-Version: 2.1", "Name: bareme", f"Version: {version}"]
    lines.append(f"Requires-Python: {installed.metadata['Requires-Python']}")
    lines += [
        f"Requires-Dist: {need}" for need in installed.requires or [] if "extra ==" not in need
    ]
    copied = {name: installed.read_text(name) for name in ("entry_points.txt", "licenses/LICENSE")}
    information = {name: text for name, text in copied.items() if text}
    return information | {"METADATA": "\n".join(lines) + "\n", "WHEEL": _WHEEL}


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
