"""The table of subcommands."""

import importlib
import re
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from yomp import __version__
from yomp._cli.options import with_groups
from yomp._runtime.errors import InputError

_COMMANDS = ("demo", "route", "reach", "surface", "matrix", "corridor", "tour", "climb", "judge", "models", "info")
_SPACED_FLAGS = ("--from", "--to", "--via", "--budget", "--visit", "--capacity", "--isochrones")
_MORE_OF_VALUE = re.compile(r"(?!--|-[a-z]).*")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"yomp {__version__}")
        raise typer.Exit


def _about(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Plan journeys across grids and terrain. Start with `yomp demo`."""


def invoke(arguments: Sequence[str]) -> None:
    settings = {"help_option_names": ["-h", "--help"]}
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, context_settings=settings
    )
    app.callback()(_about)
    for name in arguments[:1] if arguments and arguments[0] in _COMMANDS else _COMMANDS:
        app.command(name)(with_groups(getattr(importlib.import_module(f"yomp._cli.commands.{name}"), name)))
    arguments = _join_values(arguments)
    group: Any = typer.main.get_command(app)
    for command in (group, *group.commands.values()):
        for option in command.get_params(command.context_class(command, **settings)):
            if getattr(option, "is_flag", False):
                option.metavar = ""  # else the help shows <bool>, as if it took a value
    if arguments and arguments[0] in _COMMANDS:
        _refuse_repeats(group.commands[arguments[0]], arguments)
    group(arguments, prog_name="yomp")


def _join_values(arguments: Sequence[str]) -> list[str]:
    """Put together what the shell split at its spaces, as in `--from 44.26 N, 71.25 W --budget 2 hours`."""
    joined: list[str] = []
    for argument in arguments:
        if len(joined) >= 2 and joined[-2] in _SPACED_FLAGS and _MORE_OF_VALUE.fullmatch(argument):
            joined[-1] += f" {argument}"
        else:
            joined.append(argument)
    return joined


def _refuse_repeats(command: Any, arguments: Sequence[str]) -> None:
    """Typer would keep the last value and drop the others without a word."""
    for option in command.params:
        takes_one = not option.multiple and not getattr(option, "is_flag", True)
        if takes_one and sum(argument.partition("=")[0] in option.opts for argument in arguments) > 1:
            raise InputError(
                f"{option.opts[0]} is given more than once, and takes one value. "
                "Keep one, or merge the files first (raster tiles with gdalbuildvrt)."
            )
