"""A report as HTML, with what `bareme check` says. It is built as a tree, so text stays text."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from bareme.classwork.outputs import feedback
from bareme.model import scoring
from bareme.model.display import is_all_for_later, show_location
from bareme.model.report import Check, Location, Note, Question, Report
from bareme.model.svg import svg_of
from bareme.support.i18n import _
from bareme.support.text import abridged, printable

_LONGEST_VALUE = 2000


def as_html(report: Report) -> str:
    report = scoring.for_student(report)
    [exercise] = report.exercises
    parts = [_total(exercise.questions), *map(_note, report.notes)]
    parts += map(_question, feedback.shown_questions(exercise.questions))
    return tostring(_tag("div", "", *parts), encoding="unicode", method="html")


def _tag(name: str, classes: str, *content: Element | str, **attributes: str) -> Element:
    """An element whose text is printable. An attribute such as data-line is given as data_line."""
    element = Element(name, {key.replace("_", "-"): value for key, value in attributes.items()})
    if classes:
        element.set("class", classes)
    for part in content:
        if isinstance(part, Element):
            element.append(part)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + printable(part)
        else:
            element.text = (element.text or "") + printable(part)
    return element


def _prose(text: str) -> list[Element | str]:
    """What is between backticks is set as code."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        return [text]
    return [_tag("code", "", piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _total(questions: list[Question]) -> Element:
    earned, worth, left_out = feedback.totals_of(questions)
    total = _tag("div", "total", role="status")
    if worth:
        title = _("Automatic points: {points}").format(points=feedback.out_of(earned, worth))
        bar = _tag("progress", "", value=str(earned), max=str(worth), aria_hidden="true")
        total.extend([_tag("h2", "", title), bar])
    else:
        total.append(_tag("h2", "", _("This page gives no points for this exercise")))
    total.extend([_tag("p", "quiet", sentence) for sentence in left_out])
    return total


def _note(note: Note) -> Element:
    place = [_place(note.location)] if note.location else []
    return _tag("div", "notice words", *_prose(note.message), *place)


def _place(location: Location) -> Element:
    source = [_tag("code", "", location.source)] if location.source else []
    where = {"data_file": location.file, "data_line": str(location.line)}
    return _tag("button", "place", show_location(location), *source, **where)


def _question(shown: feedback.ShownQuestion) -> Element:
    question, reason = shown.question, shown.reason
    if is_all_for_later(question):
        reason = _("This page cannot tell whether your answer is right. Try it yourself with Run.")
    points = feedback.out_of(question.score, question.max_score) if shown.has_points else ""
    title = _tag("span", "title", *_prose(shown.title), _tag("span", "status", shown.status))
    summary = _tag("summary", "", title, _tag("span", "points", points))
    details = _tag("details", f"question {question.status}", summary, data_question=question.id)
    details.extend([_tag("p", "quiet", remark) for remark in (reason, shown.lending) if remark])
    details.extend([_failure(failure) for failure in shown.failures])
    if shown.not_failed:
        details.append(_tag("ul", "others", *map(_line, shown.not_failed)))
    if is_all_for_later(question) or any(c.failed or c.pictures for c in question.checks):
        details.set("open", "")
    return details


def _line(check: Check) -> Element:
    """A check that needs no explanation of its own."""
    line = _tag("li", "", *_prose(feedback.title_of(check)))
    line.attrib |= {"data-check": check.id, "data-verdict": check.verdict}
    if not check.failed:
        line.extend(list(_pictures(check)))
    return line


def _failure(failure: feedback.ShownFailure) -> Element:
    check = failure.check
    tags = _tag("small", "quiet", f" ({'; '.join(failure.tags)})")
    parts = [_tag("h3", "", *_prose(check.title), tags)]
    if failure.explanation:
        parts += _explanation(failure.explanation)
    parts += _pictures(check)
    if failure.others:
        parts.append(_tag("p", "quiet", failure.about_the_others))
        parts.append(_tag("ul", "others", *map(_line, failure.others)))
    classes = "check advice" if check.is_advice else "check"
    return _tag("div", classes, *parts, data_check=check.id, data_verdict=check.verdict)


def _pictures(check: Check) -> Iterator[Element]:
    if check.pictures:
        drawn = check.pictures.drawn
        both = {_("Drawn"): drawn, _("Expected"): check.pictures.expected or drawn}.items()
        figures = (
            _tag("figure", "", svg_of(p, name), _tag("figcaption", "", name)) for name, p in both
        )
        yield _tag("div", "pictures", *figures)


def _explanation(explanation: feedback.FailureView) -> Iterator[Element]:
    yield _tag("p", "words", *_prose(explanation.message))
    values = _tag("dl", "")
    for label, value in explanation.call_and_values:
        shown = _tag("pre", "", abridged(value, _LONGEST_VALUE))
        values.extend([_tag("dt", "", label), _tag("dd", "", shown)])
    if len(values):
        yield values
    if explanation.comparison:
        yield _tag("pre", "comparison", explanation.comparison, tabindex="0")
    if explanation.location:
        yield _place(explanation.location)
    if explanation.hint:
        yield _tag("p", "hint words", *_prose(_("Hint: {hint}").format(hint=explanation.hint)))
