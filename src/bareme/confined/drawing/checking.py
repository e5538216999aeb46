"""`bareme.same_drawing`, in the process that holds the tests."""

from collections.abc import Callable
from typing import Any

from bareme.check_runtime.current import RunningCheck
from bareme.confined.channel import Channel
from bareme.confined.drawing import asking
from bareme.confined.drawing.asking import Arguments
from bareme.confined.drawing.comparing import UNDECIDED, compare
from bareme.protocol.drawing import Drawing, DrawingDifference, from_text
from bareme.protocol.stop import Stop
from bareme.protocol.values import NotPlain, thaw
from bareme.support.i18n import N_, _

_SCRIPTS = ".same_drawing"
"""The path under which a whole file is asked for."""
_BY_CHANCE = N_("The correction draws by chance, so the pictures cannot be compared.")
_TOO_LARGE = N_("The correction's drawing has too many points to be compared.")
_UNDECIDED = N_(
    "The correction has an image, an arrow, a line across the plot or a plot in three dimensions,"
    " and this answer does not have exactly the same."
)


class DrawingCheck:
    """Has the student's code draw, and judges the result against the reference's.

    `on_sheet` does one of `sheet.ACTIONS` beside the student's code. `show` is given what they
    drew, what was expected, and the difference.
    """

    def __init__(
        self,
        check: RunningCheck,
        channel: Channel,
        on_sheet: Callable[..., Any],
        show: Callable[[Drawing, Drawing, DrawingDifference], None],
    ) -> None:
        self._check, self._channel, self._on_sheet, self._show = check, channel, on_sheet, show
        self._expected_for: dict[Drawing, Drawing] = {}

    def of_script(self, file: str, input: str = "") -> None:
        answer = self._check.ask_reference(_SCRIPTS, asking.as_call("script", file, input))
        self._judge(answer, lambda: self._check.run_script(file, input, ()), is_script=True)

    def of_function(self, function: Any, given: dict[int | str, Any]) -> Any:
        check = self._check
        try:
            arguments = Arguments.of(given, check.imported_name)
            call = asking.as_call("function", tuple(arguments))
        except NotPlain as error:
            raise check.halt(Stop("fault", f"same_drawing: a {error} is not plain data")) from None
        answer = check.ask_reference(f".{check.imported_name(function)}", call)

        def draw() -> Any:
            values = arguments.made(self._on_sheet)
            values |= {key: given[key] for key, _library, _name in arguments.functions}
            return asking.drawn_by(function, values, check.calling)

        return self._judge(answer, draw, is_script=False)

    def _judge(self, answer: str, draw: Callable[[], Any], is_script: bool) -> Any:
        text, chance = thaw(answer)
        expected = from_text(text)
        if chance == "figure":  # an answer that draws its lots as the reference does then passes
            self._on_sheet("seed", asking.SEED)
        self._on_sheet("lay", is_script)
        try:
            result = draw()
        except (Exception, SystemExit):
            self._show(self._take(), expected, DrawingDifference("other"))
            raise
        drawn = self._take()
        self._channel.tell("observed", "compared")
        difference = compare(drawn, expected, minds_style=not chance)
        doubt = _doubt(expected, chance, difference)
        if doubt and not drawn.is_blank:
            self._show(drawn, expected, DrawingDifference())
            raise self._check.halt(Stop("ask_teacher", doubt))
        earlier = self._expected_for.setdefault(drawn, expected)
        # Otherwise, accepting a drawing that is moved would accept one that ignores its position.
        if difference.variants and compare(earlier, expected, not chance) != DrawingDifference():
            difference = DrawingDifference("unchanged")
        self._show(drawn, expected, difference)
        if difference.fault:
            raise AssertionError("not the expected drawing")
        for name in difference.variants:
            self._check.note_variant(name)
        return result

    def _take(self) -> Drawing:
        return from_text(self._on_sheet("take"))


def _doubt(expected: Drawing, chance: asking.Chance, difference: DrawingDifference) -> str:
    """Why only the teacher can mark this answer, if that is so."""
    if expected.is_cut:
        return _(_TOO_LARGE)
    if chance == "figure" and difference != DrawingDifference():
        return _(_BY_CHANCE)
    return _(_UNDECIDED) if difference == UNDECIDED else ""
