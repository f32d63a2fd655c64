"""Tuning and testing one competitor, with each classifier, on one split."""

import warnings
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import Any

import attrs
import numpy as np

from termweight.evaluation.competitors import Competitor
from termweight.evaluation.hold_out import HoldOut
from termweight.evaluation.trial import Setting, Trial
from termweight.evaluation.tuning import Grid
from termweight.reports.scores import cross_validated_score

_LONGEST_MESSAGE = 600


@attrs.frozen(eq=False)
class Task:
    """A hold-out, and the inner ones into which its training rows are split for tuning."""

    hold_out: HoldOut
    inner: Sequence[HoldOut]
    metric: str
    n_features: int | None
    train_size: int | None

    def trials(self, competitor: Competitor, grids: Sequence[Grid]) -> list[Trial]:
        """One for each row of each learner."""
        if not competitor.is_classifier:
            return [trial for grid in grids for trial in self._attempt(competitor.name, grid)]
        first = self._attempt(competitor.name, grids[0].with_one_row())[0]
        names = [name for grid in grids for name in grid.learner.variants]
        return [attrs.evolve(first, setting=self._setting(name)) for name in names]

    def _setting(self, classifier: str) -> Setting:
        return Setting(classifier, self.n_features, self.train_size)

    def _attempt(self, name: str, grid: Grid) -> list[Trial]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore")
            for category in (UserWarning, RuntimeWarning, FutureWarning):
                warnings.simplefilter("always", category)
            try:
                trials = list(self._run(name, grid))
            except Exception as error:  # users' estimators may raise anything; the row reports it
                failure = f"{type(error).__name__}: {_one_line(error)}"
                settings = map(self._setting, grid.learner.variants)
                return [Trial(name, setting, failure=failure) for setting in settings]
        messages = tuple(dict.fromkeys(_one_line(each.message) for each in caught))
        return [attrs.evolve(trial, warnings=messages) for trial in trials]

    def _run(self, name: str, grid: Grid) -> Iterator[Trial]:
        start = perf_counter()
        chosen = self._choose(grid)
        tuning = perf_counter() - start
        for index, (choice, model) in enumerate(grid.models):
            rows = {row: grid.learner_choices[k] for row, (m, k) in chosen.items() if m == index}
            variants = [
                {**grid.learner.variants[row], **own.parameters} for row, own in rows.items()
            ]
            if not variants:
                continue
            start = perf_counter()
            outcomes, n_terms = self.hold_out.outcomes(model, grid.learner.estimator, variants)
            seconds = tuning + perf_counter() - start
            for (row, own), counts in zip(rows.items(), outcomes, strict=True):
                tuned = (choice.values | own.values,) if self.inner else ()
                yield Trial(name, self._setting(row), (counts,), tuned, seconds, n_terms)

    def _choose(self, grid: Grid) -> dict[str, tuple[int, int]]:
        """For each row, the model and the learner's choice that do best on the inner folds."""
        rows = grid.learner.variants
        scores = np.zeros((len(rows), len(grid.models), len(grid.learner_choices)))
        variants: list[dict[str, Any]] = [
            {**fixed, **each.parameters} for fixed in rows.values() for each in grid.learner_choices
        ]
        estimator = grid.learner.for_tuning
        for index, (_, model) in enumerate(grid.models if grid.size > 1 else ()):
            folds = [each.outcomes(model, estimator, variants)[0] for each in self.inner]
            own = [cross_validated_score(each, self.metric) for each in zip(*folds, strict=True)]
            scores[:, index] = np.reshape(own, (len(rows), -1))
        # Of equally good choices, the first that was listed wins.
        best = scores.reshape(len(rows), -1).round(12).argmax(axis=1).tolist()
        return {
            row: divmod(k, len(grid.learner_choices)) for row, k in zip(rows, best, strict=True)
        }


def _one_line(message: object) -> str:
    """Cut short, since scikit-learn's errors may quote every document."""
    text = " ".join(str(message).split())
    return text if len(text) <= _LONGEST_MESSAGE else f"{text[:_LONGEST_MESSAGE]}..."
