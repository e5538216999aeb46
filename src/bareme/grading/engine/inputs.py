"""inputs.json: the inputs of an exercise's properties, kept across versions of Hypothesis."""

import ast
import hashlib
import json
from collections.abc import Mapping
from functools import lru_cache

from bareme.model.exercise import Exercise
from bareme.protocol.messages import Inputs
from bareme.source_text.reachability import names_in, reach_by_name
from bareme.source_text.syntax import Function, parse_or_empty

INPUTS = "inputs.json"

_Part = tuple[str, ast.AST, str]
"""A file, a piece of its code, and the name that led to it. `a = b = 1` counts once for each."""
_parsed = lru_cache(maxsize=64)(parse_or_empty)


def recorded_inputs(exercise: Exercise) -> Inputs:
    """The recorded inputs of each property whose strategies have not been edited since."""
    data = exercise.grader.get(INPUTS)
    recorded = json.loads(data)["properties"] if data else {}
    return {
        name: [json.dumps(tree) for tree in entry["inputs"]]
        for name, entry in recorded.items()
        if name.partition("::")[0] in exercise.grader_sources
        and entry.get("strategies") == _digest(exercise, name)
    }


def encode_inputs(exercise: Exercise, inputs: Mapping[str, list[str] | None]) -> bytes:
    """The content of inputs.json, with one line for each property."""
    lines = []
    for name, frozen in sorted(inputs.items()):
        if frozen is not None:
            entry = {"strategies": _digest(exercise, name), "inputs": list(map(json.loads, frozen))}
            lines.append(f"{json.dumps(name)}: {json.dumps(entry, separators=(',', ':'))}")
    return ('{"format": 1, "properties": {\n' + ",\n".join(lines) + "\n}}\n").encode()


def _digest(exercise: Exercise, name: str) -> str:
    """A hash of the test's decorators and of the definitions that they use. It is stored."""
    sources = exercise.grader_sources
    file, *path = name.split("::")
    definitions: dict[str, list[_Part]] = {}
    for home in (*(other for other in sources if other not in exercise.test_files), file):
        for node in _parsed(sources[home]).body:
            targets = getattr(node, "targets", [getattr(node, "target", None)])
            for bound in (getattr(node, "name", ""), *(getattr(t, "id", "") for t in targets)):
                definitions[bound] = [(home, node, bound)]
    tests = (n for n in ast.walk(_parsed(sources[file])) if isinstance(n, Function))
    decorators: list[_Part] = [
        (file, decorator, "") for n in tests if n.name == path[-1] for decorator in n.decorator_list
    ]
    parts = reach_by_name(decorators, definitions, lambda part: names_in(part[1]))
    text = "\n".join(
        ast.get_source_segment(sources[home], part) or "" for home, part, _name in parts
    )
    return hashlib.sha256(text.encode()).hexdigest()[:16]
