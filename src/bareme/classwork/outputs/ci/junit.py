"""JUnit XML, as GitLab reads it: a suite a student, a case a question."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bareme.classwork.outputs.ci import plain
from bareme.model.report import Report

_TAGS = {
    "partial": "failure",
    "failed": "failure",
    "missing": "failure",
    "pending": "skipped",
    "ungraded": "error",
}
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def suite(report: Report) -> Element:
    student = plain.one_line(report.student.id)
    element = Element("testsuite", name=student)
    for exercise, shown in plain.questions(report):
        name = plain.question_name(exercise, shown.question)
        case = SubElement(element, "testcase", classname=student, name=name)
        if tag := _TAGS.get(shown.question.status):
            outcome = plain.outcome(shown)
            notes = [plain.note_text(n) for n in report.notes if n.exercise in (None, exercise.id)]
            # GitLab shows the text and not the message, so the outcome is in both.
            text = "\n".join(filter(None, [outcome, plain.details(shown), *notes]))
            SubElement(case, tag, message=outcome).text = text
    return _counted(element)


def document(suites: Iterable[Element]) -> bytes:
    root = Element("testsuites", name="bareme")
    root.extend(sorted(suites, key=lambda element: element.attrib["name"]))
    indent(_counted(root))
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, "unicode").encode()


def _counted(element: Element) -> Element:
    for attribute, tag in _COUNTS.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))
    return element
