"""Who is let in, which files are served or written, and student text that must stay text."""

import io
import socket
from html.parser import HTMLParser

import pytest
from courses import write
from markupsafe import Markup
from outputs.classroom import failed, pupil, why
from outputs.made_up_review import save_review
from werkzeug.datastructures import FileStorage

from bareme.app import uploads
from bareme.app.keys import key_of
from bareme.app.painting import markdown, paint
from bareme.app.serving.server import Server
from bareme.classwork.results.marks import AnswerId
from bareme.model.report import Note
from bareme.support.errors import UserError

MARKUP = "\"'></textarea></title><img src=x><script>1</script>{{ 1 }} ![a](b.png) [c](d) <http://e>"


def tags(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/wrong/", {}),
        ("/secretx/", {}),
        ("/sécret/", {}),
        ("/static/app.css", {}),
        ("/secret/", {"Host": "school.example:8123"}),
        ("/secret/", {"Host": "127.0.0.1:8124"}),
        ("/secret/", {"Origin": "http://school.example"}),
        ("/secret/", {"Origin": "http://127.0.0.1:8124"}),
        ("/secret/", {"Origin": "null"}),
    ],
)
def test_a_stranger_is_refused(site, path, headers):
    app = site()
    response = app.client.get(path, base_url=app.ORIGIN, headers=headers)
    assert response.status_code == 403
    assert "secret" not in response.text


def test_a_page_may_load_nothing_from_elsewhere(site):
    response = site().get("/", headers={"Origin": "http://127.0.0.1:8123"})
    assert response.status_code == 200
    assert "default-src 'none'; script-src 'self';" in response.headers["Content-Security-Policy"]


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        with pytest.raises(UserError, match=f"Cannot listen on port {port}"):
            Server(lambda *_: [], port)


def test_only_the_named_files_are_served(site, out):
    app = site([pupil("ada")])
    (out.parent / "private.txt").write_text("private")
    files = f"{app.assignment}/hand-back/files"
    assert app.get(f"{files}/grades.csv").status_code == 200
    for name in ("../private.txt", "..%2Fprivate.txt", "..%5Cprivate.txt", "marks.csv", ".bareme"):
        for folder in (files, "/static", "/shared", app.assignment):
            assert app.get(f"{folder}/{name}").status_code in (400, 404)
    assert app.get("/static/../home.py").status_code == 404


@pytest.mark.parametrize(
    "name", ["../a.py", "/a.py", "C:\\a.py", "..\\..\\a.py", "nul.py", "..", "a."]
)
def test_a_dropped_file_stays_in_its_folder(tmp_path, name):
    folder = uploads.keep([FileStorage(io.BytesIO(b"x"), name)], tmp_path / "a" / "b")
    [saved] = (path for path in tmp_path.rglob("*") if path.is_file())
    assert saved.is_relative_to(folder)
    assert saved.name not in ("nul.py", "a.")


def test_student_text_stays_text_on_every_page(site, out):
    details = dict.fromkeys(("call", "expected", "actual", "comparison", "hint"), MARKUP)
    everywhere = dict.fromkeys(("name", "answer", "code"), MARKUP)
    checks, notes = [failed(MARKUP, MARKUP, **details)], [Note("x", MARKUP, attention=True)]
    pupils = [pupil(id, 0, checks=checks, notes=notes, **everywhere) for id in ("a #%&b", "c")]
    app, code = site(pupils), AnswerId("a #%&b", "sums", "double")
    save_review(out, pupils)
    app.mark(code, comment=MARKUP, pin=MARKUP, file="sums.py", line="1")
    app.mark(code, "comments", text=MARKUP, points="")
    pages = [app.assignment + page for page in ("/", "/late", "/review/", "/hand-back/printout")]
    answers = [app.address(id) for id in (code, why("c"), AnswerId("c", "", "bonus"))]
    for hidden in ("", "yes"):
        app.post("/preferences", hide_names=hidden)
        for address in (*pages, *answers, f"{app.assignment}/hand-back/"):
            response = app.get(address)
            assert (response.status_code, "&lt;img src=x" in response.text) == (200, True)
            for tag, attributes in tags(response.text):
                assert tag != "img"
                assert attributes.get("src", "").startswith("/secret/") or tag != "script"
                assert attributes.get("href", "#").startswith(("/secret/", "#"))


def test_an_attachment_is_only_ever_a_download(site, tmp_path):
    source = write(
        tmp_path / "class", {"ada/sums.py": "", "ada/plan.svg": "<svg/>", "bob/sums.py": ""}
    )
    (tmp_path / "private.png").write_text("private")
    (source / "ada" / "a link.png").symlink_to(tmp_path / "private.png")
    app = site([pupil("ada"), pupil("bob")], source=source)
    folder = f"{app.assignment}/mark/attachments/{key_of('ada')}"
    response = app.get(f"{folder}/0")
    assert response.text == "<svg/>"
    assert response.headers["Content-Disposition"].startswith("attachment")
    assert "sandbox" in response.headers.getlist("Content-Security-Policy")
    assert app.get(f"{folder}/1").status_code == 400


def test_markdown_keeps_the_signs_of_python():
    html = markdown("`a` *b* __init__ and 2*x*y or f(x)*g*h")
    assert html == "<p><code>a</code> <em>b</em> __init__ and 2*x*y or f(x)*g*h</p>\n"


def test_painting_keeps_every_line_in_its_place():
    code = '\n\ndef f():\n    """<a>\n\n    b"""\n\treturn "$?\n\x0c'
    lines = paint("a.py", code)
    assert '<span class="keyword">def</span>' in lines[2]
    assert [Markup(line).striptags() for line in lines] == [
        " ".join(line.split()) for line in code.split("\n")
    ]
