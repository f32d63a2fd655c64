"""The options of `termweight compare` that design the experiment."""

import pkgutil
import re
from collections import Counter
from typing import Annotated, Any

import termweight as tw
from termweight.cli.options import Keywords, Seed, given, option
from termweight.cli.printing import note

_CLASSIFIERS_HELP = (
    "svm (default), logistic, knn, centroid, naive_bayes or lsi, or such as 'knn(k=5)'. Repeatable."
)
_COMPETITOR_HELP = "A scheme, auto, or a transformer as module:object, under your name. Repeatable."
_TRAINING, _TESTING = {"train", "training"}, {"test", "testing"}
_FLAGS = {"true", "false"}, {"yes", "no"}, {"1", "0"}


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
    metric: Annotated[str | None, option("accuracy, micro_f1 or macro_f1.", "NAME")] = None,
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
        name, _, text = (part.strip() for part in pair.partition("="))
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
    from termweight.models.config import is_auto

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
