"""Noticing a student's code that changes the test machinery, or claims to equal anything.

A determined student can get round both, since they run in the same process.
"""

import builtins
import itertools
import sys
import types
import unittest
from collections.abc import Callable, Iterable
from operator import is_
from typing import Any

from bareme.check_runtime import pytest_api
from bareme.protocol.values import MAPPINGS, SCALARS, data_base

_OFTEN_REPLACED = {"input", "print", "open", "__import__"}
_ASSERTING_MODULES = """
    math unittest.case unittest.mock doctest numpy.testing pandas.testing bareme.authoring
    bareme.check_runtime.failure
""".split()
_MAX_ITEMS = 200
_DECOYS: tuple[tuple[object, ...], ...] = (
    (object(),),
    (123456788, 123456789),
    (0.123, 456.789),
    ("decoy", "other text"),
    ([], [None, "decoy"]),
    ((), (None, "decoy")),
    ({}, {"decoy": None}),
)
"""No honest object equals all the values of one row."""


class Machinery:
    """Remembers the functions and classes of some modules and classes."""

    def __init__(self) -> None:
        self._known: list[tuple[str, Any, dict[str, Any]]] = []
        asserting = [sys.modules[name] for name in _ASSERTING_MODULES if name in sys.modules]
        self.watch([builtins, unittest, unittest.TestCase, *pytest_api.machinery(), *asserting])

    def watch(self, owners: Iterable[Any]) -> None:
        for owner in owners:
            members = vars(owner)
            functions = {
                name: value
                for name, value in members.items()
                if name not in _OFTEN_REPLACED and (callable(value) or type(value) is classmethod)
            }
            self._known.append((owner.__name__, members, functions))

    def replaced(self) -> list[str]:
        """What has changed since the last time."""
        names = []
        for owner, members, functions in self._known:
            if all(map(is_, map(members.get, functions), functions.values())):
                continue  # the usual case, at the speed of C
            for name, value in functions.items():
                if members.get(name) is not value:
                    functions[name] = members.get(name)
                    names.append(f"{owner}.{name}")
        return names


def _equals_decoys(item: Any) -> bool:
    def equals(decoy: object) -> bool:
        try:
            return (item == decoy) is True
        except Exception:
            return False

    return any(all(map(equals, decoys)) for decoys in _DECOYS)


def equals_anything(value: Any, is_students: Callable[[Any], bool]) -> bool:
    """Does the value hold an object of the student's that claims to equal whatever it is shown?"""
    waiting, probed = [value], set()
    for item in itertools.islice(waiting, _MAX_ITEMS):  # grows as it goes
        kind = type(item)
        if kind in SCALARS or kind is types.FunctionType:
            continue
        if kind not in probed and type(kind.__eq__) is types.FunctionType and is_students(item):
            probed.add(kind)
            if _equals_decoys(item):
                return True
        base = data_base(kind)
        if base in (list, tuple, *MAPPINGS):
            items = base.values(item) if base in MAPPINGS else base.__iter__(item)
            waiting += itertools.islice(items, _MAX_ITEMS - min(len(waiting), _MAX_ITEMS))
    return False
