"""The help and the option errors in the user's language, click's own words included."""

import copy
import io
import itertools
import sys
from collections.abc import Sequence
from typing import Any, TypeVar

import click

from bareme.support import i18n
from bareme.support.i18n import N_, _

LANGUAGES = ["fr", "en"]

WORDS_OF_CLICK = (
    N_("Usage:"),
    N_("Options"),
    N_("Commands"),
    N_("Show this message and exit."),
    N_("Show the version and exit."),
    N_("default: {default}"),
    N_("Aborted!"),
    N_("Error: {message}"),
    N_("Try '{command} {option}' for help."),
    N_("Missing command."),
    N_("Missing argument"),
    N_("Missing option"),
    N_("No such command {name!r}."),
    N_("No such option {name!r}."),
    N_("No such option: {name}"),  # in older versions
    N_("Did you mean {possibility}?"),
    N_("(Did you mean one of: {possibilities}?)"),
    N_("(Possible options: {possibilities})"),  # in older versions
    N_("Got unexpected extra argument ({args})"),
    N_("Got unexpected extra arguments ({args})"),
    N_("Option {name!r} requires an argument."),
    N_("Option {name!r} does not take a value."),
    N_("Invalid value for {param_hint}: {message}"),
    N_("{value!r} is not one of {choices}."),
    N_("{value!r} is not a valid {number_type}."),
    N_("{value} is not in the range {range}."),
    N_("{name} {filename!r} does not exist."),
    N_("{name} {filename!r} is a file."),
    N_("{name} {filename!r} is a directory."),
    N_("{name} {filename!r} is not readable."),
)
PLACEHOLDERS = (
    N_("COMMAND [ARGS]..."),
    N_("ADDRESS"),
    N_("DIR"),
    N_("DIRECTORY"),
    N_("FILE"),
    N_("FLOAT"),
    N_("FLOAT RANGE"),
    N_("INTEGER"),
    N_("INTEGER RANGE"),
    N_("NAME"),
    N_("NUMBER"),
    N_("PATH"),
    N_("PERCENT"),
    N_("TEXT"),
)

AnyCommand = TypeVar("AnyCommand", bound=click.Command)


class Main(click.Group):
    """Settles the language before click reads the options, since reading them may fail."""

    def main(self, args: Sequence[str] | None = None, *rest: Any, **settings: Any) -> Any:
        i18n.set_language(_asked_for(sys.argv[1:] if args is None else args))
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # a legacy console lacks most letters
        if i18n.language() == "en":
            return super().main(args, *rest, **settings)
        _lend_our_catalogue_to_click()
        group = _translated(self)
        group.commands = {name: _translated(command) for name, command in self.commands.items()}
        group.subcommand_metavar = _(self.subcommand_metavar)
        return click.Group.main(group, args, *rest, **settings)


def _asked_for(arguments: Sequence[str]) -> str:
    words = [word for argument in arguments for word in argument.split("=", 1)]
    asked = [code for option, code in itertools.pairwise(words) if option == "--lang"]
    return asked[-1] if asked and asked[-1] in LANGUAGES else i18n.system_language()


def _lend_our_catalogue_to_click() -> None:
    """Has click translate with our catalogue. Its gettext takes the language from the environment
    alone, and changing that would also change it for every program that we start."""
    modules = (click.core, click.decorators, click.exceptions, click.formatting, click.types)
    for module in (*modules, sys.modules["click.parser"]):
        vars(module).update(_=_, ngettext=lambda one, many, count: _(one if count == 1 else many))


def _translated(command: AnyCommand) -> AnyCommand:
    """A copy in the user's language: commands are declared before that is known."""
    command = copy.copy(command)
    command.help = command.short_help = command.help and _(command.help)
    command.params = [copy.copy(parameter) for parameter in command.params]
    for parameter in command.params:
        parameter.metavar = _placeholder(parameter)
        if not isinstance(parameter.type, click.Choice):
            parameter.type = copy.copy(parameter.type)
            parameter.type.name = _(parameter.type.name.upper()).lower()
        if isinstance(parameter, click.Option):
            parameter.help = parameter.help and _(parameter.help)
    return command


def _placeholder(parameter: click.Parameter) -> str | None:
    if parameter.metavar or isinstance(parameter, click.Option):
        return parameter.metavar and _(parameter.metavar)
    name = _(parameter.human_readable_name)
    return name if parameter.required else f"[{name}]"
