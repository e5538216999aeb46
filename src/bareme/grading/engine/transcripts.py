"""The calls that each check makes when the reference answers."""

from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.runs.runner import rehearser
from bareme.protocol.showing import without_addresses


def transcripts(prepared: PreparedExercise) -> dict[str, str]:
    """The calls of each check, by its id, as Python with one call a line."""
    checks = [check for check in prepared.runnable if check.calibrated]
    with prepared.for_one_program():
        endings = rehearser(prepared).closer_look(checks, folder=prepared.whole_folder).endings
    return {id: without_addresses(ending.last_call.text) for id, ending in endings.items()}
