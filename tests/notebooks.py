"""Notebooks, written in a few words."""

import json


def cell(source, kind="code", output=None, tags=(), **role):
    """`role` is nbgrader's."""
    outputs = [{"data": {"text/plain": [output]}}] if output else []
    metadata = ({"nbgrader": role} if role else {}) | ({"tags": list(tags)} if tags else {})
    return {"cell_type": kind, "source": source, "metadata": metadata, "outputs": outputs}


def text(source):
    return cell(source, "markdown")


def save(path, cells):
    """A cell that is only a string is code."""
    cells = [cell(each) if isinstance(each, str) else each for each in cells]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"cells": cells, "nbformat": 4}), encoding="utf-8")
    return path


def sources(notebook):
    return ["".join(each["source"]) for each in json.loads(notebook)["cells"]]


def hand_in(course, name, **works):
    for student, cells in works.items():
        save(course / "submissions" / student / name, cells)
