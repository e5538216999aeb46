"""Values survive the codec, and whatever a student's process sends is decoded or stops cleanly."""

import json
from collections import Counter, OrderedDict, deque
from types import SimpleNamespace
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from bareme.check_runtime import current
from bareme.confined.second_run import tests_link
from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.conversation import Conversation, Raised
from bareme.grading.sandbox.process import Process, Usage
from bareme.model.definition import Limits
from bareme.protocol import ending
from bareme.protocol.showing import show
from bareme.protocol.stop import Stop
from bareme.protocol.values import freeze, thaw

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(st.characters(), max_size=5),
    st.binary(max_size=5),
    st.fractions(),
    st.datetimes(),
    st.complex_numbers(allow_nan=False),
    st.builds(range, st.integers(0, 9)),
)
hashable = st.deferred(lambda: scalars)  # or its text is repeated at each depth
plain = st.recursive(
    hashable,
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.lists(inner, max_size=3).map(deque),
        st.sets(hashable, max_size=3),
        st.frozensets(hashable, max_size=3),
        st.dictionaries(hashable, inner, max_size=3),
        st.dictionaries(hashable, inner, max_size=3).map(OrderedDict),
        st.text(max_size=3).map(Counter),
    ),
    max_leaves=8,
)
WORDS = """
    return raise stop output at loaded failed fresh input lent call getattr special ref list shared
    function class object key tuple copy known record bytes int dict set memory stdout
    builtins.ValueError builtins.range
""".split()
trees = st.recursive(
    st.sampled_from(WORDS) | st.integers(-1, 5) | st.none() | st.just({}),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=10,
)
kinds, values = st.sampled_from(WORDS[:13]), st.lists(trees, max_size=4)
messages = st.one_of(
    st.binary(max_size=20),
    trees.map(json.dumps).map(str.encode),
    st.tuples(kinds, values).map(json.dumps).map(str.encode),
)
crossings = st.tuples(kinds, st.just([]) | trees, st.just([]), values, st.just([])).map(json.dumps)


class Scripted(Process):
    """Sends the given messages, then ends."""

    def __init__(self, sent):
        super().__init__(may_start_programs=False)
        self.left = [len(message).to_bytes(4, "big") + message for message in sent]

    def _read(self):
        return self.left.pop(0) if self.left else b""

    def _write(self, data):
        pass

    def exit_status(self):
        return 0

    def usage(self):
        return Usage()


@seeded
@given(plain)
def test_a_value_comes_back_equal_and_of_the_same_type(value):
    back = thaw(freeze(value))
    assert (back, type(back)) == (value, type(value))
    assert getattr(back, "fold", 0) == getattr(value, "fold", 0)


@seeded
@given(st.lists(messages, max_size=3))
def test_any_bytes_give_a_value_the_students_exception_or_a_stop(sent):
    conversation = Conversation(Scripted(sent), Budget.of(Limits()), lambda: False)
    try:
        show(conversation.request("call", "work", "f", ()))
    except Stop as stop:
        assert conversation.stop is stop
        assert stop.cause != "fault"
    except Raised:
        assert conversation.stop is None


@seeded
@given(st.lists(crossings, min_size=1, max_size=3))
def test_whatever_crosses_gives_a_value_an_exception_or_a_refusal(texts):
    class Answers:
        def ask(self, _kind, _text):
            return texts.pop() if texts else ""

    class Check:
        def halt(self, stop):
            return stop

    link = tests_link.TestsLink(Answers(), SimpleNamespace(seeds=[]), ())
    with mock.patch.object(current, "check", Check()):
        try:
            link.request("get", "work", "f")
        except Stop as stop:
            assert (stop.cause, link.is_broken) == ("cannot_cross", True)
        except Exception:
            assert not link.is_broken


@seeded
@given(plain, plain, st.text(max_size=5))
def test_an_ending_keeps_its_values(actual, expected, call):
    failure = ending.Failure("assertion", compared=(actual, expected))
    sent = ending.Ending(failure, None, ending.LastCall(call, "f", actual), 0.5)
    assert ending.unpack(thaw(freeze(ending.pack(sent)))) == sent
