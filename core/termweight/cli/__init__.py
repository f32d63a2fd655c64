"""The command line: arguments and printing only.

Each command imports the library inside its body, so that `--help` loads none of it.
"""

import io
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from termweight import __version__
from termweight.cli import compare, demo, evaluate, explain, factors, predict, search, train, weigh
from termweight.cli.options import Command
from termweight.cli.printing import report_error, report_warning

_INTERRUPTED = 130

# Rich's help panels take longer to import than all the rest, and would read brackets as markup.
app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: dict[str, Command] = {
    "demo": demo.demo,
    "compare": compare.compare,
    "weigh": weigh.weigh,
    "train": train.train,
    "evaluate": evaluate.evaluate,
    "predict": predict.predict,
    "explain": explain.explain,
    "search": search.search,
    "list": factors.list_factors,
    "check": factors.check,
}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # Click would keep the last of an option's values, and drop the others in silence.
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for each in given:
            if given.count(each) > 1 and not each.multiple and not getattr(each, "is_flag", False):
                ctx.fail(f"Give {each.opts[0]} only once.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        # Typer 0.16 with Click 8.3 or later passes None for what is required but missing.
        for parameter in self.params:
            if parameter.required and ctx.params[parameter.name] is None:
                ctx.fail(f"Missing {parameter.opts[0]!r}.")
        return super().invoke(ctx)


for _name, _command in _COMMANDS.items():
    app.command(_name, cls=_Command)(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"termweight {__version__}")
        raise typer.Exit


@app.callback()
def _termweight(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Term weighting schemes for text classification."""


def main(arguments: Sequence[str] | None = None) -> Any:
    """Run a command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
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
