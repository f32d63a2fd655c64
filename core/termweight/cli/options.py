"""The options that several commands share, each declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

import termweight as tw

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


ExtraColumns = Annotated[
    list[str] | None,
    option("Also read a column of categories, numbers or vectors. Repeatable.", "NAME", "--column"),
]


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise ValueError(f"--threshold is a probability, from 0 to 1, not {threshold}.")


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


def term_options(
    analyzer: Annotated[str | None, option("word (default), char or char_wb.", "NAME")] = None,
    tokenizer: Annotated[
        str | None, option("unicode (default), unicode+punctuation, sklearn or whitespace.", "NAME")
    ] = None,
    ngram_range: Annotated[
        tuple[int, int] | None, option("1 2 takes words and pairs of words.", "LOW HIGH")
    ] = None,
    token_pattern: Annotated[str | None, option("What a word looks like.", "REGEX")] = None,
    lowercase: Annotated[
        bool | None, option("Fold letter case (default).", None, "--lowercase/--no-lowercase")
    ] = None,
    strip_accents: Annotated[str | None, option("unicode or ascii.", "NAME")] = None,
    stop_words: Annotated[
        str | None, option("function_words, english, or a UTF-8 file of one word a line.", "FILE")
    ] = None,
    language: Annotated[
        str | None, option("Merges its letter forms, and chooses the stemmer.", "NAME")
    ] = None,
    stem: Annotated[bool, option("Stem words. Needs --language.", None, "--stem")] = False,
    min_length: Annotated[int | None, option("Drop shorter words.", "N")] = None,
    min_df: Annotated[
        str | None, option("Drop terms in fewer documents: a number, or a share like 0.01.", "N")
    ] = None,
    max_df: Annotated[
        str | None, option("Drop terms in more documents: a number, or a share like 0.9.", "N")
    ] = None,
    max_features: Annotated[int | None, option("Keep only this many terms.", "N")] = None,
    select: Annotated[
        str | None, option("Ranks the terms to keep, like chi2_max. Default: count.", "FACTOR")
    ] = None,
    vocabulary: Annotated[
        Path | None, option("Fixed columns: a UTF-8 file of one term a line.", "FILE")
    ] = None,
    pos_label: Annotated[
        str | None, option("The class whose scores a per-class factor takes.", "LABEL")
    ] = None,
    dtype: Annotated[str | None, option("float64 (default) or float32.", "NAME")] = None,
    n_jobs: Annotated[int | None, option("How many cores to use.", "N")] = None,
) -> Keywords:
    """The vectoriser's options, as keywords for `vectorizer_parameters`."""
    from termweight.text.stop_words import STOP_LISTS

    return given(
        analyzer=analyzer,
        tokenizer=tokenizer,
        ngram_range=ngram_range,
        token_pattern=token_pattern,
        lowercase=lowercase,
        strip_accents=strip_accents,
        stop_words=stop_words
        if stop_words is None or stop_words in STOP_LISTS
        else Path(stop_words),
        language=language,
        stem=stem or None,
        min_length=min_length,
        min_df=_count_or_share(min_df, "--min-df"),
        max_df=_count_or_share(max_df, "--max-df"),
        max_features=max_features,
        select=select,
        vocabulary=vocabulary,
        pos_label=pos_label,
        dtype=dtype,
        n_jobs=n_jobs,
    )


def word_files(options: Keywords) -> dict[str, Path]:
    return {name: value for name, value in options.items() if isinstance(value, Path)}


def vectorizer_parameters(options: Keywords) -> Keywords:
    """The options, with each file of words read."""
    return options | {name: _word_list(path) for name, path in word_files(options).items()}


def make_vectorizer(options: Keywords) -> tw.TermVectorizer:
    return tw.TermVectorizer(**vectorizer_parameters(options))


def _word_list(path: Path) -> list[str]:
    try:
        with open(path, encoding="utf-8-sig") as lines:
            return [line.strip() for line in lines if line.strip()]
    except UnicodeDecodeError:
        raise ValueError(f"{path}: this is not UTF-8 text. Save the list as UTF-8.") from None


def _count_or_share(value: str | None, flag: str) -> float | None:
    if value is None:
        return None
    try:
        return int(value) if value.isdecimal() else float(value)
    except ValueError:
        raise ValueError(
            f"{flag} takes a number of documents, or a share such as 0.5, not {value!r}."
        ) from None
