"""Marking a game played by hand. Whatever is in doubt goes to the teacher."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple, NoReturn

from bareme import answer, ask_teacher, reference, translate
from chains import Mention, State, has_words, may_hold_a_state, mentions, with_brackets

_CARDS = range(6, 13)  # a slip may lose a pile, or add a card or two


class Trace(NamedTuple):
    """`problem` is the first thing wrong with it, if any."""

    right_steps: int
    problem: str


def read_trace(question: str, cards: int) -> Trace:
    return _read(answer(question), cards)


@lru_cache(maxsize=1)  # each check of a question reads the same answer
def _read(text: str, cards: int) -> Trace:
    if written := mentions(text):
        return _mark(_chain(written, cards), cards)
    trace = _mark(_chain(mentions(with_brackets(text)), cards), cards)
    if trace.problem:  # without brackets, 19 may well mean [1, 9]
        _unreadable()
    return trace


def _unreadable() -> NoReturn:
    reason = translate(
        en="This answer could not be read for certain as a chain such as [5] -> [1, 4] -> …",
        fr="Cette réponse n'a pas pu être lue avec certitude comme une suite d'états "
        "telle que [5] -> [1, 4] -> …",
    )
    ask_teacher("", tell_student=reason)


def _states_of(cards: int, smallest: int = 1) -> Iterator[State]:
    for pile in range(smallest, cards // 2 + 1):
        yield from ((pile, *rest) for rest in _states_of(cards - pile, pile))
    yield (cards,)


@cache
def _turns() -> dict[State, State]:
    """Asked for every state at once: what the reference is asked must not depend on the answer."""
    turns = {}
    for cards in _CARDS:
        game = reference.Partie(cards)
        for state in _states_of(cards):
            game.courant, game.precedents = list(state), []
            game.suivante()
            turns[state] = tuple(game.courant)
    return turns


def _tidy(state: State) -> State:
    return tuple(sorted(filter(None, state)))


def _next(state: State) -> State | None:
    return _turns().get(_tidy(state))


def _is_over(chain: list[State]) -> bool:
    states = [_tidy(state) for state in chain]
    return len(set(states)) < len(states) or _next(states[-1]) == states[-1]


@cache
def _whole_game(cards: int) -> list[State]:
    game: list[State] = [(cards,)]
    while not _is_over(game):
        game.append(_turns()[game[-1]])
    return game


def _start(written: list[Mention], cards: int) -> int:
    """Where the chain begins. The single pile may be left out."""
    for first in _whole_game(cards)[:2]:
        for index, (this, following) in enumerate(pairwise(written)):
            leads_on = following.link != "prose" or _tidy(following.state) == _next(first)
            if _tidy(this.state) == first != _tidy(following.state) and leads_on:
                return index
    _unreadable()


def _chain(written: list[Mention], cards: int) -> list[State]:
    """The states that the student plays, without those that a sentence only quotes."""
    start = end = _start(written, cards)
    chain = list(dict.fromkeys([(cards,), written[start].state]))
    for previous, this in pairwise(written[start:]):
        state = _tidy(this.state)
        if _is_over(chain) and this.link != "arrow":
            break
        end += 1
        if state == _tidy(chain[-1]) and (this.link != "arrow" or "\n" in this.before):
            continue  # repeated at the start of a line
        if state != _next(chain[-1]):
            quoted = this.link == "prose" or (this.link == "layout" and has_words(this.after))
            seen = state in map(_tidy, chain)
            if quoted and seen:
                continue
            is_a_step = this.link == "arrow" or (this.link == "layout" and not seen)
            after_quote = _tidy(previous.state) != _tidy(chain[-1])
            if not is_a_step or after_quote or may_hold_a_state(this.before):
                _unreadable()
        chain.append(this.state)
    rest = written[end].after
    one_step_short = _next(chain[-1]) in chain and has_words(rest)  # "and we are back at step 5"
    if not _is_over(chain) and (may_hold_a_state(rest) or one_step_short):
        _unreadable()
    if len(chain) < 2 or _is_another_attempt(written[:start] + written[end + 1 :], chain):
        _unreadable()
    return chain


def _is_another_attempt(others: list[Mention], chain: list[State]) -> bool:
    """Whether a step written elsewhere leaves the chain. A summary of it does not."""
    return any(
        b.link != "prose" and a.state in chain[:-1] and b.state not in chain
        for a, b in pairwise(others)
    )


def _mark(chain: list[State], cards: int) -> Trace:
    right: set[State] = set()
    wrong: list[str] = []
    intended: State | None = None  # a state that was only miscopied costs one step, not two
    for number, (state, following) in enumerate(pairwise(chain), start=1):
        candidates = [_next(state), intended and _next(intended)]
        if _tidy(following) in candidates:
            intended = None
            if _tidy(following) != _tidy(state):
                right.add(_tidy(state))
        elif _next(state) is None and sum(state) == sum(following):
            _unreadable()
        else:
            intended = _next(state)
            wrong.append(_wrong_step(number, state, following))
    game, remaining = _whole_game(cards), map(_tidy, chain)
    if len(wrong) > 2 and all(state in remaining for state in game):
        _unreadable()  # the right game, with rough work between its states
    right_steps = min(len(right), max(len(game) - 1 - len(wrong), 1))
    return Trace(right_steps, wrong[0] if wrong else _other_problem(chain))


def _wrong_step(number: int, state: State, following: State) -> str:
    return translate(
        en="Step {number} is the first wrong one: {a} does not lead to {b}.",
        fr="L'étape {number} est la première à être fausse : {a} ne donne pas {b}.",
    ).format(number=number, a=list(state), b=list(following))


def _other_problem(chain: list[State]) -> str:
    if not any(_is_over(chain[:length]) for length in range(1, len(chain) + 1)):
        return translate(
            en="Your steps are right, but the game goes on after {state}.",
            fr="Vos étapes sont justes, mais la partie continue après {state}.",
        ).format(state=list(chain[-1]))
    if untidy := [state for state in chain if state != _tidy(state)]:
        return translate(
            en="A state is written in increasing order, with no empty pile: {state} is not.",
            fr="Un état s'écrit dans l'ordre croissant, sans pile vide : ce n'est pas le cas "
            "de {state}.",
        ).format(state=list(untidy[0]))
    return ""
