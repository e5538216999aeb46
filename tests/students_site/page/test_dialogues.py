"""An imported script, under Check."""

import pytest
from courses import bareme, write
from students_site.browsing import Student

pytestmark = [pytest.mark.slow, pytest.mark.repeat]

AGE = '''
    """Demander un âge.

    Âge ? 30
    majeur
    """
    print("majeur" if int(input("Âge ? ")) >= 18 else "mineur")
'''


def test_a_dialogue_is_shown_beside_the_expected_one(browser, publish, tmp_path):
    write(tmp_path, {"age.py": AGE, "poem.py": "print('Roses are red,')\nprint('so is ketchup')"})
    assert bareme("import", "age.py", "poem.py", cwd=tmp_path).returncode == 0
    student = Student(browser, publish(tmp_path, "dialogues", "--lang=fr").address)
    student.choose("age")

    def checked(code):
        student.write("age.py", code)
        return student.check()["test_age.py::test_age_1"], student.page.inner_text("#report")

    assert checked("print('Ton âge :')\nn = input()\nprint('MAJEUR')")[0] == "pass"
    verdict, shown = checked("a = input('a')\nb = input('<b>')\nprint('majeur')")
    assert verdict == "wrong_answer"
    assert "une question de trop" in shown and "≠ <b>" in shown
    assert "au lieu de" in checked("n = input()\nprint('Tu es majeur')")[1]
    assert "continue à poser" in checked("while True:\n try: n = input()\n except: pass")[1]
