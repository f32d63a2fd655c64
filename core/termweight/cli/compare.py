"""`termweight compare`."""

import pkgutil
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import termweight as tw
from termweight._support.files import atomic_write
from termweight.cli.files import check_outputs, open_reported, open_test_set
from termweight.cli.options import (
    FILE_HELP,
    AsJson,
    Keywords,
    Seed,
    argument,
    file_options,
    given,
    make_vectorizer,
    option,
    term_options,
    with_options,
    word_files,
)
from termweight.cli.printing import note, print_json, print_table, progress
from termweight.reports.report import PLOT_FORMATS, as_csv, check_format
from termweight.reports.tables import FORMULA, check_label

if TYPE_CHECKING:
    from termweight.io.corpus import CorpusFile

_CLASSIFIERS_HELP = (
    "svm (default), logistic, knn, centroid, naive_bayes or lsi, or such as 'knn(k=5)'. Repeatable."
)
_COMPETITOR_HELP = "A scheme, auto, or a transformer as module:object, under your name. Repeatable."
_TRAINING, _TESTING = {"train", "training"}, {"test", "testing"}
_FLAGS = {"true", "false"}, {"yes", "no"}, {"1", "0"}
_KINDS = {False: ("curves", "differences"), True: ("heat_map", "critical_difference", "curves")}


def experiment_options(
    schemes: Annotated[
        list[str] | None,
        option("A scheme, or auto. Repeatable. Default: a selection.", "SCHEME", "--scheme", "-s"),
    ] = None,
    classifiers: Annotated[
        list[str] | None, option(_CLASSIFIERS_HELP, "NAME", "--classifier", "-c")
    ] = None,
    competitors: Annotated[
        list[str] | None, option(_COMPETITOR_HELP, "NAME=MODEL", "--competitor")
    ] = None,
    cv: Annotated[int | None, option("How many folds. Default: 5.", "N")] = None,
    n_features: Annotated[
        list[str] | None, option("Numbers of terms to keep, or all. Repeatable.", "N,...")
    ] = None,
    train_sizes: Annotated[
        list[str] | None,
        option("Numbers or shares of training documents.", "N,...", "--train-sizes"),
    ] = None,
    tune: Annotated[
        list[str] | None, option("Values to choose among, as C=0.1,1,10. Repeatable.", "KEY=VALUES")
    ] = None,
    inner_cv: Annotated[int | None, option("How many folds for tuning. Default: 3.", "N")] = None,
    baseline: Annotated[str | None, option("Default: tf*idf.", "SCHEME")] = None,
    metric: Annotated[
        str | None, option("accuracy, micro_f1, macro_f1, weighted_f1 or mcc.", "NAME")
    ] = None,
    confidence: Annotated[float | None, option("Default: 0.95.", "SHARE")] = None,
    seed: Seed = None,
) -> Keywords:
    """Keywords for `compare`."""
    if inner_cv is not None and not tune:
        raise ValueError("--inner-cv is for tuning. Give --tune too.")
    named = _by_name(competitors, "--competitor", "mine=tf*igm")
    choices = _by_name(tune, "--tune", "C=0.1,1,10")
    return given(
        schemes=list(map(_scheme, schemes or ())) or None,
        classifiers=classifiers or None,
        competitors={name: _model(text) for name, text in named.items()} or None,
        cv=cv,
        n_features=list(map(_number_of_features, _items(n_features))) or None,
        train_sizes=list(map(_value, _items(train_sizes))) or None,
        tune={key: list(map(_value, _items([text]))) for key, text in choices.items()} or None,
        inner_cv=inner_cv,
        baseline=baseline,
        metric=metric,
        confidence=confidence,
        random_state=seed,
    )


def splits_from_column(values: list[str], column: str) -> list[tuple[list[bool], list[bool]]]:
    """One split if some rows say "train". Otherwise each value is a fold."""
    values = _as_sides([value.casefold() for value in values], column)
    sizes = Counter(values)
    if _TRAINING.isdisjoint(sizes):
        if len(sizes) < 2 or len(sizes) > max(2, len(values) // 2):
            raise ValueError(
                f"The column {column!r} has {len(sizes):,} different values in {len(values):,} "
                "rows. --split needs train and test, or the names of some folds."
            )
        folds = sorted(sizes, key=lambda name: (len(name), name))
        return [([v != fold for v in values], [v == fold for v in values]) for fold in folds]
    others = sizes.keys() - _TRAINING
    tested = others & _TESTING or others
    if not others or (len(others) > 1 and others.isdisjoint(_TESTING)):
        raise ValueError(
            f"The column {column!r} has {', '.join(sizes)}. Call the rows to test on 'test'."
        )
    for name in sorted(others - tested):
        note(f"Left out: {sizes[name]:,} rows whose {column} is {name!r}.")
    return [([v in _TRAINING for v in values], [v in tested for v in values])]


def _as_sides(values: list[str], column: str) -> list[str]:
    """A column such as `is_valid` says by its name which side its true rows are on."""
    trains, tests = (bool(re.search(each, column, re.I)) for each in ("train", "test|val|dev|hold"))
    are_folds = "1" in values and (trains == tests or "fold" in column.lower())
    if set(values) not in _FLAGS or are_folds:
        return values
    if trains == tests:
        raise ValueError(f"The column {column!r} does not say which rows to test. Name it is_test.")
    return ["train" if (value in ("true", "yes", "1")) == trains else "test" for value in values]


def _by_name(pairs: list[str] | None, flag: str, example: str) -> dict[str, str]:
    named: dict[str, str] = {}
    for pair in pairs or ():
        # A formula in the name may hold an equals sign.
        end = len(FORMULA.sub(lambda match: " " * len(match[0]), pair).partition("=")[0])
        name, text = pair[:end].strip(), pair[end + 1 :].strip()
        if not (name and text):
            raise ValueError(f"{flag} takes a name and a value, such as {example}, not {pair!r}.")
        if name in named:
            raise ValueError(f"{flag} names {name!r} twice.")
        named[name] = text
    return named


def _items(lists: list[str] | None) -> list[str]:
    return [item.strip() for text in lists or () for item in text.split(",")]


def _value(text: str) -> Any:
    """A number, true, false or none where it reads as one, and otherwise the text."""
    constants = {"true": True, "false": False, "none": None}
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return constants.get(text.lower(), text)


def _scheme(text: str) -> str | tw.Scheme:
    """Parsed here, so that a mistake is found before any file is read."""
    from termweight.models.classifier.config import is_auto

    return text if is_auto(text) else tw.parse(text)


def _model(text: str) -> Any:
    if ":" not in text:
        return _scheme(text)
    try:
        model = pkgutil.resolve_name(text)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(
            f"Cannot import {text}: {error}. The module must be installed, or on PYTHONPATH."
        ) from None
    return model() if isinstance(model, type) else model


def _number_of_features(value: str) -> int | None:
    if value != "all" and not (value.isdecimal() and str(int(value)) == value):
        raise ValueError(f"--n-features takes a whole number or 'all', not {value!r}.")
    return None if value == "all" else int(value)


def output_options(
    outputs: Annotated[
        list[str] | None,
        option("A .txt, .csv, .json, .md, .tex or .html. Repeatable.", "FILE", "--output", "-o"),
    ] = None,
    columns: Annotated[
        str | None, option("A paper's table, with this across, such as n_features.", "NAME")
    ] = None,
    caption: Annotated[str | None, option("The caption of a .tex table.", "TEXT")] = None,
    table_label: Annotated[str | None, option("The label of a .tex table.", "NAME")] = None,
    plot: Annotated[str | None, option("Draw a .png, .svg or .pdf.", "FILE")] = None,
    plot_x: Annotated[
        str | None,
        option("Draw curves against n_features, train_size, exponent or a parameter.", "NAME"),
    ] = None,
    plot_kind: Annotated[
        str | None, option("curves, differences, heat_map or critical_difference.", "NAME")
    ] = None,
    no_spread: Annotated[
        bool, option("Leave out ± and the bands of curves.", None, "--no-spread")
    ] = False,
    post_hoc: Annotated[
        str | None, option("With several files: nemenyi (default) or wilcoxon.", "NAME")
    ] = None,
    predictions: Annotated[str | None, option("Write every prediction as CSV.", "FILE")] = None,
) -> Keywords:
    return given(
        paths=[*(outputs or []), *given(plot=plot).values()],
        plot=plot,
        columns=columns,
        latex=given(caption=caption, label=table_label),
        drawing=given(x=plot_x, kind=plot_kind and plot_kind.replace("-", "_")),
        spread=not no_spread,
        post_hoc=post_hoc,
        predictions=predictions,
    )


def check_output_options(output: Keywords, n_files: int) -> list[str]:
    """The files to write. Mistakes are found before the work starts."""
    from termweight.evaluation.ranking import POST_HOC_TESTS

    suffixes = {check_format(path, path == output.get("plot")) for path in output["paths"]}
    if output["latex"] and ".tex" not in suffixes:
        raise ValueError("--caption and --table-label are for LaTeX. Give --output FILE.tex too.")
    check_label(output["latex"].get("label"))
    if output["drawing"] and suffixes.isdisjoint(PLOT_FORMATS):
        raise ValueError("--plot-x and --plot-kind are for a plot. Give --plot FILE too.")
    kinds, files = _KINDS[n_files > 1], "several files" if n_files > 1 else "one file"
    if output["drawing"].get("kind", "curves") not in kinds:
        raise ValueError(f"With {files}, --plot-kind is one of {', '.join(kinds)}.")
    if "post_hoc" in output and (n_files < 2 or output["post_hoc"] not in POST_HOC_TESTS):
        raise ValueError(f"--post-hoc is {' or '.join(POST_HOC_TESTS)}, and needs several files.")
    return [*output["paths"], *given(path=output.get("predictions")).values()]


def write_outputs(
    report: tw.Comparison | tw.Ranking,
    comparisons: Mapping[str, tw.Comparison],
    output: Keywords,
    has_test_file: bool,
) -> None:
    if path := output.get("predictions"):
        with atomic_write(path) as file:
            file.write(as_csv(_predictions(comparisons, has_test_file)).encode())
        note(f"Wrote {path}")
    for path in output["paths"]:
        suffix = Path(path).suffix.lower()
        if suffix in PLOT_FORMATS:
            report.write(path, spread=output["spread"], **output["drawing"])
        elif suffix == ".tex":
            report.write(
                path, columns=output.get("columns"), spread=output["spread"], **output["latex"]
            )
        elif "columns" in output and suffix not in (".csv", ".json"):
            report.table(output["columns"], spread=output["spread"]).write(path)
        else:
            report.write(path)
        note(f"Wrote {path}")


def _predictions(
    comparisons: Mapping[str, tw.Comparison], has_test_file: bool
) -> Iterator[dict[str, object]]:
    """A record for each tested document of each split, with a column for each result."""
    for corpus, comparison in comparisons.items():
        columns = {"label": comparison.best.true_labels}
        columns |= {
            f"{each.scheme} with {each.setting}": each.predictions
            for each in comparison.results
            if not each.failure
        }
        for split, (train, test) in enumerate(comparison.splits):
            cells = {name: list(map(_cell, own[split].tolist())) for name, own in columns.items()}
            for index, row in enumerate((test - len(train) * has_test_file).tolist()):
                place = {"corpus": corpus, "split": split + 1, "record": row + 1}
                yield place | {name: own[index] for name, own in cells.items()}


def _cell(label: object) -> object:
    return "|".join(sorted(map(str, label))) if isinstance(label, set) else label


@with_options(
    settings=experiment_options,
    output=output_options,
    reading=file_options,
    options=term_options,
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
        if "columns" in output:
            (shown,) = report.table(output["columns"], spread=output["spread"]).tables()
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
