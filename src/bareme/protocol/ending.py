"""How a test ended, whichever process ran it. Verdicts and feedback are made from this alone."""

from typing import Any, Literal, NamedTuple, get_args

from bareme.protocol.messages import SourceLine
from bareme.protocol.showing import ShownValue, show
from bareme.protocol.stop import Cause, Explanation, Stop, as_line
from bareme.protocol.values import NotPlain, freeze, thaw
from bareme.protocol.variants import MOST_VARIANTS, Variant

_MAX_FROZEN = 100_000
_MAX_TEXT = 4000

FailureKind = Literal[
    "assertion",
    "raised",  # by the student's code
    "tripped",  # the test could not use what it got
    "broken",  # the test names something that does not exist
    "skipped",
    "unexplained",  # a closer look did not meet the same failure
]


class Failure(NamedTuple):
    """Why a test failed. `compared` has the actual and expected values, if the assertion had
    both."""

    kind: FailureKind
    error: str = ""
    traceback: str = ""
    teachers_words: str = ""
    condition: str = ""
    not_raised: str = ""
    compared: tuple[Any, ...] = ()
    explanation: Explanation | None = None


class LastCall(NamedTuple):
    """The last thing that a test asked of the student's code.

    `text` is Python that makes the call again, and `callee` the function that it ran. `comparison`
    shows its dialogue beside the expected one.
    """

    text: str = ""
    callee: str = ""
    result: Any = None
    is_returned: bool = False  # by a call, rather than read from an attribute
    has_printed: bool = False
    returned_from: SourceLine | None = None
    comparison: str = ""


class Ending(NamedTuple):
    """How one test ended. With neither a failure nor a stop, it passed.

    `credit` is the share of its points that the test itself chose to give. `seconds` are of CPU,
    and `idle_seconds` are the rest of the time that it took. `remark` is for the student.
    """

    failure: Failure | None = None
    stop: Stop | None = None
    last_call: LastCall = LastCall()
    credit: float | None = None
    seconds: float = 0.0
    idle_seconds: float = 0.0
    remark: str = ""
    variants: tuple[Variant, ...] = ()

    @property
    def cause(self) -> Cause | None:
        """What stopped it, if anything did."""
        return self.stop.cause if self.stop else None

    @property
    def explanation(self) -> Explanation | None:
        """The student's exception, if that is why it failed."""
        return self.failure.explanation if self.failure else None

    @property
    def is_skipped(self) -> bool:
        return bool(self.failure and self.failure.kind == "skipped")

    @property
    def share(self) -> float:
        """The share of the check's weight that it earns."""
        if self.stop or self.is_skipped:
            return 0.0
        if self.credit is not None:
            return self.credit
        return 0.0 if self.failure else 1.0

    @property
    def has_passed(self) -> bool:
        return not self.failure and self.share == 1


def pack(ending: Ending) -> tuple[Any, ...]:
    """An ending as plain tuples, for a notice."""
    failure, stop, call = ending.failure, ending.stop, ending.last_call
    return (
        _pack_failure(failure) if failure else None,
        (stop.cause, stop.detail, stop.line) if stop else None,
        (call.text, call.callee, _pack_value(call.result), *call[3:]),
        ending.credit,
        ending.seconds,
        ending.idle_seconds,
        ending.remark,
        tuple(map(tuple, ending.variants)),
    )


def unpack(packed: Any) -> Ending:
    """Reads what a confined process sent, which may be anything. Raises unless it fits."""
    failure, stop, call, credit, seconds, idle_seconds, remark, variants = packed
    text, callee, result, is_returned, has_printed, line, comparison = call
    if stop and stop[0] not in get_args(Cause):
        raise ValueError("not a cause")
    return Ending(
        _unpack_failure(failure) if failure else None,
        Stop(stop[0], _text(stop[1]), as_line(stop[2])) if stop else None,
        LastCall(
            _text(text),
            _text(callee),
            _unpack_value(result),
            bool(is_returned),
            bool(has_printed),
            as_line(line),
            _text(comparison),
        ),
        None if credit is None else max(0.0, min(1.0, float(credit))),
        float(seconds),
        float(idle_seconds),
        _text(remark),
        _unpack_variants(variants),
    )


def _unpack_variants(packed: Any) -> tuple[Variant, ...]:
    if len(packed) > MOST_VARIANTS or not all(0 < len(each[0]) <= MOST_VARIANTS for each in packed):
        raise ValueError("not variants")
    return tuple(Variant(tuple(map(_text, names)), *map(_text, texts)) for names, *texts in packed)


def _pack_failure(failure: Failure) -> tuple[Any, ...]:
    explanation = tuple(failure.explanation) if failure.explanation else None
    return (*failure[:6], tuple(map(_pack_value, failure.compared)), explanation)


def _unpack_failure(packed: Any) -> Failure:
    kind, error, traceback, words, condition, not_raised, compared, explanation = packed
    if kind not in get_args(FailureKind) or len(compared) not in (0, 2):
        raise ValueError("not a failure")
    return Failure(
        kind,
        _text(error),
        _text(traceback),
        _text(words),
        _text(condition),
        _text(not_raised),
        tuple(map(_unpack_value, compared)),
        Explanation.of(explanation) if kind == "raised" else None,
    )


def _text(value: Any) -> str:
    if type(value) is not str:
        raise ValueError("not text")
    return value[:_MAX_TEXT]


def _pack_value(value: Any) -> tuple[str, ...]:
    value = str(value) if isinstance(value, str) else value
    try:
        if len(frozen := freeze(value, _MAX_FROZEN // 5)) < _MAX_FROZEN:
            return (frozen,)
    except NotPlain:
        pass
    return show(value), type(value).__name__


def _unpack_value(packed: Any) -> Any:
    return thaw(packed[0]) if len(packed) == 1 else ShownValue(*map(_text, packed))
