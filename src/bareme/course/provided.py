"""Questions that are `provided`: the template gets the reference's code for them."""

import ast
from functools import partial

from msgspec.structs import replace

from bareme.course.notebooks import template_name, with_notebooks
from bareme.model.exercise import Exercise
from bareme.model.paths import module_name
from bareme.source_text.reachability import bound_names, by_name, global_names, reach_by_name
from bareme.source_text.rewriting import code_of, tree_with_blanks, with_code, with_more, with_texts
from bareme.source_text.syntax import definition_in, parse_or_empty
from bareme.support.decoding import decode


def with_provided(exercise: Exercise) -> Exercise:
    """The exercise whose template has the reference's code for each provided question.

    Call it before notebooks are converted. The files on disk keep the blanks, so that the question
    can be asked again.
    """
    specs = exercise.definition.questions.values()
    for path in (path for spec in specs if spec.provided for path in spec.defines):
        exercise = _provided(exercise, path)
    return exercise


def _provided(exercise: Exercise, path: str) -> Exercise:
    scripts = with_notebooks(exercise)
    file, dotted = scripts.split_defined(path)
    code = code_of(decode(scripts.reference.get(file, b"")), dotted)
    if not code:  # in a kit, the template already has it
        return exercise
    name, needs = template_name(scripts, file), _lacking(scripts, file, dotted)
    template, blanks = exercise.template.get(name, b""), template_tree(scripts, file)
    if definition_in(blanks, dotted.partition(".")[0]):
        template = with_texts(
            name, template, partial(with_code, dotted=dotted, code=code, above=needs)
        )
    elif "." not in dotted:
        template = with_more(name, template, "\n\n\n".join(filter(None, (needs, code))))
    given = exercise.definition.given
    if given is not None and "." not in dotted:
        given = [*given, f"{module_name(file)}.{dotted}"]
    definition = replace(exercise.definition, given=given)
    return replace(exercise, definition=definition, template=exercise.template | {name: template})


def template_tree(exercise: Exercise, file: str) -> ast.Module:
    return tree_with_blanks(decode(exercise.template.get(file, b"")))


def _lacking(exercise: Exercise, file: str, dotted: str) -> str:
    """The code that a definition uses, and that students neither have nor write."""
    text = decode(exercise.reference[file])
    tree = parse_or_empty(text)
    asked = (path for spec in exercise.questions.values() for path in spec.defines)
    theirs = {exercise.split_defined(path)[1].partition(".")[0] for path in asked} | {dotted}
    theirs.update(*map(bound_names, template_tree(exercise, file).body))
    others = {name: nodes for name, nodes in by_name(tree.body).items() if name not in theirs}
    needed = reach_by_name(filter(None, [definition_in(tree, dotted)]), others, global_names)[1:]
    return "\n\n\n".join(
        code_of(text, getattr(node, "name", "")) or ast.get_source_segment(text, node) or ""
        for node in tree.body
        if node in needed
    )
