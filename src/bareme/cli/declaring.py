"""From a class of options to a click command, with what all commands share."""

import gc
import keyword
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from bareme import __version__
from bareme.cli.language import LANGUAGES, Main
from bareme.support.errors import UserError
from bareme.support.i18n import N_, _
from bareme.support.text import printable

PATH = click.Path(path_type=Path)
FILE = click.Path(path_type=Path, dir_okay=False)
FOLDER = click.Path(path_type=Path, file_okay=False)


class _Declared(NamedTuple):
    """A parameter of click's, less the name that its attribute gives it."""

    kind: type[click.Parameter]
    flags: list[str]
    settings: dict[str, Any]


def argument(**settings: Any) -> Any:
    return _Declared(click.Argument, [], settings)


def option(flag: str, help: str, **settings: Any) -> Any:
    return _Declared(click.Option, [flag], {"help": help, **settings})


def switch(flag: str, help: str) -> Any:
    return option(flag, help, is_flag=True)


class CommonOptions:
    """The options of a command. In the class, each attribute declares one. In an instance, it is
    the value that the user gave."""

    course: Path | None = option(
        "--course", N_("The course. Default: the nearest, else the built-in one."), type=FOLDER
    )
    lang: str | None = option(
        "--lang", N_("Default: from the locale."), type=click.Choice(LANGUAGES)
    )

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    def needs_a_worker(self) -> bool:
        return False


_Options = TypeVar("_Options", bound=type[CommonOptions])


def _parameters(options: type[CommonOptions]) -> dict[str, click.Parameter]:
    return {
        name: value.kind([*value.flags, name], **value.settings)
        for name, value in (vars(CommonOptions) | vars(options)).items()
        if isinstance(value, _Declared)
    }


@click.group(
    cls=Main,
    help=N_("Grade Python exercises."),
    params=[_parameters(CommonOptions)["lang"]],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="bareme")
def main(lang: str | None) -> None:
    pass  # `Main` has already settled the language


def command(name: str, help: str) -> Callable[[_Options], _Options]:
    """Adds a command that calls `run(options)` in the module of that name, and exits with the code
    that it returns. A students' kit lacks most of these modules, and so their commands."""
    module = f"bareme.cli.{name}_" if keyword.iskeyword(name) else f"bareme.cli.{name}"

    def add(options: _Options) -> _Options:
        def callback(**values: Any) -> None:
            sys.exit(_run(module, options(**values)))

        if find_spec(module):
            parameters = list(_parameters(options).values())
            main.command(name, params=parameters, help=help, short_help=help)(callback)
        return options

    return add


def _run(module: str, options: CommonOptions) -> int:
    try:
        if options.needs_a_worker():
            from bareme.grading.batch.worker import workers

            workers.start(1)  # first, so that it imports pytest while we import the command
        code: int = import_module(module).run(options)
    except (UserError, OSError) as error:
        click.echo(_("Error: {cause}").format(cause=printable(str(error))), err=True)
        code = 2
    except KeyboardInterrupt:
        click.echo("\n" + _("Interrupted. Run the command again to finish."), err=True)
        code = 130
    gc.freeze()  # the last collection would take longer than printing the report
    return code
