"""The command line: arguments and printing only.

Each command imports the library inside its body, so that `--help` loads none of it.
"""

import io
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from termweight import __version__
from termweight.cli.printing import report_error, report_warning

_INTERRUPTED = 130

# Each command is the function of its name in the module of its name. `list` is `list_factors`.
_COMMANDS = (
    *("train", "evaluate", "predict", "explain", "weigh"),
    *("compare", "search", "keywords", "list", "check", "demo"),
)


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # Click would keep the last of an option's values, and drop the others in silence.
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for each in given:
            if given.count(each) > 1 and not each.multiple and not getattr(each, "is_flag", False):
                ctx.fail(f"Give {each.opts[0]} only once.")
        return super().parse_args(ctx, args)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"termweight {__version__}")
        raise typer.Exit


def _termweight(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Term weighting schemes for text classification."""


def _application(first_argument: str) -> typer.Typer:
    """The program with only the named command, since building every command's options is slow."""
    # Rich's help panels take longer to import than all the rest, and would read brackets as markup.
    app = typer.Typer(
        callback=_termweight,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        add_completion=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in _COMMANDS:
        if name == first_argument or first_argument not in _COMMANDS:
            function = "list_factors" if name == "list" else name
            command = getattr(import_module(f"termweight.cli.{function}"), function)
            app.command(name, cls=_Command)(command)
    return app


def main(arguments: Sequence[str] | None = None) -> Any:
    """Run a command, and return its exit status."""
    # On Windows, a pipe would get the local code page, which lacks most scripts.
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    app = _application(next(iter(sys.argv[1:] if arguments is None else arguments), ""))
    try:
        with warnings.catch_warnings():
            warnings.showwarning = report_warning
            # On Windows, Click would expand the * of a scheme into the names of files.
            return app(arguments, prog_name="termweight", windows_expand_args=False)
    except SystemExit as end:
        return end.code
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        report_error(error)
        return 1
