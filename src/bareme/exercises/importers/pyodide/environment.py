"""The `env` section. On the site it is unseen, and shares one namespace with the rest."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from bareme.exercises.importers.parts import makers_among, parsed, touched_by
from bareme.source_text.examples.nodes import InModule, bound_in
from bareme.source_text.examples.steps import Step, is_import
from bareme.source_text.reachability import bound_names, global_names, reach_by_name


class EnvSection:
    """Splits `env` into what students get and what they do not.

    The `given` statements become the support module `module`, and only the secret tests need the
    `secret` ones. `code` is what students write, and `public` all else that they read.
    """

    def __init__(self, module: str, text: str, code: str, public: str, secrets: str) -> None:
        self.module, self.text = module, text
        self._body = parsed(text).body
        for_secrets = self._needed_by(secrets) - self._needed_by(f"{code}\n{public}")
        others = "\n".join(ast.unparse(node) for node in self._body if node not in for_secrets)
        for_secrets -= self._needed_by(others)
        self.secret = [node for node in self._body if node in for_secrets]
        self.given = [node for node in self._body if node not in for_secrets]
        self.imports = [node for node in self.given if is_import(node)]
        self.names = sorted(bound_in(self.given) - {"*"})
        parts = (part for node in self.given for part in ast.walk(node))
        self._rebound = {n for part in parts if isinstance(part, ast.Global) for n in part.names}
        self._rebound -= set(re.findall(r"global +(\w+)", code))

    def _needed_by(self, text: str) -> set[ast.stmt]:
        makers = makers_among(self._body)
        named = [node for word in set(re.findall(r"\w+", text)) for node in makers.get(word, ())]
        return set(reach_by_name(named, makers, global_names))

    def is_used_by(self, step: Step) -> bool:
        own = (name for node in self._body if not is_import(node) for name in bound_names(node))
        return not step.reads.isdisjoint([self.module, *own])

    def seen_from_a_test(self, text: str) -> str:
        """The code, made to read and set in the module the variables that the module's functions
        assign, such as a count of calls. An import would keep their first value."""
        tree = parsed(text)
        if self._rebound.isdisjoint(global_names(tree)):
            return text
        return ast.unparse(InModule(self.module, self._rebound).visit(tree))

    def after(self, earlier: Sequence[Step], check: Step) -> Step:
        """The check of such a variable, with all the `earlier` steps, since it is about all of
        them."""
        assignments = (node for node in self.given if isinstance(node, ast.Assign))
        first = [ast.unparse(node) for node in assignments if touched_by(node) <= self._rebound]
        again = [step.as_set_up.text for step in earlier if not (step.test_name or step.is_import)]
        text = "\n".join([self.seen_from_a_test("\n".join(first)), *again, check.text])
        title = check.text.partition("\n")[0]
        return replace(check, text=text.lstrip("\n"), redo="pass", title=title)
