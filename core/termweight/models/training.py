"""Training every base model, on held-out folds for the stacker and then on all the documents."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight._support.errors import EmptyVocabularyError
from termweight._support.threads import run
from termweight.fitting.counted import CountedCorpus
from termweight.models.base_model import BaseModel
from termweight.models.classifier import ClassifierState, FeatureGroup
from termweight.models.combining import combine
from termweight.models.config import ClassifierConfig
from termweight.models.dense import NumericModel
from termweight.models.ensemble import GroupSpec, group_specs, numeric_share
from termweight.models.frames import Columns, Inputs
from termweight.models.label_decoder import LabelDecoder
from termweight.models.loss_weights import LossWeights, check_sample_weight
from termweight.models.problem import LearnerError, Problem
from termweight.models.stacking import length_biases
from termweight.models.svm import APPROXIMATE, Svm
from termweight.models.targets import Targets
from termweight.models.validation import Split, Validation, record_groups
from termweight.statistics.labels import Labels, as_labels
from termweight.text.documents import running_sizes

_MOST_TERMS_WITH_SINGLETONS = 200_000
_LEAST_CHARACTERS_FOR_THREADS = 10_000


class Selection(NamedTuple):
    """The terms that a group keeps on one split, and those that each of its models may use."""

    terms: Any
    supports: Sequence[Any]


class TrainedGroup(NamedTuple):
    """For each split: the group, or None if it has no terms, and (models, rows, classes) scores."""

    spec: GroupSpec
    by_split: list[FeatureGroup | None]
    scores: list[FloatArray]


@attrs.frozen(eq=False)
class Training:
    """Each split refits the pruning and the statistics, so no held-out label reaches a weight.

    `counted` has the counts of the whole text under the user's own text options.
    """

    config: ClassifierConfig
    columns: Columns
    inputs: Inputs
    counted: CountedCorpus
    labels: Labels
    decoder: LabelDecoder
    weights: LossWeights
    validation: Validation

    @staticmethod
    def from_input(config: ClassifierConfig, X: Any, y: Any, sample_weight: Any) -> Training:
        if y is None:
            raise ValueError("TermClassifier requires y to be passed, but the target y is None.")
        columns = Columns.from_input(X)
        inputs = columns.read(X, config.vectorizer.extractor.analyzer.any_object)
        y = list(y) if isinstance(y, Iterator) else y
        labels = as_labels(y)
        labels.check_length(len(inputs))
        given = check_sample_weight(sample_weight, len(inputs))
        if given is not None and not given.all():
            rows = np.flatnonzero(given)
            inputs, labels, given = inputs.take(rows), _held_classes(labels.take(rows)), given[rows]
        Targets.from_labels(labels)
        if running_sizes(inputs.documents)[-1] < _LEAST_CHARACTERS_FOR_THREADS:
            config = attrs.evolve(config, vectorizer=attrs.evolve(config.vectorizer, n_jobs=1))
        if config.threshold is not None and not labels.is_multilabel:
            raise ValueError(
                "threshold applies where a document may have several labels, but these have one "
                "each. To give no label below a probability, use top_k(X, 1, threshold)."
            )
        weights = LossWeights.from_class_weight(config.class_weight, labels, given)
        counted = CountedCorpus.from_documents(config.vectorizer, inputs.documents)
        validation = Validation.from_groups(
            labels,
            record_groups(inputs, counted, labels),
            weights.of_documents(len(labels)),
            config.vectorizer.pos_label,
            config.seed,
            only_calibrates=len(config.schemes) == 1 and len(columns.names) < 2,
        )
        decoder = LabelDecoder.from_labels(y, labels)
        return Training(config, columns, inputs, counted, labels, decoder, weights, validation)

    def specs(self) -> list[GroupSpec]:
        n_distinct = int(self.validation.groups.max()) + 1
        return group_specs(self.config, self.inputs, Targets.from_labels(self.labels), n_distinct)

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

        def train(number: int) -> tuple[FeatureGroup | None, FloatArray]:
            split, selection = splits[number], None if selections is None else selections[number]
            try:
                if selections is None or selection is not None:
                    return self._train_split(counted, spec, split, levels, selection, inner)
            except (EmptyVocabularyError, LearnerError) as error:
                # Fewer documents may fall short of `min_df`, or of what an estimator needs.
                if split.train is None:
                    raise
                if isinstance(error, LearnerError):
                    warnings.warn(f"A held-out fold was left out. {error}", stacklevel=2)
            finally:
                step()
            return None, np.zeros((len(spec.models), len(split.scored), len(self.labels.classes)))

        groups, scores = zip(*run(train, range(len(splits)), outer), strict=True)
        return TrainedGroup(spec, list(groups), list(scores))

    def train_numeric(self) -> tuple[NumericModel | None, list[FloatArray]]:
        """The model of a frame's numbers, and its scores on each split."""
        values, models, scores = self.inputs.numbers, [], []
        if values is None:
            return None, []
        for split in self.validation.splits:
            rows, settings = split.train, (self.config.seed, self.config.vectorizer.n_jobs)
            own = values if rows is None else values[rows]
            models.append(NumericModel.fit(own, *self._labels_and_weights(split), *settings))
            scores.append(models[-1].scores(values[split.scored])[None])
        return models[0], scores

    def state(
        self, trained: Sequence[TrainedGroup], numeric: tuple[NumericModel | None, list[FloatArray]]
    ) -> ClassifierState:
        specs, (numeric_model, numeric_scores) = [each.spec for each in trained], numeric
        shares = [model.share for spec in specs for model in spec.models]
        are_openings = [spec.reads_only_the_start for spec in specs for _ in spec.models]
        by_group = [each.scores for each in trained]
        biases = np.zeros((len(shares) + bool(numeric_model), len(self.labels.classes)))
        if not (self.config.schemes or self.config.learner or self.labels.is_multilabel):
            lengths = np.diff(running_sizes(self.inputs.documents))
            biases[: len(shares)] = length_biases(lengths, self.labels)
        if numeric_model:
            shares.append(numeric_share(specs, len(numeric_model.centres)))
            by_group.append(numeric_scores)
        scores = np.concatenate([np.hstack(by_split) for by_split in by_group])
        weights, learner = self.weights, self.config.learner
        if learner and learner.class_weight is not None:
            weights = LossWeights.from_class_weight(learner.class_weight, self.labels)
        return ClassifierState(
            self.columns,
            tuple(group for each in trained if (group := each.by_split[0])),
            numeric_model,
            targets=Targets.from_labels(self.labels),
            decoder=self.decoder,
            **combine(
                scores,
                np.array(shares),
                np.flatnonzero(are_openings),
                biases,
                self.validation,
                weights,
                self.config.threshold,
            ),
        )

    def count(self, spec: GroupSpec) -> CountedCorpus:
        is_added = spec.extractor is not self.config.vectorizer.extractor
        if not is_added and spec.column is None:
            return self.counted
        config = attrs.evolve(self.config.vectorizer, extractor=spec.extractor)
        # Terms of one document are most of a large vocabulary, and add little but its size.
        limit = _MOST_TERMS_WITH_SINGLETONS if is_added and config.pruning.min_df == 1 else None
        return CountedCorpus.from_documents(config, self.inputs.column(spec.column), limit)

    def _labels_and_weights(self, split: Split) -> tuple[Labels, LossWeights]:
        if split.train is None:
            return self.labels, self.weights
        return self.labels.take(split.train), self.weights.take(split.train)

    def _train_split(
        self,
        counted: CountedCorpus,
        spec: GroupSpec,
        split: Split,
        levels: int | None,
        selection: Selection | None,
        n_jobs: int | None,
    ) -> tuple[FeatureGroup, FloatArray]:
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
            if split.train is not None and isinstance(learner, Svm):
                learner = attrs.evolve(learner, tolerance=APPROXIMATE)
            models.append(BaseModel.fit(problem, learner))
        counts = fold.counts(split.scored)
        scores = np.array([model.scores(counts, n_jobs) for model in models])
        return FeatureGroup(spec.extractor, spec.column, fold.terms, tuple(models)), scores


def _held_classes(labels: Labels) -> Labels:
    """Without the classes that have no document, unless they are an indicator's columns."""
    if labels.is_indicator:
        return labels
    held = np.flatnonzero(labels.class_sizes)
    return Labels(tuple(labels.classes[k] for k in held), labels.membership[held], labels.form)
