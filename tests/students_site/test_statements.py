"""A statement as the site shows it."""

import json
import re

import pytest
from courses import write
from students_site.small_course import COURSE

from bareme.course.loading import load_exercises
from bareme.kit.contents import statement_files
from bareme.kit.site.markup import as_html
from bareme.kit.site.statements import render


def shown(markdown):
    return str(as_html(markdown, {"own.png": "site/own.png"}.get))


@pytest.mark.parametrize(
    "markdown",
    [
        "$x_1 * y_1 * x^2$",
        "$ x^2 $",
        "text\n$$x^2$$\ntext",
        "$$\nx^2\n$$",
        r"\begin{align} y &= x^2 \\ z &< \mbox{a b} \in \R \end{align}",
        '<div class="alert">\nIf $a<b$, then $x^2$\n</div>',
    ],
)
def test_a_formula_is_drawn(markdown):
    assert "<msup><mi>x</mi><mn>2</mn></msup>" in shown(markdown) and "$" not in shown(markdown)


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("From $5 to $10", "From $5 to $10"),
        ("5 $ ou 10 $", "5 $ ou 10 $"),
        ("`$a$`", "$a$"),
        ("<pre>$a$</pre>", "$a$"),
        (r"$\unknown{x}$", r"\unknown{x}"),
        ("It prints <class 'int'>, <name>", "It prints &lt;class 'int'&gt;, &lt;name&gt;"),
        ("![a tree](attachment:lost.png)", "a tree"),
        ("Use <img src=x>", "Use &lt;img src=x&gt;"),
    ],
)
def test_what_is_neither_a_formula_nor_a_tag_is_read_as_typed(markdown, text):
    assert re.sub("<.*?>", "", shown(markdown)).strip() == text


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>HARM</script><style>HARM</style><!-- HARM -->",
        '<b onclick="HARM" id="HARM" class="HARM" style="position: HARM">a</b>',
        '<a href="javascript:HARM">a</a> <a href="data:text/html,HARM">b</a> [c](#HARM)',
        '<p style="background: url(//far.invalid/HARM)">a</p>',
        '<img src="own.png" srcset="//far.invalid/HARM" onerror="HARM">',
    ],
)
def test_nothing_runs_or_takes_over_the_page(markdown):
    assert "HARM" not in shown(markdown)


def test_html_is_kept_and_stays_inside_the_statement():
    html = shown('</article></div><center><img src="own.png" width=8><font color="red">a')
    assert html.strip() == (
        '<center><img width="8" src="site/own.png"><font color="red">a</font></center>'
    )


@pytest.mark.parametrize("tag", ["img", "iframe", "video"])
def test_what_another_host_has_becomes_a_link(tag):
    html = shown(f'<{tag} src="https://far.invalid/a"></{tag}>')
    assert '<a href="https://far.invalid/a"' in html and "src=" not in html


def test_a_notebook_is_its_own_statement_and_each_cell_has_its_own_picture(tmp_path):
    def pasted(data):
        source, attachments = (
            "![](attachment:my%20image.png)",
            {"my image.png": {"image/png": data}},
        )
        return {"cell_type": "markdown", "source": source, "attachments": attachments}

    asking = {"cell_type": "markdown", "source": "## 1\nIn lab.ipynb.\n\n*Write your answer here.*"}
    notebook = json.dumps({"cells": [pasted("AAAA"), pasted(["BB\n", "BB"]), asking]})
    write(tmp_path, COURSE | {"student_template/lab/lab.ipynb": notebook})
    (tmp_path / "graders/lab/statement.md").unlink()
    html = render(load_exercises(tmp_path, ["lab"])[0], "", has_tabs=True)
    assert re.findall(r'src="data:image/png;base64,(\w+)"', html) == ["AAAA", "BBBB"]
    assert "In lab.py." in html and "Write your answer in <code>lab.md</code>." in html


def test_a_kits_statement_has_its_pasted_pictures_beside_it(tmp_path):
    files = statement_files(load_exercises(write(tmp_path, COURSE), ["lab"])[0])
    [picture] = re.findall(r"!\[image.png\]\((.*)\)", files["statement.md"].decode())
    assert picture.endswith(".gif") and files[picture].startswith(b"GIF89a")
