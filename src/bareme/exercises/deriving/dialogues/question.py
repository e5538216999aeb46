"""The dialogues of one script, or of one function that asks. It runs in a worker."""

import ast
import re
from collections.abc import Sequence
from functools import cached_property

from bareme.exercises.deriving.cases import Underivable
from bareme.exercises.deriving.dialogues.choosing import chosen
from bareme.exercises.deriving.dialogues.examples import Examples, examples_in
from bareme.exercises.deriving.dialogues.exploring import Explorer, literals_in
from bareme.exercises.deriving.dialogues.program import Answers, Asker, Dialogue, Start
from bareme.exercises.deriving.dialogues.writing import DialogueWriter
from bareme.exercises.deriving.remarks import ASKS_AND_DRAWS, SAYS_NOTHING
from bareme.exercises.deriving.selection import DerivedCase
from bareme.exercises.deriving.statement import insisted_on
from bareme.exercises.deriving.subjects import Subject, statement_of, subjects_of, words_about
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Module
from bareme.protocol.observation import TOO_LONG
from bareme.source_text.examples.steps import is_literal
from bareme.source_text.mutants import mutants
from bareme.source_text.syntax import called_name, parse_or_empty
from bareme.source_text.top_level import reads_the_keyboard
from bareme.support.errors import UserError
from bareme.support.i18n import _

_A_PROMPT = re.compile(r"(?i)prompt|message|question|te?xte?|msg|invite|consigne|label")
_MOST_CALLS = 4
_OTHER_SEEDS = (1, 2, 3)


class Dialogues:
    """Finds and writes the dialogues of a function, or of a script if there is no `subject`."""

    def __init__(
        self, prepared: PreparedExercise, module: Module, subject: Subject | None = None
    ) -> None:
        self._prepared, self.module, self._subject = prepared, module, subject
        self._asker = Asker(prepared, module)
        self._code = subject.code if subject else module.tree.body
        self.words = words_about(prepared, subject) if subject else statement_of(prepared.exercise)
        self.name = subject.name if subject else module.name
        self._own: list[tuple[Start, Answers]] = []  # the teacher's, that no test has yet
        self.shown: dict[str, str] = {}  # each case as a statement would show it, by its text

    @cached_property
    def examples(self) -> Examples:
        """The statement's dialogues. A script that asks nothing has just one, which is no guess."""
        if self._subject is None:
            first = self._asker.run(Start(), ())
            if first.is_whole:
                return Examples([first], [])
            return examples_in(self.words, self._asker, "", "")
        bare_call = None if self._subject.required else f"{self.name}()"
        return examples_in(self.words, self._asker, self.name, bare_call)

    @cached_property
    def _explorer(self) -> Explorer:
        own = [(each.start, each.answers) for each in self.examples.dialogues]
        own += [*self._own, *self._in_tests]
        explorer = Explorer(self._asker, self._code)
        calls = self._calls([start.call for start, _answers in own])
        explorer.explore([Start(call) for call in calls], own)
        if any(each.heard.uses_chance for each in explorer.whole.values()):
            explorer.explore([Start(call, seed) for call in calls for seed in _OTHER_SEEDS], [])
        if not explorer.whole:
            raise Underivable(explorer.error or TOO_LONG)
        return explorer

    @cached_property
    def writer(self) -> DialogueWriter:
        return DialogueWriter(
            self.module.name, list(self._explorer.whole.values()), literals_in(self._code)
        )

    def checks_of(self, dialogues: Sequence[Dialogue]) -> list[str]:
        if dialogues and not any(map(self.writer.says_something, self._explorer.whole.values())):
            raise Underivable(SAYS_NOTHING)
        if self._subject and any(dialogue.heard.drawing for dialogue in dialogues):
            raise Underivable(ASKS_AND_DRAWS)
        return [self.writer.check_of(dialogue) for dialogue in dialogues]

    def check_for(self, typed: str) -> str:
        """Writes the check for the teacher's answers, one a line. A call may come first."""
        answers = [line.strip() for line in typed.strip().split("\n")]
        has_a_call = self._subject and re.match(rf"(>>> *)?{self.name}\(", answers[0])
        call = answers.pop(0).lstrip("> ") if has_a_call else self._calls([])[0]
        dialogue = self._asker.run(Start(call), answers)
        if dialogue.heard.wants_more:  # a form drops the empty line that would end it
            dialogue = self._asker.run(Start(call), [*answers, ""])
        if len(dialogue.answers) > len(answers) and not dialogue.is_whole:
            raise UserError(_("your correction asks for more answers than these."))
        if not dialogue.is_whole:
            message = _("your correction fails on these answers ({error}).")
            raise UserError(message.format(error=dialogue.heard.error))
        if len(dialogue.answers) < len(answers):
            raise UserError(_("your correction ends before it has read all these answers."))
        self._own = [(dialogue.start, dialogue.answers)]
        return self.writer.check_of(dialogue)

    def cases(self) -> list[DerivedCase]:
        """Chooses dialogues to check, other than those that the tests already have."""
        known, cases = set(self._in_tests), []
        others = [each for key, each in self._explorer.whole.items() if key not in known]
        # Trying each mutant on each drawing would take minutes.
        changed = () if self.draws else mutants(self.module.text, self._code)
        kept = chosen(others, self._explorer.inquiries, self._asker, changed) if others else {}
        for kind, own in kept.items():
            for each, text in zip(own, self.checks_of(own), strict=True):
                cases.append(
                    DerivedCase(kind, text, repr(each.outcome), frozenset(each.heard.steps))
                )
                self.shown[text] = _as_in_a_terminal(each)
        return cases

    def doubted_leniencies(self) -> list[str]:
        """Lists the leniencies that the statement takes back, or that the exercise is about."""
        return sorted(self.writer.at_stake() | insisted_on(self.words))

    def unreached_lines(self) -> list[int]:
        """Lists the lines that print, and that no dialogue runs."""
        reached = set[int]().union(*(each.reach for each in self._explorer.whole.values()))
        nodes = (node for statement in self._code for node in ast.walk(statement))
        printing = (n for n in nodes if isinstance(n, ast.Call) and called_name(n) == "print")
        return sorted({call.lineno for call in printing} - reached)

    @property
    def draws(self) -> bool:
        return any(each.heard.drawing for each in self._explorer.whole.values())

    @property
    def depends_on_chance(self) -> bool:
        return any(each.heard.uses_chance for each in self._explorer.whole.values())

    @cached_property
    def _in_tests(self) -> list[tuple[Start, Answers]]:
        """The dialogues that the teacher's tests already have."""
        found: list[tuple[Start, Answers]] = []
        trees = map(parse_or_empty, self._prepared.exercise.grader_sources.values())
        for node in (node for tree in trees for node in ast.walk(tree)):
            match node:
                case ast.Call(ast.Name("same_drawing"), [ast.Constant(self.name)], keywords):
                    typed = "".join(str(getattr(given.value, "value", "")) for given in keywords)
                    found.append((Start(), tuple(typed.splitlines())))
                case ast.Call(ast.Name("same_dialogue"), [program, *steps]):
                    call = _call_of(program)
                    if (call.partition("(")[0] or getattr(program, "value", "")) == self.name:
                        pairs = (ast.literal_eval(s) for s in steps if _is_a_question(s))
                        found.append((Start(call), tuple(typed for _prompt, typed in pairs)))
        return found

    def _calls(self, of_examples: Sequence[str]) -> list[str]:
        """Lists the calls that start a dialogue: the examples', the reference's own, or guesses."""
        if self._subject is None:
            return [""]
        own = (node for node in ast.walk(self.module.tree) if isinstance(node, ast.Call))
        named = (c for c in own if called_name(c) == self.name and all(map(is_literal, c.args)))
        written = list(dict.fromkeys([*of_examples, *map(ast.unparse, named)]))
        parameters = self._subject.parameters[: self._subject.required]
        guessed = (
            f"{self.name}({', '.join(_guess(p, n, scale) for n, p in enumerate(parameters))})"
            for scale in (1, 2)
        )
        return written[:_MOST_CALLS] or list(dict.fromkeys(guessed))


def dialogues_of(
    prepared: PreparedExercise, question: str, subjects: Sequence[Subject] | None = None
) -> Dialogues | None:
    """Gives a question's dialogues, if it is about a program or one function that asks."""
    if module := prepared.reference.modules.get(prepared.exercise.questions[question].program):
        return Dialogues(prepared, module)
    match subjects_of(prepared, question, ()) if subjects is None else subjects:
        case [subject] if not subject.owner and any(map(reads_the_keyboard, subject.code)):
            return Dialogues(prepared, subject.module, subject)
    return None


def _as_in_a_terminal(dialogue: Dialogue) -> str:
    lines = [f">>> {dialogue.start.call}"] if dialogue.start.call else []
    for turn in dialogue.turns:
        lines += turn.printed
        lines += [turn.prompt + turn.typed] if turn.typed is not None else []
    if dialogue.heard.has_a_result:
        lines.append(dialogue.heard.result)
    return "\n".join(lines)


def _call_of(program: ast.expr) -> str:
    if isinstance(program, ast.Lambda):
        return ast.unparse(program.body)
    return f"{program.id}()" if isinstance(program, ast.Name) else ""


def _is_a_question(step: ast.expr) -> bool:
    return isinstance(step, ast.Tuple) and len(step.elts) == 2 and is_literal(step)


def _guess(parameter: ast.arg, rank: int, scale: int) -> str:
    """Makes up an argument. Numbers go up with the rank, as a lowest and a highest value would."""
    hint = ast.unparse(parameter.annotation) if parameter.annotation else ""
    if hint == "str" or (not hint and _A_PROMPT.search(parameter.arg)):
        return repr("? ")
    return str((1 + scale) * 4**rank)
