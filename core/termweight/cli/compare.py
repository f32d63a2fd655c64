"""`termweight compare`."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import termweight as tw
from termweight.cli.compare_options import experiment_options, splits_from_column
from termweight.cli.compare_output import check_output_options, output_options, write_outputs
from termweight.cli.files import check_outputs, open_reported, open_test_set
from termweight.cli.options import (
    FILE_HELP,
    AsJson,
    Keywords,
    argument,
    file_options,
    given,
    option,
    with_options,
)
from termweight.cli.printing import print_json, progress
from termweight.cli.tables import print_table
from termweight.cli.vectorizing import make_vectorizer, vectorizer_options, word_files

if TYPE_CHECKING:
    from termweight.io.corpus import CorpusFile


@with_options(
    settings=experiment_options,
    output=output_options,
    reading=file_options,
    options=vectorizer_options,
)
def compare(
    files: Annotated[list[str], argument(FILE_HELP, "FILE")],
    *,
    tests: Annotated[
        list[str] | None, option("A test set for each FILE, in place of folds.", "FILE", "--test")
    ] = None,
    split: Annotated[
        str | None, option("Holds train and test, or each row's fold.", "COLUMN")
    ] = None,
    group: Annotated[
        str | None, option("Rows with one value stay on one side of each split.", "COLUMN")
    ] = None,
    as_json: AsJson = False,
    settings: Keywords,
    output: Keywords,
    reading: Keywords,
    options: Keywords,
) -> None:
    """Find which scheme classifies your documents best.

    Each scheme is tested against TF-IDF. Given several files, the schemes are ranked across them.
    """
    names = _short_names(files)
    if tests and len(tests) != len(files):
        raise ValueError(f"Give --test once for each FILE: {len(files)}, not {len(tests)} times.")
    ways = list(given(test=tests or None, split=split, cv=settings.get("cv")))
    if len(ways) > 1:
        raise ValueError(f"There is one way to split at a time. Give --{ways[0]} or --{ways[1]}.")
    if tests and group is not None:
        raise ValueError("A test set leaves no use for groups. Give --test or --group.")
    check_outputs(
        check_output_options(output, len(files)),
        [*files, *(tests or []), *word_files(options).values()],
    )
    settings |= given(vectorizer=make_vectorizer(options), n_jobs=options.get("n_jobs"))
    extra = list(given(split=split, group=group).values())
    corpora = [open_reported(each, reading, extra=extra) for each in files]
    test_sets = [open_test_set(*pair, reading) for pair in zip(tests or (), corpora, strict=False)]
    comparisons = {
        name: _compare(name, corpus, test, split, group, settings)
        for name, corpus, test in zip_longest(names, corpora, test_sets)
    }
    report: tw.Comparison | tw.Ranking = comparisons[names[0]]
    if len(files) > 1:
        report = tw.Ranking(comparisons, **given(post_hoc=output.get("post_hoc")))
    shown = report.tables()[0]
    # The files come first, as a closed pipe ends the command. No mistake loses the results.
    try:
        write_outputs(report, comparisons, output, has_test_file=bool(tests))
        shown = report.table(output["columns"]).tables()[0] if "columns" in output else shown
    finally:
        if as_json:
            print_json(report.to_dict())
        else:
            print_table(shown)


def _compare(
    name: str,
    corpus: CorpusFile,
    test: CorpusFile | None,
    split: str | None,
    group: str | None,
    settings: Keywords,
) -> tw.Comparison:
    with progress(name) as advance:
        columns = corpus.read_columns()
        own = given(test=test and test.read())
        try:
            if split is not None:
                own["cv"] = splits_from_column(_filled(columns.extra[split], split), split)
            if group is not None:
                own["groups"] = _filled(columns.extra[group], group)
            return tw.compare(columns.texts, columns.labels, progress=advance, **settings, **own)
        except tw.SchemeError:
            raise
        except ValueError as error:
            raise ValueError(f"Cannot compare on {name}. {error}") from None


def _filled(cells: Sequence[object], column: str) -> list[str]:
    values = ["" if cell is None or cell != cell else str(cell).strip() for cell in cells]
    if "" in values:
        raise ValueError(f"The column {column!r} is empty in record {values.index('') + 1}.")
    return values


def _short_names(files: list[str]) -> list[str]:
    """Without folders and suffixes, if that keeps them apart."""
    paths = [Path(each).resolve() for each in files]
    if len(set(paths)) < len(paths):
        raise ValueError(f"{max(paths, key=paths.count)} is given twice.")
    names = [Path(Path(each).name.removesuffix(".gz")).stem or each for each in files]
    return names if len(set(names)) == len(names) else files
