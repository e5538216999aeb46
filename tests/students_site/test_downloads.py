"""Third-party files come once, from where they should, and only with the right hash."""

import io
import json
import shutil
import tarfile

import pytest
from ci.workflow_steps import needs_bash, script
from msgspec.structs import replace
from students_site.browsing import serving

from bareme.kit.site import downloads
from bareme.kit.site.downloads import Downloads, sha256
from bareme.kit.site.libraries import SiteLibraries
from bareme.kit.site.pins import NpmPackage, pins
from bareme.support.errors import UserError

CODE = b"export default 1"
PACKAGE = NpmPackage("@some/editor", "1.2.3", {"dist/index.js": sha256(CODE)})
ON_THE_CDN = "npm/@some/editor@1.2.3/dist/index.js"


@pytest.fixture
def cdn(tmp_path, monkeypatch):
    """A machine with an empty cache and no npm. Gives a function that puts a file on its CDN."""

    def publish(name, data):
        (tmp_path / "cdn" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "cdn" / name).write_bytes(data)

    with serving(tmp_path) as address:
        monkeypatch.setenv("BAREME_CDN", f"{address}/cdn")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setattr(shutil, "which", lambda name: None)
        small = replace(pins(), pyodide=replace(PACKAGE, version="9.9"), wheels={})
        monkeypatch.setattr(downloads, "pins", lambda: small)
        yield publish


def fetch(given=None):
    announced = []
    [files] = Downloads(given, announced.append).npm_packages([PACKAGE])
    return files["dist/index.js"], announced


def test_a_file_is_downloaded_once_and_again_if_its_copy_is_damaged(cdn, tmp_path):
    cdn(ON_THE_CDN, CODE)
    assert fetch() == (CODE, ["some"])
    assert fetch() == (CODE, [])
    [cached] = (tmp_path / "cache").rglob("index.js")
    cached.write_bytes(b"damaged")
    assert fetch() == (CODE, ["some"])


def test_a_changed_file_is_refused_and_not_cached(cdn, tmp_path):
    cdn(ON_THE_CDN, b"export default 2")
    with pytest.raises(UserError, match=r"dist/index\.js does not have the expected hash"):
        fetch()
    assert not (tmp_path / "cache").exists()


def test_a_failed_download_says_what_to_do(cdn):
    with pytest.raises(UserError, match=r"(?s)copy the folder.*--pyodide DIR.*404"):
        fetch()


@needs_bash
def test_npm_is_used_where_it_is_installed(cdn, tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "some-editor-1.2.3.tgz", "w:gz") as archive:
        member = tarfile.TarInfo("package/dist/index.js")
        member.size = len(CODE)
        archive.addfile(member, io.BytesIO(CODE))
    script(tmp_path / "npm", f'echo "$@" > "{tmp_path}/asked"; cp "{tmp_path}"/*.tgz .')
    monkeypatch.setattr(shutil, "which", lambda name: str(tmp_path / name))
    assert fetch()[0] == CODE
    assert (tmp_path / "asked").read_text().split()[-1] == "@some/editor@1.2.3"


def test_another_computers_cache_serves_without_a_network(cdn, tmp_path):
    cdn(ON_THE_CDN, CODE)
    fetch()
    shutil.rmtree(tmp_path / "cdn")
    copy = (tmp_path / "cache").rename(tmp_path / "usb")
    assert fetch(copy) == (CODE, [])
    assert Downloads(copy, print).pyodide() == {"dist/index.js": CODE}


def test_a_folder_with_another_pyodide_is_refused(cdn, tmp_path):
    (tmp_path / "index.js").write_bytes(b"an older one")
    for folder in (tmp_path, tmp_path / "absent"):
        with pytest.raises(UserError, match=r"does not hold Pyodide 9\.9: dist/index\.js"):
            Downloads(folder, print).pyodide()


def test_libraries_come_from_pyodide_then_from_pip_if_the_teacher_has_them(cdn, monkeypatch):
    def built(name, *depends):
        cdn(f"pyodide/v9.9/full/{name}.whl", name.encode())
        return {"file_name": f"{name}.whl", "sha256": sha256(name.encode()), "depends": depends}

    def pip(requirement):
        asked.append(requirement)
        if not requirement.startswith("rich"):
            raise downloads.Unavailable("no wheel")
        return {"rich-1.0-py3-none-any.whl": b"rich"}

    asked = []
    monkeypatch.setattr(downloads, "pip_download", pip)
    packages = {"tables": built("tables", "arrays"), "arrays": built("arrays"), "x": built("x")}
    lock = json.dumps({"info": {}, "packages": packages}).encode()
    libraries = SiteLibraries(Downloads(None, print), lock, {})
    assert libraries.add("tables") == ["tables", "arrays"]
    assert libraries.add("rich") == libraries.add("rich") == ["rich"]
    assert libraries.add("psutil") == libraries.add("not_installed") == []
    assert [name.partition("=")[0] for name in asked] == ["rich", "psutil", "psutil"]
    assert libraries.failures == []
    packages["x"]["file_name"] = "absent.whl"
    offline = SiteLibraries(
        Downloads(None, print), json.dumps({"info": {}, "packages": packages}), {}
    )
    assert offline.add("x") == [] and "absent.whl" in offline.failures[0]
    assert list(json.loads(libraries.lock())["packages"]) == ["tables", "arrays", "rich"]
    assert sorted(libraries.wheels.values()) == [b"arrays", b"rich", b"tables"]
