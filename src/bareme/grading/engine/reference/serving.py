"""Answering what a confined process asks of the reference."""

import re
from collections.abc import Callable

from bareme.grading.engine.reference.oracle import NoAnswer, Oracle
from bareme.grading.sandbox.conversation import Conversation
from bareme.protocol.messages import Lent
from bareme.protocol.stop import Stop

_COST_OF_ASKING = 0.0005
_PUBLIC_PATH = re.compile(r"(\.(?!__)\w{1,100}){1,9}(\.__init__)?")
"""What the reference defines for all to call, and not the insides of its functions."""


def answer_loans(
    conversation: Conversation, oracle: Oracle, lent: Lent, on_call: Callable[[str], None]
) -> None:
    """Answer the calls that the student's code makes to the functions that were lent to it."""

    def answer(path: str, call: str) -> str:
        if path not in [entry[0] for entry in lent] or type(call) is not str or not call:
            raise Stop("crash")
        on_call(path)
        conversation.clock.allow(_COST_OF_ASKING)
        try:
            return oracle.ask(path, call)
        except NoAnswer:
            raise Stop("unlendable") from None

    def give_up(path: str, kind: str) -> None:
        raise Stop("unlendable" if lent else "crash")

    conversation.handlers |= {"lent": answer, "unlendable": give_up}


def answer_tests(
    conversation: Conversation, oracle: Oracle, may_ask: Callable[[str], bool]
) -> None:
    """Answer the calls that tests make through `bareme.reference`, if `may_ask` allows the last
    name of their path."""

    def answer(path: str, call: str) -> str:
        is_public = type(call) is str and _PUBLIC_PATH.fullmatch(path)
        if not (is_public and may_ask(path.rpartition(".")[2])):
            raise Stop("crash")
        conversation.clock.allow(_COST_OF_ASKING)
        try:
            return oracle.ask(path, call)
        except NoAnswer as error:  # never the student's fault
            raise Stop("fault", f"reference: {error}") from None

    conversation.handlers["reference"] = answer
