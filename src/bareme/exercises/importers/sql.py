"""A correction made of numbered SQL queries, beside its database or below its script."""

import re
from pathlib import Path

from bareme.course.queries import SUFFIXES, question_id
from bareme.exercises.importers.language import for_students
from bareme.exercises.importers.sketch import Sketch, Unusable, id_from
from bareme.exercises.importers.statements import STATEMENT, title_in
from bareme.model.definition import Definition, QuestionSpec
from bareme.source_text.sql.numbering import Section, sections_of
from bareme.support.decoding import decode
from bareme.support.i18n import _

_DECORATION = " \t-/*#="
_QUERY = re.compile(r"\b(?:SELECT|INSERT|UPDATE|DELETE|CREATE)\b|\bselect\b.*\bfrom\b")


def is_correction(path: Path) -> bool:
    """Whether the file has numbered queries. A script that builds a database may have numbered
    parts too, but asks nothing."""
    if path.suffix.lower() != ".sql" or not path.is_file():
        return False
    sections = sections_of(decode(path.read_bytes()))
    numbered = (s.text for section in sections if section.label for s in section.statements)
    return any(re.match(r"(?i)select|with|update|delete", text) for text in numbered)


def read(path: Path) -> Sketch:
    data = path.read_bytes()
    preamble, *sections = sections_of(decode(data))
    if not any(section.statements for section in sections):
        raise Unusable(_("it has no numbered query; write -- 1 above the first, and so on"))
    is_self_contained = _builds_a_database(preamble)
    if is_self_contained:
        database, content = path.with_name(_("database.sql")), preamble.text.encode()
    else:
        database = _database_beside(path)
        content = database.read_bytes()
    id = id_from(path.stem) or id_from(database.stem) or "sql"
    file = f"{id}.sql" if f"{id}.sql" != database.name.lower() else "queries.sql"
    title = title_in("\n".join(_comments(preamble)), id)
    sketch = Sketch(id, Definition(title, [file], database=[database.name]))
    asked = {section.label: _wording(section) for section in sections if section.statements}
    template = (
        f"-- Question {label}\n" + "".join(f"-- {line}\n" for line in lines)
        for label, lines in asked.items()
    )
    with for_students():
        instruction = _(
            "Write each query under its number in `{file}`. The database is `{database}`."
        )
    parts = [f"# {title}", instruction.format(file=file, database=database.name)]
    parts += [f"## Question {label}\n\n{' '.join(lines)}".strip() for label, lines in asked.items()]
    sketch.definition.questions = {question_id(label): QuestionSpec(points=1) for label in asked}
    sketch.reference = {file: data}
    sketch.template = {file: "\n\n".join(template).encode(), database.name: content}
    sketch.grader = {STATEMENT: ("\n\n".join(parts) + "\n").encode()}
    if is_self_contained:
        sketch.guesses.append(_("What comes before the first number makes the database."))
        return sketch
    sketch.used = {database}
    sketch.guesses.append(_("The database is {file}.").format(file=database.name))
    if preamble.statements:
        sketch.warnings.append(_("What comes before the first number is not run."))
    return sketch


def _builds_a_database(section: Section) -> bool:
    verbs = {statement.text.split()[0].lower() for statement in section.statements}
    return {"create", "insert"} <= verbs


def _database_beside(path: Path) -> Path:
    """The database that the queries are about: a database file rather than the script that made it,
    and a namesake rather than another."""
    found = [p for p in path.parent.iterdir() if p.suffix.lower() in SUFFIXES and p.is_file()]
    scripts = [p for p in found if p.suffix.lower() == ".sql"]
    found = [p for p in found if p not in scripts] or [
        script
        for script in scripts
        if script != path
        and not is_correction(script)
        and re.search(r"(?i)create\s+table", decode(script.read_bytes()))
    ]
    found = [p for p in found if p.stem.lower() in path.stem.lower()] or found
    if len(found) != 1:
        raise Unusable(
            _("put exactly one database beside it: a .db file, or the .sql script that makes it")
        )
    return found[0]


def _comments(section: Section) -> list[str]:
    """The lines above its first statement. Those below may give the result away."""
    above = section.text
    if section.statements:
        verb = re.escape(section.statements[0].text.split()[0])
        above = re.split(rf"(?m)(?:^|\*/|\d[.)])[ \t]*{verb}\b", above)[0]
    return list(filter(None, (line.strip(_DECORATION) for line in above.split("\n"))))


def _wording(section: Section) -> list[str]:
    """What the comments ask, without the number, and up to any query that they hold."""
    text = re.sub(r"^\D*\d[\w.]*[ \t)°:.-]*", "", "\n".join(_comments(section)))
    return [line for line in _QUERY.split(text)[0].split("\n") if line]
