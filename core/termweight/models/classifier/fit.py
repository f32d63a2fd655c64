"""From documents and labels to a fitted classifier."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight._support.errors import EmptyVocabularyError
from termweight.holdout.folds import assign_folds
from termweight.models.classifier.auto import LEVELS
from termweight.models.classifier.compression import compress
from termweight.models.classifier.config import ClassifierConfig
from termweight.models.classifier.inputs import Frame, Inputs
from termweight.models.classifier.state import ClassifierState
from termweight.models.classifier.training import Training
from termweight.models.classifier.unlabelled import learn_from, read_unlabelled
from termweight.models.classifier.validation import N_FOLDS, text_groups
from termweight.models.linear.targets import learnable_classes


def fit_classifier(
    config: ClassifierConfig,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    unlabelled: Any = None,
    *,
    file_size: Callable[[ClassifierState], int],
    progress: Callable[[int, int], object] | None = None,
) -> ClassifierState:
    """`file_size` measures a saved model, for `max_bytes`. `progress` is given (done, total)."""
    training = Training.from_input(config, X, y, sample_weight)
    pool = None if unlabelled is None else read_unlabelled(training, unlabelled)
    return fit_training(training, pool, file_size, progress)


def fit_training(
    training: Training,
    pool: Inputs | None,
    file_size: Callable[[ClassifierState], int],
    progress: Callable[[int, int], object] | None = None,
) -> ClassifierState:
    """`pool` holds any unlabelled documents."""
    config = training.config
    specs, steps, trained = training.specs(), count(1), []
    n_passes = len(specs) * (2 if config.max_bytes else 1) + bool(pool)
    total = n_passes * len(training.validation.splits) + 1
    report = progress or (lambda done, total: None)
    report(0, total)
    for spec in specs:
        try:
            levels = None if config.schemes else LEVELS
            group = training.train_group(
                spec, training.count(spec), levels, step=lambda: report(next(steps), total)
            )
        except EmptyVocabularyError:
            if spec is specs[0]:  # the user's own terms, where the others are extra
                raise
        else:
            kept = group.by_split[: None if config.max_bytes or pool else 1]
            trained.append(group._replace(by_split=kept))
            del group
    columns = training.train_columns()
    if pool:
        training, more = learn_from(
            pool, training, trained, columns, lambda: report(next(steps), total)
        )
        trained += more
    state = training.state(trained, columns)
    if config.max_bytes and file_size(state) > config.max_bytes:
        state = compress(training, trained, columns, state, file_size, config.max_bytes)
    report(total, total)
    return state


def cross_validate(
    config: ClassifierConfig,
    X: Frame | list[str],
    y: Sequence[Any],
    progress: Callable[[int, int], object],
) -> tuple[list[Any], Array, FloatArray]:
    """The classes, and each row's decision and probabilities from a fit on the other folds."""
    whole = Training.from_input(config, X, y, None)
    duplicates = text_groups(whole.inputs, whole.counted, whole.labels)
    folds, classes = (
        assign_folds(whole.labels, duplicates, N_FOLDS, config.seed),
        whole.labels.classes,
    )
    probabilities = np.zeros((len(y), len(classes)))
    decided = np.zeros(probabilities.shape, bool)

    def taken(cells: Any, rows: Array) -> Any:
        if isinstance(cells, Frame):
            return Frame({name: taken(cells[name], rows) for name in whole.schema.names})
        return [cells[row] for row in rows.tolist()]

    for fold in np.unique(folds).tolist():
        progress(fold, N_FOLDS)
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        if not len(learnable_classes(whole.labels.take(train))):
            raise ValueError(
                "There are too few distinct documents of each class to cross-validate."
            )
        state = fit_classifier(config, taken(X, train), taken(y, train), file_size=lambda state: 0)
        own = state.probabilities(taken(X, test), config.vectorizer.n_jobs)
        cells = np.ix_(test, list(map(classes.index, state.classes.tolist())))
        probabilities[cells] = own
        if whole.labels.is_multilabel:
            decided[cells] = state.decide(own)
    return (
        list(classes),
        decided if whole.labels.is_multilabel else probabilities.argmax(axis=1),
        probabilities,
    )
