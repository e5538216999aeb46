"""What cannot be read waits for the teacher, with its cause, and harms nobody else."""

import os
import random
import stat
import zipfile
from contextlib import suppress

import msgspec
import pytest
from intake.intake_samples import (
    CLEAN,
    PDF,
    RAR,
    SHAPES,
    SHAPES_WRONG,
    STACK,
    codes,
    doubts,
    encrypted,
    notebook,
    texts,
    under,
    write,
    zipped,
)

from bareme.classwork.intake import find_submissions, limits, read_submission


def nested(files, depth):
    return nested({"in.zip": zipped(files)}, depth - 1) if depth else files


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"devoir.pdf": PDF}, ".pdf"),
        ({"devoir.rar": RAR}, ".rar"),
        ({"devoir.docx": zipped({"word/document.xml": ""})}, ".docx"),
        ({"IMG_01.JPG": b"\xff\xd8"}, ".jpg"),
        ({"shapes.py.pdf": PDF}, ".pdf"),
        ({"shapes.py": PDF}, "PDF"),
        ({"shapes.py": b"{\\rtf1 def area}"}, "RTF"),
        ({"shapes.py": "<!DOCTYPE html><p>def area"}, "HTML"),
        ({"shapes.py": b"\0" * 50}, "binary"),
        ({"shapes.pyc": b"\xa7\r\r\n"}, "shapes.pyc"),
        ({"work.c": "int main;"}, "work.c"),
        ({"work.zip": zipped(CLEAN)[:-30]}, "damaged zip"),
        ({"work.zip": RAR}, "not a zip"),
        ({"work.zip": zipped(CLEAN, method=0).replace(b"width", b"wodth")}, "damaged"),
        ({"work.zip": encrypted(CLEAN)}, "password"),
        ({"work.zip": zipped(CLEAN, method=zipfile.ZIP_BZIP2)}, "compression"),
        ({"work.zip": zipped({"../shapes.py": SHAPES})}, "not followed"),
        ({"work.zip": zipped({"a\\..\\..\\shapes.py": SHAPES})}, "not followed"),
        ({"work.zip": zipped({"/tmp/shapes.py": SHAPES})}, "not followed"),
        ({"tp/exercise.toml": "", "tp/shapes.py": SHAPES}, "exercise.toml"),
        ({"shapes.py": SHAPES + "#" * limits.TEXT_BYTES}, "2 MB"),
        ({"work.zip": zipped({"shapes.py": b"#" * 30 * limits.MB})}, "2 MB"),
        ({"work.zip": zipped({f"{n}.py": b"#" * 2 * limits.MB for n in range(6)})}, "10 MB"),
        ({"work.zip": zipped({f"{n}.ipynb": PDF * 2 * limits.MB for n in range(3)})}, "50 MB"),
        ({"work.zip": zipped({f"{n}.dat": "" for n in range(limits.FILES)})}, "5000 files"),
        ({"work.zip": zipped({"a/" * 5000 + "shapes.py": SHAPES})}, "30 nested folders"),
        (nested(CLEAN, limits.ZIP_DEPTH + 1), "5 nested zips"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(read, files, cause):
    submission = read(files)
    assert cause in doubts(submission)["shapes.py"]
    assert any(note.attention and cause in note.message for note in submission.notes)
    assert "shapes.py" not in texts(submission)


@pytest.mark.parametrize(
    ("limit", "value"),
    [("ZIP_MEMBERS", 1), ("ZIP_MEMBERS", 2), ("TOTAL_INNER_ZIP_BYTES", 100)],
)
def test_limits_on_zips(read, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    assert "limit" in doubts(read(nested(CLEAN, 2)))["shapes.py"]


def test_a_zip_that_lies_about_a_size_is_not_unpacked(read):
    data = zipped({"shapes.py": b"#" * 20 * limits.MB})
    lie = data.replace((20 * limits.MB).to_bytes(4, "little"), (10).to_bytes(4, "little"))
    assert "damaged" in doubts(read({"work.zip": lie}))["shapes.py"]


def test_zips_up_to_the_limit_are_read(read):
    assert texts(read(nested(CLEAN, limits.ZIP_DEPTH))) == CLEAN


@pytest.mark.parametrize("extra", ["notes.pdf", "old.rar", "broken.zip", "photo.jpg", "data.csv"])
def test_an_extra_file_does_not_hold_back_complete_work(read, extra):
    submission = read(CLEAN | {extra: PDF})
    assert (texts(submission), doubts(submission)) == (CLEAN, {})
    assert extra in submission.notes[0].message


@pytest.mark.parametrize(
    ("extra", "in_doubt"),
    [("photo.jpg", {"stack.md"}), ("shapes.pdf", {"shapes.py"}), ("sujet.pdf", set())],
)
def test_doubt_goes_only_where_the_file_may_matter(read, extra, in_doubt):
    assert set(doubts(read({"stack.py": STACK, extra: PDF}))) == in_doubt


def test_clutter_is_skipped_with_a_note(read):
    clutter = ["__MACOSX/shapes.py", "._shapes.py", "__pycache__/shapes.py", ".venv/shapes.py"]
    clutter += ["myenv/pyvenv.cfg", "myenv/Lib/shapes.py", "venv/bin/shapes.py"]
    submission = read(dict.fromkeys(clutter, SHAPES_WRONG) | CLEAN)
    assert texts(submission) == CLEAN
    [note] = submission.notes
    assert note.message == "Ignored: ._shapes.py, .venv, __MACOSX, __pycache__, myenv, venv."


def test_work_saved_inside_an_environment_is_found(read):
    assert texts(read(under("venv", CLEAN | {"pyvenv.cfg": ""}))) == CLEAN


@pytest.mark.parametrize("files", [{}, {"dm.py": ""}, {".hidden/shapes.py": SHAPES}])
def test_nothing_handed_in_is_flagged(read, files):
    submission = read(files)
    assert (codes(submission.notes, attention=True), doubts(submission)) == ({"empty"}, {})


def test_links_are_not_followed(tmp_path, tiny):
    secret = write(tmp_path / "secret", CLEAN)
    root = write(tmp_path / "class", {"file/a.dat": "", "folder/a.dat": ""})
    with suppress(OSError):
        (root / "file/shapes.py").symlink_to(secret / "shapes.py")
        (root / "folder/work").symlink_to(secret, target_is_directory=True)
        (root / "whole").symlink_to(secret, target_is_directory=True)
    if not (root / "whole").is_symlink():
        pytest.skip("no symbolic links")
    link = zipfile.ZipInfo("shapes.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    write(root, {"zip.zip": zipped({link: str(secret / "shapes.py")})})
    with find_submissions(root, tiny) as intake:
        submissions = [entry.read() for entry in intake.entries]
    assert [s.student.id for s in submissions] == ["file", "folder", "whole", "zip"]
    for submission in submissions:
        assert not texts(submission)
        assert "not followed" in doubts(submission)["shapes.py"]
        assert tmp_path.name.encode() not in msgspec.json.encode(submission)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_named_pipe_is_not_opened(tmp_path, tiny):
    os.mkfifo(tmp_path / "shapes.py")
    assert "not an ordinary file" in doubts(read_submission(tmp_path, tiny))["shapes.py"]


def test_a_file_that_vanishes_after_the_listing(tmp_path, tiny):
    write(tmp_path, {"ann.py": SHAPES, "bob.py": SHAPES})
    with find_submissions(tmp_path, tiny) as intake:
        (tmp_path / "ann.py").unlink()
        assert "cannot read" in doubts(intake.entries[0].read())["shapes.py"]


def test_damage_anywhere_never_raises_and_is_never_silent(tmp_path, tiny):
    generator = random.Random(1)
    files = {"é/dm.ipynb": notebook(SHAPES, "\ud800"), "in.zip": zipped({"stack.py": STACK})}
    originals = [zipped(files), zipped(files, method=zipfile.ZIP_STORED)]
    for _ in range(400):
        data = bytearray(generator.choice(originals))
        for _ in range(generator.randint(1, 4)):
            data[generator.randrange(len(data))] = generator.randrange(256)
        submission = read_submission(write(tmp_path, {"w.zip": bytes(data)}) / "w.zip", tiny)
        assert msgspec.json.encode(submission)
        assert texts(submission) or codes(submission.notes, attention=True)
