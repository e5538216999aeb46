"""Finding hidden data in a table or a file that public tests also use.

A word or a number is suspect when hidden checks exchange it with the reference and public ones do
not. We blank it out and run again: it is hidden data if only the hidden checks notice.
"""

import re
from collections.abc import Iterable

from bareme.grading.engine.folder import WorkingFolder
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.preparing.calibration import rehearsed_checks
from bareme.grading.engine.runs.runner import Runner
from bareme.model.exercise import Files
from bareme.protocol.showing import without_addresses
from bareme.source_text.public_tests.redacting import SharedData
from bareme.support.i18n import _

_MOST_TRIED_ONE_BY_ONE = 12
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})|\\.")
_NOT_DATA = {"true", "false", "null"}

_Exchanges = dict[str, tuple[bool, set[str]]]
"""By check: whether it passed, and the words and numbers that it gave to the code or got back."""


def without_hidden_data(
    prepared: PreparedExercise, public: WorkingFolder
) -> tuple[Files, list[str]]:
    """The grader's files with that data blanked out, and a sentence for each that held some."""
    exercise, grader = prepared.exercise, prepared.whole_folder.grader
    # The student's code has to read some files: what those hold is no secret.
    shared = SharedData(grader, public.grader.keys() - set(prepared.read_by_code), prepared.checks)
    if not shared.tokens:
        return grader, []
    runner = Runner(prepared, prepared.reference, is_rehearsal=True)
    checks = rehearsed_checks(runner)
    hidden = {check.id for check in checks if check.hidden}

    def exchanges(blanked: set[str]) -> tuple[_Exchanges, _Exchanges]:
        """What the public checks and the hidden ones exchange, with some tokens blanked."""
        record = runner.closer_look(checks, folder=WorkingFolder(exercise, shared.without(blanked)))
        every = {
            id: (ending.has_passed, _tokens(record.seen("values", [id])))
            for id, ending in record.endings.items()
        }
        return {id: every[id] for id in every.keys() - hidden}, {id: every[id] for id in hidden}

    in_public, in_hidden = exchanges(set())
    suspects = (_union(in_hidden) - _union(in_public) - _NOT_DATA) & shared.tokens
    if not suspects:
        return grader, []
    public_after, hidden_after = exchanges(suspects)
    if public_after != in_public:
        longest = sorted(suspects, key=lambda token: (-len(token), token))[:_MOST_TRIED_ONE_BY_ONE]
        suspects = {token for token in longest if exchanges({token})[0] == in_public}
        public_after, hidden_after = exchanges(suspects)
    secrets = suspects - _union(hidden_after)
    if public_after != in_public or not secrets:
        return grader, []
    message = _(
        "{file}, line {line}: public tests use this data, and a part of it is only for hidden "
        "ones. Move that part to a variable or a file of its own."
    )
    places = shared.first_lines(secrets).items()
    flaws = [message.format(file=f"graders/{exercise.id}/{f}", line=line) for f, line in places]
    return shared.without(suspects), flaws


def _tokens(values: Iterable[str]) -> set[str]:
    """The words and numbers in some JSON texts, which may be cut short."""
    text = _ESCAPE.sub(lambda found: chr(int(found[1] or "20", 16)), " ".join(values))
    return set(re.findall(r"\w+", without_addresses(text)))


def _union(exchanges: _Exchanges) -> set[str]:
    return {token for _has_passed, tokens in exchanges.values() for token in tokens}
