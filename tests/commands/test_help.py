"""The command line itself speaks French."""

import re
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner
from courses import bareme

from bareme.cli import main
from bareme.support import i18n

ENGLISH = re.compile(
    r"\b(Usage|Commands|Error|Try|Show|default|the|is|not|Missing|Invalid|such|mean|requires|"
    r"FILE|DIRECTORY|DIR|PATH|TEXT|NAME|INTEGER|FLOAT|COMMAND|integer|float)\b"
)


@pytest.fixture(autouse=True)
def language_restored(monkeypatch):
    monkeypatch.setattr(i18n, "_language", "en")


def run(*arguments, locale="C"):
    return CliRunner().invoke(main, arguments, env={"LC_ALL": locale}, prog_name="bareme")


@pytest.mark.parametrize("command", ["", *main.commands])
def test_the_help_is_wholly_in_one_language(command):
    french = run(*command.split(), "--help", "--lang=fr").output
    assert "Utilisation" in french
    assert not ENGLISH.search(french), french
    assert french == run(*command.split(), "-h", locale="fr_FR.UTF-8").output
    english = " ".join(run(*command.split(), "--help").output.split())
    assert "Show this message" in english
    for option in main.commands.get(command, main).params:
        if isinstance(option, click.Option) and option.help:
            assert option.help[:20] in english
            assert option.help not in " ".join(french.split())


@pytest.mark.parametrize(
    "line",
    [
        "grad",
        "new",
        "new a b",
        "grade --job 2",
        "grade --jobs",
        "grade --jobs two",
        "grade --jobs 0",
        "grade --scale x",
        "grade --no-cache=1",
        "grade --roster .",
        "handout kit --ci travis",
        "check --json --github",
    ],
)
def test_option_errors_are_in_french(line):
    done = run("--lang", "fr", *line.split())
    assert (done.exit_code, "Erreur" in done.output) == (2, True)
    assert not ENGLISH.search(done.output), done.output


def test_the_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "bareme", "grade", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert set(re.findall(r"\| +bareme\.(\w+)", imported)) == {"cli", "support"}


def test_new_writes_a_sound_exercise_in_french(tmp_path):
    assert bareme("new", "voyelles", "--lang", "fr", cwd=tmp_path).returncode == 0
    text = "".join(path.read_text(encoding="utf-8") for path in tmp_path.glob("*/voyelles/*"))
    assert "ce que l'élève rend" in text
    assert not re.search("vowel|student|letter", text)
    assert bareme("verify", cwd=tmp_path).returncode == 0
