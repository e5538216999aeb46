"""Students' names in the app: their order, telling namesakes apart, and hiding them."""

import html
import re

import pytest
from markupsafe import Markup
from outputs.classroom import CODE, failed, give, member, pupil, save, why
from outputs.made_up_review import save_review

from bareme.app.keys import key_of
from bareme.app.marking.anonymity import Mask
from bareme.classwork.results.marks import AnswerId, Mark
from bareme.model.report import Note
from bareme.model.submission import SourceFile


def heading(app, address):
    page = app.get(address.removeprefix("/secret"), follow_redirects=True).text
    return re.search(r"<h1>(\w+)", page)[1], page


def follow(app, page, id):
    return heading(app, html.unescape(re.search(rf'id="{id}"[^>]* href="(.*?)"', page)[1]))


def rail(page):
    return re.findall(r"<span>(.*?)</span>", page.partition('id="rail"')[2].partition("</nav>")[0])


def test_marking_follows_the_class_list(site, tmp_path):
    pupils = [pupil(id, answer=id) for id in ("Ada", "Bob", "Cy", "Dan")]
    app = site(pupils, roster=save(tmp_path / "class.csv", "Dan\nEve\nAda\nCy\n"))
    name, page = heading(app, f"{app.assignment}/mark/")
    assert (name, rail(page)) == ("Dan", ["Dan", "Ada", "Cy", "Bob"])
    assert [follow(app, page, id)[0] for id in ("next", "next-student")] == ["Ada", "Ada"]
    assert follow(app, page, "previous")[0] == "Bob"
    give(app.store, why("Ada"), Mark(1))
    for expected in ("Cy", "Bob", "Dan"):
        name, page = follow(app, page, "waiting")
        assert name == expected
    assert heading(app, app.address(why("Cy"), "next") + "&by=student")[0] == "Bob"
    assert heading(app, app.address(AnswerId("Bob", "sums", "double"), "next"))[0] == "Dan"


def test_namesakes_are_told_apart(site, out):
    pupils = [pupil(f"roy_{n}", 0, name="Bob Roy", number=n) for n in ("12", "31")] + [pupil("Cy")]
    app, names = site(pupils), ["Bob Roy (12)", "Bob Roy (31)", "Cy"]
    save_review(out, pupils)
    assert rail(app.get(app.address(why("Cy"))).text) == names
    printout = app.get(f"{app.assignment}/hand-back/printout").text
    assert re.findall(r"<h1>(.*?)</h1>", printout) == names
    assert re.findall(r'<td class="quiet">(.*?)</td>', printout) == names
    review = app.get(f"{app.assignment}/review/").text
    assert set(re.findall(r">(Bob Roy.*?)</a>", review)) == set(names[:2])


def test_no_command_line_option_is_shown(site):
    app = site([pupil("ada")])
    assert " --" not in app.get(app.address(why("ada"))).text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("# Nom : Toto", "# Nom : •••"),
        ("#prénom: titi", "#prénom: •••"),
        ("# Classe : 1G3 - NOM et Prénom : T. Titi", "# Classe : 1G3 - NOM et Prénom : •••"),
        ('"""Élève : Toto"""', '"""Élève : •••"""'),
        ("@author: tt42", "@author: •••"),
        ('__author__ = "tt42"', '__author__ = "•••"'),
        ("**Name:** Toto", "**Name:** •••"),
        ('prenom = "marie"', 'prenom = "•••"'),
        ("# Marie-Rose Anne de la Tour du Pin", "# •••"),
        ("print('pin marie', MarieTour)", "print('•••', •••)"),
        ("x = 1  # merci Marie", "x = 1  # merci •••"),
        ("C:/Users/tt42/a.csv", "C:/Users/•••/a.csv"),
        *[
            (code, code)
            for code in (
                "    name: str",
                "    eleve: Eleve",
                "    nom : le nom du joueur",
                "# nom : str",
                "# Nom du fichier : a.csv",
                'nom = input("Nom : ")',
                "rose = tour + 1  # le tour de la boucle",
            )
        ],
    ],
)
def test_a_signature_is_hidden_and_code_is_not(text, shown):
    _report, submission = pupil("s1", name="DE LA TOUR DU PIN Marie-Rose Anne")
    assert Mask(submission)(Markup.escape(text)) == Markup.escape(shown)


def test_no_name_is_left_in_the_page(site):
    notes = [
        Note("nested", "The work was found in devoir de zoe.", attention=True),
        Note("other-version", "Another version is in: zzola_v2.py.", attention=True),
        Note("team", "Handed in for Les Castors.", attention=True),
    ]
    code = f'"""\nNom : Zézette\n"""\n# Hugo Victor, avec Jules Verne\nimport zoe_outils\n{CODE}'
    check = failed()
    check.feedback.location.file = "devoir de zoe/Zola.py"
    details = {"code": code, "notes": notes, "answer": "So.\n\n**Prénom :** Zézette\n\n*Zoé*"}
    zoe = member("zola", "Les Castors", 0, name="ZOLA Zoé", checks=[check], **details)
    files = zoe[1].work["sums"].files
    files["sums.py"].origin = check.feedback.location.file
    files["zoe_outils.py"] = SourceFile("x = 1\n", "zoe_outils.py")
    hugo = member("hugo", "Les Castors", 0, name="HUGO Victor", **details)
    app, id = site([zoe, hugo, pupil("jv", name="Jules Verne")]), AnswerId("zola", "sums", "double")
    seen = app.store.answer(id).version
    app.mark(id, comment="Bien, Zoé", pin="Non, Zoé", file="sums.py", line="1")
    app.post("/preferences", hide_names="yes")
    texts = [
        app.get(app.address(each)).text
        for each in (id, why("zola"), id._replace(exercise="", question="bonus"))
    ]
    texts.append(app.mark(id, score="1", seen=seen).json["error"])
    assert re.findall(r"(?i)zo[eé]|zola|zézette|hugo|victor|verne|castors", "".join(texts)) == []
    assert "n + n" in Markup(texts[0]).striptags()

    # What is edited behind the mask keeps its names.
    app.mark(id, comment="Très bien, •••", pin="Oui, •••", file="sums.py", line="1")
    app.mark(id, pin="Why?", file=key_of("zoe_outils.py"), line="1")
    mark = app.store.answer(id).mark
    assert mark.comment == "Très bien, Zoé"
    assert [pin.text for pin in mark.line_comments] == ["Oui, Zoé", "Why?"]


def test_each_name_comes_back_to_its_place_in_a_comment():
    mask = Mask(pupil("z", name="Zoé Zola")[1], [pupil("v", name="Victor Hugo")[0].student])
    assert mask.unmasked("et merci à •••", "Bien, Victor, et merci à Zoé") == "et merci à Zoé"


def test_paper_tells_a_student_from_an_absent_namesake(site, tmp_path):
    roster = save(tmp_path / "class.csv", "name,number\nBob Roy,12\nROY Bob,31\n")
    app = site([pupil("31", name="Bob Roy")], roster=roster)
    assert "<h1>Bob Roy (31)</h1>" in app.get(f"{app.assignment}/hand-back/printout").text
