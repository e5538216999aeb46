"""In the student's process: replacing their wrong functions by calls to the reference's."""

import types
from collections.abc import Callable
from typing import Any

from bareme.confined.channel import Channel
from bareme.confined.compiling import persevering_code
from bareme.confined.drawing import asking, lending, sheet
from bareme.confined.modules import SetAside
from bareme.protocol.borrowing import call
from bareme.protocol.messages import Lent, SourceModule
from bareme.protocol.values import NotPlain


def install(file: SourceModule, module: types.ModuleType, lent: Lent, channel: Channel) -> None:
    """Puts the lent functions of a file in its module, which has just been loaded."""
    for path, home, dotted, reads, runs_own in lent:
        *classes, name = dotted.split(".")
        owner = getattr(module, classes[0], None) if classes else module
        if home == file.file and isinstance(owner, type | types.ModuleType):
            own_code = persevering_code(file, dotted) if runs_own else None
            own = _define(own_code, module, name) if own_code else None
            stand_in: Any = _lent(channel, path, reads, own, module)
            setattr(owner, name, staticmethod(stand_in) if classes and reads is None else stand_in)


def _define(code: types.CodeType, module: types.ModuleType, name: str) -> Any:
    names: dict[str, Any] = {}
    exec(code, vars(module), names)
    return names[name]


def _lent(
    channel: Channel, path: str, reads: Any, own: Any, module: types.ModuleType
) -> Callable[..., Any]:
    """Makes the function that asks the reference. `own` is the student's, if it must run too."""

    def ask(path: str, call: str) -> str:
        return str(channel.ask("lent", path, call))

    def lent(*arguments: Any, **keywords: Any) -> Any:
        target, rest = (None, arguments) if reads is None else (arguments[0], arguments[1:])
        try:
            if sheet.in_use and reads is None:
                return lending.borrow(ask, path, asking.by_key(rest, keywords), vars(module))
            if own:  # the student's own lines may set up attributes that the reference has not
                call(ask, path, target, reads, rest, keywords)
                try:  # noqa: SIM105
                    own(*arguments, **keywords)
                except (Exception, SetAside):
                    pass
            return call(ask, path, target, reads, rest, keywords)
        except NotPlain as error:
            return channel.ask("unlendable", path, str(error))

    lent.__name__ = path.rpartition(".")[2]
    return lent
