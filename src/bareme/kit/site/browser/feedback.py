"""A report as HTML, with what `bareme check` says. It is built as a tree, so text stays text."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from bareme.model import scoring
from bareme.model.display import (
    is_all_for_later,
    is_for_later,
    show_location,
    show_number,
    show_status,
)
from bareme.model.report import Check, ExerciseReport, Feedback, Location, Note, Question
from bareme.model.svg import svg_of
from bareme.support.i18n import _, ngettext
from bareme.support.text import printable

_MOST_SHOWN = 2000


def as_html(report: ExerciseReport, notes: list[Note]) -> str:
    parts = [_total(report.questions), *map(_note, notes)]
    explained: set[str] = set()
    parts += [_question(question, explained) for question in report.questions]
    return tostring(_tag("div", "", *parts), encoding="unicode", method="html")


def _tag(name: str, classes: str, *content: Element | str, **attributes: str) -> Element:
    """An attribute such as data-line is given as data_line."""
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


def _out_of(score: float | None, maximum: float) -> str:
    return f"{'?' if score is None else show_number(score)} / {show_number(maximum)}"


def _total(questions: list[Question]) -> Element:
    earned, worth = map(scoring.rounded, scoring.totals(q for q in questions if q.automatic))
    title = _("Automatic points: {points}").format(points=_out_of(earned, worth))
    bar = _tag("progress", "", value=str(earned), max=str(worth), aria_hidden="true")
    total = _tag("div", "total", role="status")
    if worth:
        total.extend([_tag("h2", "", title), bar])
    else:
        total.append(_tag("h2", "", _("This page gives no points for this exercise")))
    if rest := scoring.rounded(scoring.totals(q for q in questions if not q.automatic)[1]):
        message = _("Points that the teacher marks by hand: {points}")
        total.append(_tag("p", "quiet", message.format(points=show_number(rest))))
    if later := sum(is_for_later(check) for question in questions for check in question.checks):
        message = ngettext(
            "{count} more check is judged only in the teacher's run.",
            "{count} more checks are judged only in the teacher's run.",
            later,
        )
        total.append(_tag("p", "quiet", message.format(count=later)))
    return total


def _note(note: Note) -> Element:
    place = [_place(note.location)] if note.location else []
    return _tag("div", "notice words", *_prose(note.message), *place)


def _place(location: Location) -> Element:
    source = [_tag("code", "", location.source)] if location.source else []
    where = {"data_file": location.file, "data_line": str(location.line)}
    return _tag("button", "place", show_location(location), *source, **where)


def _question(question: Question, explained: set[str]) -> Element:
    """`explained` holds the checks whose cause has been given so far."""
    status = _tag("span", "status", show_status(question))
    points = _out_of(question.score, question.max_score) if question.max_score else ""
    summary = _tag(
        "summary",
        "",
        _tag("span", "title", *_prose(question.title), status),
        _tag("span", "points", points),
    )
    details = _tag("details", f"question {question.status}", summary, data_question=question.id)
    details.extend([_tag("p", "quiet", remark) for remark in _remarks(question)])
    others = _tag("ul", "others")
    for check in question.checks:
        if check.failed and not (check.feedback and check.feedback.same_as in explained):
            explained.add(check.id)
            details.append(_failure(check))
        else:
            others.append(_line(check))
            others[-1].extend(() if check.failed else _pictures(check))
    if len(others):
        details.append(others)
    if is_all_for_later(question) or any(c.failed or c.pictures for c in question.checks):
        details.set("open", "")
    return details


def _remarks(question: Question) -> Iterator[str]:
    if question.status == "missing":
        yield _("No answer was found for this question.")
    elif is_all_for_later(question):
        yield _("This page cannot tell whether your answer is right. Try it yourself with Run.")
    elif question.status == "pending":
        reasons = (c.feedback for c in question.checks if c.verdict == "skipped")
        reason = next(filter(None, reasons), None)
        yield reason.message if reason else _("The teacher will mark this answer.")
    if question.lent and question.score:
        names = ", ".join(path.partition(".")[2] for path in question.lent)
        yield _(
            "Graded with a correct {names} in place of yours: a mistake costs points only once."
        ).format(names=names)


def _line(check: Check) -> Element:
    """A check that needs no explanation of its own."""
    remark = _("(same cause as above)") if check.failed else ""
    remark = _("(teacher's run only)") if is_for_later(check) else remark
    title = _prose(f"{check.title} {remark}".rstrip())
    return _tag("li", "", *title, data_check=check.id, data_verdict=check.verdict)


def _failure(check: Check) -> Element:
    advice = _("Advice, not counted: {title}").format(title=check.title)
    return _tag(
        "div",
        "check advice" if check.is_advice else "check",
        _tag("h3", "", *_prose(advice if check.is_advice else check.title)),
        *(_explanation(check.feedback) if check.feedback else ()),
        *_pictures(check),
        data_check=check.id,
        data_verdict=check.verdict,
    )


def _pictures(check: Check) -> Iterator[Element]:
    if check.pictures:
        drawn = check.pictures.drawn
        both = {_("Drawn"): drawn, _("Expected"): check.pictures.expected or drawn}.items()
        figures = (
            _tag("figure", "", svg_of(p, name), _tag("figcaption", "", name)) for name, p in both
        )
        yield _tag("div", "pictures", *figures)


def _explanation(feedback: Feedback) -> Iterator[Element]:
    yield _tag("p", "words", *_prose(feedback.message))
    values = _tag("dl", "")
    labelled = {
        _("Call"): feedback.call,
        _("Expected"): feedback.expected,
        _("Got"): feedback.actual,
    }
    for label, value in labelled.items():
        if value:
            shown = value if len(value) <= _MOST_SHOWN else value[:_MOST_SHOWN] + "…"
            values.extend([_tag("dt", "", label), _tag("dd", "", _tag("pre", "", shown))])
    if len(values):
        yield values
    if feedback.comparison:
        yield _tag("pre", "comparison", feedback.comparison, tabindex="0")
    if feedback.location:
        yield _place(feedback.location)
    if feedback.hint:
        yield _tag("p", "hint words", *_prose(_("Hint: {hint}").format(hint=feedback.hint)))
