"""From documents and labels to a fitted classifier."""

from collections.abc import Callable
from itertools import count
from typing import Any

from termweight._support.errors import EmptyVocabularyError
from termweight.models.classifier.auto import LEVELS
from termweight.models.classifier.compression import compress
from termweight.models.classifier.config import ClassifierConfig
from termweight.models.classifier.state import ClassifierState
from termweight.models.classifier.training import Training


def fit_classifier(
    config: ClassifierConfig,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    file_size: Callable[[ClassifierState], int],
    progress: Callable[[int, int], object] | None = None,
) -> ClassifierState:
    """`file_size` measures a saved model, for `max_bytes`. `progress` is given (done, total)."""
    training = Training.from_input(config, X, y, sample_weight)
    specs, steps, trained = training.specs(), count(1), []
    total = len(specs) * len(training.validation.splits) * (2 if config.max_bytes else 1) + 1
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
            kept = group.by_split[: None if config.max_bytes else 1]
            trained.append(group._replace(by_split=kept))
    columns = training.train_columns()
    state = training.state(trained, columns)
    if config.max_bytes and file_size(state) > config.max_bytes:
        state = compress(training, trained, columns, state, file_size, config.max_bytes)
    report(total, total)
    return state
