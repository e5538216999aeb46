"""Arguments for a function that has no example: the likeliest ones on which it runs well."""

import ast
import itertools
from collections.abc import Callable, Iterator, Sequence

from bareme.exercises.deriving.arguments.palette import Sort
from bareme.exercises.deriving.calls import Arguments
from bareme.exercises.deriving.subjects import Subject
from bareme.protocol.literals import literal
from bareme.protocol.observation import TOO_LONG, CallObservation
from bareme.source_text.syntax import is_docstring, statements_in

_MOST_COMBINATIONS, _MOST_ENDLESS = 150, 20
_SAMPLES = 4
_WEIGHT_OF_RUNNING, _WEIGHT_OF_LINES, _WEIGHT_OF_VARIETY = 8, 3, 4
_BEST_RUN = _WEIGHT_OF_RUNNING + _WEIGHT_OF_LINES + _WEIGHT_OF_VARIETY


def guessed_arguments(
    subject: Subject,
    choices: Sequence[list[tuple[float, Sort]]],
    observe: Callable[[Arguments], CallObservation],
) -> tuple[list[Arguments], str]:
    """Tries the likeliest sorts of value for each parameter (`choices`), and gives the calls of the
    best combination. If none runs, it gives no call and the likeliest error."""
    best, best_score, errors = list[Arguments](), 0.0, list[str]()
    for odds, sorts in itertools.islice(_likeliest_first(choices), _MOST_COMBINATIONS):
        if (best and odds + _BEST_RUN <= best_score) or errors.count(TOO_LONG) > _MOST_ENDLESS:
            break
        ran: list[tuple[Arguments, CallObservation]] = []
        for rank, arguments in enumerate(_samples(sorts)):
            seen = observe(arguments)
            if not seen.error:
                ran.append((arguments, seen))
                continue
            errors.append(seen.error)
            if rank and not ran:
                break
        if ran and (score := odds + _quality(subject, ran)) > best_score:
            best, best_score = [arguments for arguments, _seen in ran], score
    if missing := [error for error in errors if error.startswith("NameError")]:
        return [], missing[0]
    # An argument of the wrong sort hides the real obstacle.
    errors.sort(key=lambda error: error.startswith(("TypeError", "AttributeError")))
    return best, "" if best else next(iter(errors), "")


def _likeliest_first(
    choices: Sequence[list[tuple[float, Sort]]],
) -> list[tuple[float, tuple[Sort, ...]]]:
    combinations: list[tuple[float, tuple[Sort, ...]]] = [(0, ())]
    for options in choices:
        longer = ((a + b, (*sorts, sort)) for a, sorts in combinations for b, sort in options)
        combinations = sorted(longer, key=lambda pair: -pair[0])[:_MOST_COMBINATIONS]
    return combinations


def _samples(sorts: Sequence[Sort]) -> Iterator[Arguments]:
    columns = []
    for rank, sort in enumerate(sorts):
        earlier = sum(other.samples == sort.samples for other in sorts[:rank])
        values = sort.others if earlier % 2 and sort.others else sort.samples
        shift = earlier // 2 if sort.others else earlier
        columns.append([values[(n + shift) % len(values)] for n in range(_SAMPLES)])
    return zip(*columns, strict=True) if columns else iter([()] * _SAMPLES)


def _quality(subject: Subject, ran: list[tuple[Arguments, CallObservation]]) -> float:
    """Rates arguments: good ones raise nothing, reach every line, and get different results."""
    statements = (n for n in statements_in(subject.node) if isinstance(n, ast.stmt))
    lines = {n.lineno for n in statements if n is not subject.node and not is_docstring(n)}
    reached = lines & set().union(*(seen.lines for _arguments, seen in ran))
    effects = {_effect(arguments, seen) for arguments, seen in ran} - {""}
    return (
        _WEIGHT_OF_RUNNING * len(ran) / _SAMPLES
        + _WEIGHT_OF_LINES * len(reached) / max(len(lines), 1)
        + _WEIGHT_OF_VARIETY * (len(effects) > 1 or subject.is_constructor)
    )


def _effect(arguments: Arguments, seen: CallObservation) -> str:
    """Sums up what a call did. It is empty if the call only gave back an argument, as sorting a
    sorted list does."""
    given = {literal(argument, repr) for argument in arguments}
    values = [value for _view, value in seen.result if value not in given and value != "None"]
    changes = [seen.after[name] for name in seen.changed]
    effects = values, changes, seen.printed, seen.drawing if seen.points > 1 else ""
    return repr(effects) if any(effects) else ""
