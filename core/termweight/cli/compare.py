"""`termweight compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import termweight as tw
from termweight.cli.files import check_outputs, open_reported
from termweight.cli.options import (
    FILE_HELP,
    AsJson,
    Keywords,
    Seed,
    argument,
    file_options,
    given,
    option,
    with_options,
)
from termweight.cli.printing import note, print_json, progress
from termweight.cli.tables import print_table
from termweight.cli.vectorizing import make_vectorizer, vectorizer_options, word_files

if TYPE_CHECKING:
    from termweight.io.corpus import Corpus

_CLASSIFIERS_HELP = "svm (default), logistic, knn, centroid, naive_bayes or lsi. Repeatable."


@with_options(reading=file_options, options=vectorizer_options)
def compare(
    files: Annotated[list[str], argument(FILE_HELP, "FILE")],
    *,
    schemes: Annotated[
        list[str] | None, option("Repeatable. Default: a selection.", "SCHEME", "--scheme", "-s")
    ] = None,
    classifiers: Annotated[
        list[str] | None, option(_CLASSIFIERS_HELP, "NAME", "--classifier", "-c")
    ] = None,
    tests: Annotated[
        list[str] | None, option("A test set for each FILE, in place of folds.", "FILE", "--test")
    ] = None,
    cv: Annotated[int | None, option("How many folds. Default: 5.", "N")] = None,
    n_features: Annotated[
        list[str] | None, option("A number of terms to keep, or all. Repeatable.", "N")
    ] = None,
    baseline: Annotated[str | None, option("Default: tf*idf.", "SCHEME")] = None,
    metric: Annotated[str | None, option("accuracy, micro_f1 or macro_f1.", "NAME")] = None,
    confidence: Annotated[float | None, option("Default: 0.95.", "SHARE")] = None,
    seed: Seed = None,
    outputs: Annotated[
        list[str] | None,
        option("A .txt, .csv, .json, .md, .tex or .html. Repeatable.", "FILE", "--output", "-o"),
    ] = None,
    plot: Annotated[str | None, option("Draw a .png, .svg or .pdf.", "FILE")] = None,
    as_json: AsJson = False,
    reading: Keywords,
    options: Keywords,
) -> None:
    """Find which scheme classifies your documents best.

    Each scheme is tested against TF-IDF. Given several files, the schemes are ranked across them.
    """
    names = _short_names(files)
    if tests and len(tests) != len(files):
        raise ValueError(f"Give --test once for each FILE: {len(files)}, not {len(tests)} times.")
    if tests and cv is not None:
        raise ValueError("A test set leaves no use for folds. Give --test or --cv.")
    written = [*(outputs or []), *([] if plot is None else [plot])]
    check_outputs(written, [*files, *(tests or []), *word_files(options).values()])
    _check_formats(written, plot)
    settings = given(
        schemes=[tw.parse(each) for each in schemes] if schemes else None,
        classifiers=classifiers or None,
        cv=cv,
        vectorizer=make_vectorizer(options),
        n_features=list(map(_number_of_features, n_features)) if n_features else None,
        baseline=baseline,
        metric=metric,
        confidence=confidence,
        random_state=seed,
        n_jobs=options.get("n_jobs"),
    )
    corpora = [open_reported(each, reading) for each in files]
    test_sets = [open_reported(each, reading) for each in tests] if tests else [None] * len(files)
    comparisons = {
        name: _compare(name, corpus, test, settings)
        for name, corpus, test in zip(names, corpora, test_sets, strict=True)
    }
    report = tw.Ranking(comparisons) if len(files) > 1 else comparisons[names[0]]
    # The files come first, as a closed pipe ends the command.
    try:
        for path in written:
            report.write(path)
            note(f"Wrote {path}")
    finally:
        if as_json:
            print_json(report.to_dict())
        else:
            print_table(report.tables()[0])


def _compare(
    name: str, corpus: "Corpus", test: "Corpus | None", settings: Keywords
) -> "tw.Comparison":
    with progress(name) as advance:
        texts, labels = corpus.read()
        given_test = test.read() if test else None
        try:
            return tw.compare(texts, labels, test=given_test, progress=advance, **settings)
        except tw.SchemeError:
            raise
        except ValueError as error:
            raise ValueError(f"Cannot compare on {name}. {error}") from None


def _check_formats(paths: list[str], plot: str | None) -> None:
    from termweight.reports.report import PLOT_FORMATS, check_format

    if plot is not None and Path(plot).suffix.lower() not in PLOT_FORMATS:
        raise ValueError(f"Cannot draw {plot}. End its name with {', '.join(PLOT_FORMATS)}.")
    for path in paths:
        check_format(path)


def _short_names(files: list[str]) -> list[str]:
    """Without folders and suffixes, if that keeps them apart."""
    paths = [Path(each).resolve() for each in files]
    if len(set(paths)) < len(paths):
        raise ValueError(f"{max(paths, key=paths.count)} is given twice.")
    names = [Path(Path(each).name.removesuffix(".gz")).stem or each for each in files]
    return names if len(set(names)) == len(names) else files


def _number_of_features(value: str) -> int | None:
    if value != "all" and not value.isdecimal():
        raise ValueError(f"--n-features takes a whole number or 'all', not {value!r}.")
    return None if value == "all" else int(value)
