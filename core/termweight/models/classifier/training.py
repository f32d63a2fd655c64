"""Training every base model, on held-out folds for the stacker and then on all the documents."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar, NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight._support.errors import EmptyVocabularyError
from termweight._support.threads import run
from termweight.fitting.counted import CountedCorpus
from termweight.models.classifier.auto import (
    LEVELS,
    MOST_TERMS_WITH_SINGLETONS,
    OPENING,
    GroupSpec,
    ModelSpec,
    group_specs,
)
from termweight.models.classifier.column_models import CategoryModel, ColumnModel, NumericModel
from termweight.models.classifier.config import ClassifierConfig
from termweight.models.classifier.inputs import Inputs, Schema
from termweight.models.classifier.label_decoder import LabelDecoder
from termweight.models.classifier.stacking import HeldOut, Stacking, stack
from termweight.models.classifier.state import ClassifierState, FeatureGroup
from termweight.models.classifier.validation import (
    HeldOutSplit,
    Validation,
    record_groups,
    significance,
    text_groups,
)
from termweight.models.linear.base_model import BaseModel, LearnerError, Problem
from termweight.models.linear.loss_weights import (
    LossWeights,
    check_sample_weight,
    to_effective_size,
)
from termweight.models.linear.svm import APPROXIMATE, Svm
from termweight.models.linear.targets import ClassTotals, Targets
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_SCHEME
from termweight.statistics.labels import Labels, as_labels
from termweight.text.counting import coverage
from termweight.text.documents import lengths, running_sizes
from termweight.text.vocabulary import Vocabulary

_LEAST_CHARACTERS_FOR_THREADS = 10_000
# Noise seldom has a t statistic above this.
_SIGNIFICANT = 2.5
# The least and the most that a column's model is expected to count, beside all those of the text.
_COLUMN_SHARES = 0.01, 4
_TEXT_COLUMN_SHARE = 0.25


class Selection(NamedTuple):
    """The terms that a group keeps on one split, and those that each of its models may use."""

    terms: Any
    supports: Sequence[Any]


class TrainedGroup(NamedTuple):
    """A feature group on each split, and the `training` that can train it again.

    Attributes
    ----------
    by_split : None where the split leaves it no terms.
    scores : for each split, of shape (models, scored rows, classes).
    coverage : for each split, that of each scored row.
    """

    spec: GroupSpec
    by_split: list[FeatureGroup | None]
    scores: list[FloatArray]
    coverage: list[FloatArray]
    training: Training


class TrainedColumns(NamedTuple):
    """A column model that was trained on all rows, and (1, rows, classes) scores of each split."""

    model: ColumnModel
    scores: list[FloatArray]


@attrs.frozen(eq=False)
class Training:
    """Each split refits the pruning and the statistics, so no held-out label reaches a weight.

    `counted` has the counts of the whole text under the user's own text options.
    `class_shift` is the logarithm of how much more common each class is in use than in training.
    """

    config: ClassifierConfig
    schema: Schema
    inputs: Inputs
    counted: CountedCorpus
    labels: Labels
    decoder: LabelDecoder
    weights: LossWeights
    validation: Validation
    class_shift: FloatArray | float = 0.0

    trains_folds_first: ClassVar[bool] = False

    @staticmethod
    def from_input(config: ClassifierConfig, X: Any, y: Any, sample_weight: Any) -> Training:
        if y is None:
            raise ValueError("TermClassifier requires y to be passed, but the target y is None.")
        any_object = config.vectorizer.extractor.analyzer.any_object
        X = list(X) if isinstance(X, Iterator) else X
        schema = Schema.from_input(X, any_object)
        inputs = schema.read(X, any_object)
        y = list(y) if isinstance(y, Iterator) else y
        labels = as_labels(y)
        labels.check_length(len(inputs))
        given = check_sample_weight(sample_weight, len(inputs))
        if given is not None and not given.all():
            rows = np.flatnonzero(given)
            inputs, labels, given = inputs.take(rows), _held_classes(labels.take(rows)), given[rows]
        config.check_labels(labels)
        if running_sizes(inputs.documents)[-1] < _LEAST_CHARACTERS_FOR_THREADS:
            config = attrs.evolve(config, vectorizer=attrs.evolve(config.vectorizer, n_jobs=1))
        weights = LossWeights.from_class_weight(config.class_weight, labels, given)
        counted = CountedCorpus.from_documents(config.vectorizer, inputs.documents)
        duplicates = text_groups(inputs, counted, labels)
        validation = Validation.from_groups(
            labels,
            duplicates,
            record_groups(inputs, duplicates),
            weights.of_documents(len(labels)),
            config.vectorizer.pos_label,
            config.seed,
            only_calibrates=len(config.schemes) == 1 and len(schema.names) < 2,
        )
        decoder = LabelDecoder.from_labels(y, labels)
        training = Training(config, schema, inputs, counted, labels, decoder, weights, validation)
        return training._without_noise_in_text() if inputs.texts else training

    def _without_noise_in_text(self) -> Training:
        """A text column that predicts nothing would dilute the whole text, so it stays apart."""
        plain = [ModelSpec(parse(DEFAULT_SCHEME), Svm(tolerance=APPROXIMATE), 1)]
        statistics = dict.fromkeys(self.inputs.texts, 0.0)
        for name in statistics:
            spec = GroupSpec(self.config.vectorizer.extractor, plain, name)
            with suppress(EmptyVocabularyError):
                scores = self.train_group(spec, self.count(spec), None).scores
                statistics[name] = float(self._significance(scores)[0])
        least = min(_SIGNIFICANT, max(statistics.values()) - _SIGNIFICANT)
        whole = [name for name, t in statistics.items() if t >= least]
        if len(whole) == len(statistics):
            return self
        schema = attrs.evolve(self.schema, whole_text=whole)
        inputs = attrs.evolve(self.inputs, documents=schema.joined(self.inputs.texts))
        counted = CountedCorpus.from_documents(self.config.vectorizer, inputs.documents)
        return attrs.evolve(self, schema=schema, inputs=inputs, counted=counted)

    def _significance(self, scores: Sequence[FloatArray]) -> FloatArray:
        return significance(self.validation.scored_documents(np.hstack(scores)))

    @property
    def totals(self) -> ClassTotals:
        weights = to_effective_size(self.weights.of_documents(len(self.labels)))
        return ClassTotals.from_labels(self.labels, weights, self.inputs.are_blank())

    def specs(self) -> list[GroupSpec]:
        n_classes = len(Targets.from_labels(self.labels).learnt)
        n_characters = int(lengths(self.inputs.documents, OPENING).sum())
        groups = group_specs(self.config, n_classes, n_characters)
        # Each text column is also read by itself, as the first group reads the whole text.
        first = groups[0].models[: len(self.config.schemes) or 1]
        total = sum(model.share for group in groups for model in group.models)
        models = [model._replace(share=_TEXT_COLUMN_SHARE * total / len(first)) for model in first]
        return groups + [GroupSpec(groups[0].extractor, models, name) for name in self.inputs.texts]

    def train_group(
        self,
        spec: GroupSpec,
        counted: CountedCorpus,
        levels: int | None,
        selections: Sequence[Selection | None] | None = None,
        step: Callable[[], object] = lambda: None,
    ) -> TrainedGroup:
        """On every split, or on as many as there are `selections`."""
        splits = self.validation.splits[: None if selections is None else len(selections)]
        # Two classes make one model, so the threads share out the splits instead.
        by_split = len(self.labels.classes) == 2 and all(
            model.learner.is_thread_safe for model in spec.models
        )
        n_jobs = self.config.vectorizer.n_jobs
        outer, inner = (n_jobs, 1) if by_split else (1, n_jobs)

        def train(number: int) -> tuple[FeatureGroup | None, FloatArray, FloatArray]:
            split, selection = splits[number], None if selections is None else selections[number]
            no_scores = np.zeros((len(spec.models), len(split.scored), len(self.labels.classes)))
            try:
                if selections is None or selection is not None:
                    terms, models = self._fit_models(counted, spec, split, levels, selection, inner)
                    group = FeatureGroup(spec.extractor, spec.column, terms, tuple(models))
                    if not len(split.scored):
                        return group, no_scores, np.zeros(0)
                    counts = group.count(self.inputs.take(split.scored), inner)
                    scores = np.array([model.scores(counts, inner) for model in models])
                    return group, scores, coverage(counts)
            except (EmptyVocabularyError, LearnerError) as error:
                # Fewer documents may fall short of `min_df`, or of what an estimator needs.
                if split.is_final:
                    raise
                if isinstance(error, LearnerError):
                    warnings.warn(f"A held-out fold was left out. {error}", stacklevel=2)
            finally:
                step()
            return None, no_scores, np.zeros(len(split.scored))

        order = slice(None, None, -1 if self.trains_folds_first else 1)
        results = run(train, range(len(splits))[order], outer)[order]
        groups, scores, known = zip(*results, strict=True)
        return TrainedGroup(spec, list(groups), list(scores), list(known), self)

    def train_columns(self) -> list[TrainedColumns]:
        """A model of all the frame's numbers, one of each vector, and one of the categories."""
        schema, trained = self.schema, []
        numbers = tuple(each.name for each in schema.columns if each.role == "number")
        vectors = [(each.name,) for each in schema.columns if each.role == "vector"]
        for names in filter(None, [numbers, *vectors]):
            positions = schema.positions(names)
            scalings = [False, True][: len(positions)]
            fits = (partial(NumericModel.fit, names, positions, each) for each in scalings)
            choices = map(self._train_columns, fits)
            trained.append(max(choices, key=lambda each: self._significance(each.scores)[0]))
        if schema.categories:
            owners = np.unique([name for name, _ in schema.categories], return_inverse=True)[1]
            trained.append(self._train_columns(partial(CategoryModel.fit, owners)))
        return trained

    def _train_columns(self, fit: Callable[..., ColumnModel]) -> TrainedColumns:
        models, scores = [], []
        for split in self.validation.splits:
            inputs = self.inputs if split.train is None else self.inputs.take(split.train)
            settings = self.config.seed, self.config.vectorizer.n_jobs
            models.append(fit(inputs, *self._labels_and_weights(split), *settings))
            scores.append(models[-1].scores(self.inputs.take(split.scored))[None])
        return TrainedColumns(models[0], scores)

    def _shares(self, specs: Sequence[GroupSpec], n_columns: int, scores: FloatArray) -> FloatArray:
        """A column's model counts by its held-out evidence, beside that of the whole text."""
        of_text = [(model.share, spec.column is None) for spec in specs for model in spec.models]
        shares, is_whole = map(np.array, zip(*of_text, *[(1.0, False)] * n_columns, strict=True))
        if is_whole.all() or not is_whole.any():
            return np.asarray(shares)
        evidence = self._significance([scores]) - 1
        ratios = (evidence / max(evidence[is_whole].max(), 1)).clip(*_COLUMN_SHARES)
        shares[len(of_text) :] = shares[is_whole].sum()
        return np.where(is_whole, shares, shares * ratios)

    def stacking(
        self, trained: Sequence[TrainedGroup], columns: Sequence[TrainedColumns]
    ) -> Stacking:
        by_model = [each.scores for each in trained] + [each.scores for each in columns]
        scores = np.concatenate(list(map(np.hstack, by_model)))
        weights, learner = self.weights, self.config.learner
        if learner and learner.class_weight is not None:
            by_class = LossWeights.from_class_weight(learner.class_weight, self.labels)
            weights = attrs.evolve(by_class, documents=weights.documents)
        held_out = HeldOut(
            self.validation.scored_documents(scores),
            np.array([np.concatenate(each.coverage) for each in trained]),
            len(columns),
        )
        shares = self._shares([each.spec for each in trained], len(columns), scores)
        return stack(
            held_out, shares, self.totals, weights, self.config.threshold, self.class_shift
        )

    def state(
        self, trained: Sequence[TrainedGroup], columns: Sequence[TrainedColumns]
    ) -> ClassifierState:
        return ClassifierState(
            self.schema,
            tuple(group for each in trained if (group := each.by_split[0])),
            tuple(each.model for each in columns),
            Targets.from_labels(self.totals),
            self.decoder,
            *self.stacking(trained, columns)[:-1],
        )

    def count(self, spec: GroupSpec) -> CountedCorpus:
        is_added = spec.extractor is not self.config.vectorizer.extractor
        if not is_added and spec.column is None:
            return self.counted
        config = attrs.evolve(self.config.vectorizer, extractor=spec.extractor)
        # Terms of one document are most of a large vocabulary, and add little but its size.
        limit = MOST_TERMS_WITH_SINGLETONS if is_added and config.pruning.min_df == 1 else None
        return CountedCorpus.from_documents(config, self.inputs.column(spec.column), limit)

    def _labels_and_weights(self, split: HeldOutSplit) -> tuple[Labels, LossWeights]:
        if split.train is None:
            return self.labels, self.weights
        labels = self.labels.take(split.train) if split.labels is None else split.labels
        return labels, self.weights.take(split.train)

    def scores_of_rows(self, spec: GroupSpec, split: HeldOutSplit, rows: Array) -> FloatArray:
        """Those of one model of the user's own terms, trained on the split and not kept."""
        (labels, weights), ((scheme, learner, _),) = self._labels_and_weights(split), spec.models
        fold, n_jobs = (
            self.counted.fold(split.train, labels, [scheme]),
            self.config.vectorizer.n_jobs,
        )
        problem = Problem.from_fold(fold, labels, scheme, self.config.seed, n_jobs, weights, LEVELS)
        return BaseModel.fit(problem, learner).scores(fold.counts(rows), n_jobs)

    def _fit_models(
        self,
        counted: CountedCorpus,
        spec: GroupSpec,
        split: HeldOutSplit,
        levels: int | None,
        selection: Selection | None,
        n_jobs: int | None,
    ) -> tuple[Vocabulary, list[BaseModel]]:
        (labels, weights), seed = self._labels_and_weights(split), self.config.seed
        schemes = [model.scheme for model in spec.models]
        fold = counted.fold(split.train, labels, schemes, selection and selection.terms)
        models = []
        for number, (scheme, learner, _) in enumerate(spec.models):
            support = selection and selection.supports[number]
            problem = Problem.from_fold(
                fold, labels, scheme, seed, n_jobs, weights, levels, support
            )
            if split.train is None and self.config.schemes and selection is None:
                problem.warn_if_emptied()
            models.append(
                BaseModel.fit(problem, learner if split.is_final else learner.for_folds())
            )
        return fold.terms, models


def _held_classes(labels: Labels) -> Labels:
    """Without the classes that have no document, unless they are an indicator's columns."""
    if labels.is_indicator:
        return labels
    held = np.flatnonzero(labels.class_sizes)
    return Labels(tuple(labels.classes[k] for k in held), labels.membership[held], labels.form)
