"""The options that several commands share, each declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

type Command = Callable[..., None]
type Keywords = dict[str, Any]


def option(help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


def argument(help: str, metavar: str) -> Any:
    return typer.Argument(help=help, metavar=metavar, show_default=False)


AsJson = Annotated[bool, option("Print JSON.", None, "--json")]
ModelFile = Annotated[str, argument("A file that train wrote.", "MODEL")]
Seed = Annotated[int | None, option("Seeds all that is random. Default: 0.", "N")]
FILE_HELP = (
    "CSV, TSV, JSON, JSON Lines, fastText lines (each perhaps gzipped), Excel, Parquet, "
    "a folder per class, or - for standard input."
)


def given(**values: Any) -> Keywords:
    """The options that the user gave, so that each default stays the library's."""
    return {name: value for name, value in values.items() if value is not None}


def with_options(*omitted: str, **groups: Callable[..., Keywords]) -> Callable[[Command], Command]:
    """Replace each named parameter of a command by the options of a group, and pass its result.

    `omitted` names the options that would have no effect on this command.
    """
    options = {
        name: {k: v for k, v in inspect.signature(group).parameters.items() if k not in omitted}
        for name, group in groups.items()
    }

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**values: Any) -> None:
            for name, group in groups.items():
                values[name] = group(**{each: values.pop(each) for each in options[name]})
            command(**values)

        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        shared = [p for parameters in options.values() for p in parameters.values()]
        flat = [p.replace(kind=p.KEYWORD_ONLY) for p in own + shared]
        run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in flat}
        return run

    return decorate


def file_options(
    text: Annotated[
        list[str] | None, option("A text column's name, or number from 1. Repeatable.", "COLUMN")
    ] = None,
    label: Annotated[
        list[str] | None, option("The label column. Repeat it for several 0/1 columns.", "COLUMN")
    ] = None,
    label_separator: Annotated[
        str | None, option("Splits a cell into labels. '' keeps cells whole.", "TEXT")
    ] = None,
    sheet: Annotated[str | None, option("A workbook's sheet: a name or a number.", "NAME")] = None,
    encoding: Annotated[str | None, option("Such as latin-1. Default: utf-8.", "NAME")] = None,
    format: Annotated[
        str | None,
        option(
            "csv, tsv, jsonl, json, excel, fasttext, label-text, lines, parquet or folder.", "NAME"
        ),
    ] = None,
    header: Annotated[
        bool | None, option("Whether a table has a header.", None, "--header/--no-header")
    ] = None,
) -> Keywords:
    """Keywords for `open_corpus`."""
    # A message may advise '\n', which a shell passes on as two characters.
    label_separator = "\n" if label_separator == r"\n" else label_separator
    columns = given(text=text or None, label=label or None, label_separator=label_separator)
    return columns | given(sheet=sheet, encoding=encoding, format=format, header=header)
