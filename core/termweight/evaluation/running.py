"""Running an experiment: tuning, training and testing each row on each split."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from time import perf_counter
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp
from sklearn.utils.parallel import Parallel, delayed

from termweight._support.arrays import Array
from termweight.estimators.adapter import one_blas_thread, parameters_named, seeded
from termweight.estimators.classifier import TermClassifier
from termweight.estimators.vectorizer import TermVectorizer
from termweight.evaluation.design import Competitor, Grid
from termweight.evaluation.learners import ClassifierSpec, Matrices, Variants
from termweight.evaluation.results import Setting, Trial
from termweight.evaluation.splitting import Dataset, Split, Splitter, target_of
from termweight.fitting.counted import CountedCorpus, Fold
from termweight.fitting.pruning import Pruning
from termweight.models.linear.base_model import Problem
from termweight.reports.scores import ConfusionCounts, cross_validated_score, one_hot
from termweight.schemes.scheme import Scheme
from termweight.statistics.labels import Labels, as_labels, label_array
from termweight.statistics.sparse import SparseRows

_LONGEST_MESSAGE = 600

# Each variant's predictions, and the model's number of terms if it is known.
type Predicted = tuple[list[Array], int | None]


@attrs.frozen(eq=False)
class HoldOut(ABC):
    """Some training documents, and some to test."""

    train_labels: Labels
    test_labels: Labels
    seed: int
    n_jobs: int | None

    def outcomes(
        self, model: Any, learner: ClassifierSpec, variants: Variants
    ) -> tuple[list[ConfusionCounts], int | None]:
        """How the model does with each variant of the classifier, and its number of terms."""
        labels = self.train_labels
        present = np.flatnonzero(labels.class_sizes)
        if len(present) == 1 and not labels.is_multilabel:
            warnings.warn("A training set had one class, which was predicted.", stacklevel=1)
            predictions = [np.full(len(self.test_labels), present[0])] * len(variants)
            n_terms = None
        else:
            with one_blas_thread():
                predictions, n_terms = self._predictions(model, learner, variants)
        truth = sp.csr_array(self.test_labels.membership.T)
        return [
            ConfusionCounts(truth, sp.csr_array(each.astype(bool)), True)
            if labels.is_multilabel
            else ConfusionCounts(truth, one_hot(each, len(labels.classes)), False)
            for each in predictions
        ], n_terms

    @abstractmethod
    def _predictions(self, model: Any, learner: ClassifierSpec, variants: Variants) -> Predicted:
        """Train the model with each variant of the classifier, and predict the test documents."""


@attrs.frozen(eq=False)
class CountedHoldOut(HoldOut):
    """For schemes. `fold` has seen the training rows alone."""

    fold: Fold
    test_counts: SparseRows

    def _predictions(self, model: Any, learner: ClassifierSpec, variants: Variants) -> Predicted:
        problem = Problem.from_fold(self.fold, self.train_labels, model, self.seed, self.n_jobs)
        dtype = self.fold.counted.config.dtype
        return learner.on_counts(problem, self.test_counts, dtype, variants), len(self.fold.columns)


@attrs.frozen(eq=False)
class TextHoldOut(HoldOut):
    """For models that read the text themselves. `n_features` sets their `max_features`."""

    train_texts: list[Any]
    test_texts: list[Any]
    n_features: int | None

    def _predictions(self, model: Any, learner: ClassifierSpec, variants: Variants) -> Predicted:
        model, labels = self._prepared(model), self.train_labels
        if labels.is_multilabel:
            y = target_of(labels)
        else:
            y = label_array(labels.classes)[labels.class_indices]
        if isinstance(model, TermClassifier):
            predicted = model.fit(self.train_texts, y).predict(self.test_texts)
            if labels.is_multilabel:
                return [np.asarray(predicted)], None
            return [sp.csr_array(as_labels(predicted).among(labels.classes).T).indices], None
        train, test = model.fit_transform(self.train_texts, y), model.transform(self.test_texts)
        data = Matrices(train, test, labels, self.seed, self.n_jobs)
        steps = [model, *model.get_params().values()]
        sizes = [len(each.vocabulary_) for each in steps if hasattr(each, "vocabulary_")]
        return learner.on_matrices(data, variants), sizes[0] if len(sizes) == 1 else None

    def _prepared(self, model: Any) -> Any:
        """A seeded copy, with the number of features."""
        model = seeded(model, self.seed)
        if self.n_features is None:
            return model
        if isinstance(model, TermClassifier) and model.vectorizer is None:
            model.set_params(vectorizer=TermVectorizer())
        limits = dict(parameters_named(model, "max_features"))
        if len(limits) == 1:
            return model.set_params(**dict.fromkeys(limits, self.n_features))
        warnings.warn("It has no single max_features, so n_features is not applied.", stacklevel=1)
        return model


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
        # It has its own classifier, so it is trained once and fills every classifier's row.
        one_row = attrs.evolve(grids[0].learner, variants={"": {}})
        (first,) = self._attempt(competitor.name, attrs.evolve(grids[0], learner=one_row))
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
            outcomes, n_terms = self.hold_out.outcomes(model, grid.learner, variants)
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
        learner = grid.learner.for_tuning()
        for index, (_, model) in enumerate(grid.models if grid.size > 1 else ()):
            folds = [each.outcomes(model, learner, variants)[0] for each in self.inner]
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


@attrs.frozen(eq=False)
class TaskBuilder:
    """Makes tasks one at a time, so that memory stays bounded. `schemes` lists every candidate."""

    data: Dataset
    counted: CountedCorpus | None
    schemes: Sequence[Scheme]
    splitter: Splitter
    n_inner_folds: int
    metric: str
    n_jobs: int | None

    def tasks(
        self,
        splits: Sequence[Split],
        sizes: Mapping[int | None, Sequence[int]],
        prunings: Sequence[Pruning],
        limits_all: bool,
    ) -> Iterator[tuple[Task, Task]]:
        """For each split, training size and pruning: the schemes' task, and the other models'.

        With `limits_all`, those other models get each pruning's number of features too.
        """
        counted = self.counted
        for number, (whole, test) in enumerate(splits):
            for size, own in sizes.items():
                train = whole if size is None else self.splitter.subsample(whole, own[number])
                inner = self.splitter.folds(self.n_inner_folds, train) if self.n_inner_folds else []
                for pruning in prunings:
                    limit = None if pruning.max_features is None else int(pruning.max_features)
                    pairs = [Split(train, test), *inner]
                    raw = [
                        self._text_hold_out(*pair, limit if limits_all else None) for pair in pairs
                    ]
                    weighed = (
                        raw
                        if counted is None
                        else [self._counted_hold_out(counted, pruning, *pair) for pair in pairs]
                    )
                    yield (
                        Task(weighed[0], weighed[1:], self.metric, limit, size),
                        Task(raw[0], raw[1:], self.metric, limit, size),
                    )

    def _text_hold_out(self, train: Array, test: Array, limit: int | None) -> HoldOut:
        labels = self.data.labels.take(train), self.data.labels.take(test)
        one, other = ([self.data.documents[row] for row in rows.tolist()] for rows in (train, test))
        return TextHoldOut(*labels, self.splitter.seed, self.n_jobs, one, other, limit)

    def _counted_hold_out(
        self, counted: CountedCorpus, pruning: Pruning, train: Array, test: Array
    ) -> HoldOut:
        labels = self.data.labels.take(train), self.data.labels.take(test)
        pruned = attrs.evolve(counted, config=attrs.evolve(counted.config, pruning=pruning))
        fold = pruned.fold(train, labels[0], self.schemes)
        return CountedHoldOut(*labels, self.splitter.seed, self.n_jobs, fold, fold.counts(test))


def run_tasks(
    tasks: Iterable[tuple[Task, Task]],
    plan: Mapping[Competitor, Sequence[Grid]],
    n_jobs: int | None,
    progress: Callable[[int], object],
) -> tuple[Trial, ...]:
    """Run each row of the plan on each task, and join each row's trials over the splits."""
    # Never a pool of threads: liblinear has one random generator for them all.
    batches = Parallel(n_jobs or 1, backend="loky", return_as="generator")(
        delayed((weighed if row.is_scheme else raw).trials)(row, grids)
        for weighed, raw in tasks
        for row, grids in plan.items()
    )
    trials: dict[tuple[str, Setting], Trial] = {}
    for done, batch in enumerate(batches, 1):
        for trial in batch:
            key = trial.scheme, trial.setting
            trials[key] = trials[key].followed_by(trial) if key in trials else trial
        progress(done)
    if all(failures := [trial.failure for trial in trials.values()]):
        raise ValueError(f"No scheme could run with any classifier. {failures[0]}")
    return tuple(trials.values())
