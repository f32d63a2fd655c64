"""A classifier's `Training`, with the counts on the workers and only a held-out sample here.

The base models, the stacking and the compression are those of a fit in memory. There is one
held-out split, of the texts whose hash is lowest, so that exact repeats stay together.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from hashlib import blake2b
from itertools import chain
from typing import Any, ClassVar, NamedTuple, cast

import attrs
import numpy as np
from dask import delayed

from termweight._support.arrays import Array
from termweight.dask.partitions import (
    is_dataframe,
    naming_partition,
    paired,
    reduced,
    refuse_printed_collections,
)
from termweight.dask.scheduling import Job, running
from termweight.dask.svm import hyperplanes, solve
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.term_statistics import TermStatistics
from termweight.holdout.duplicates import exact_keys
from termweight.models.classifier.auto import (
    HUGE_CORPUS,
    MOST_TERMS_WITH_SINGLETONS,
    OPENING,
    WORDS_OF_A_HUGE_CORPUS,
    GroupSpec,
    group_specs,
)
from termweight.models.classifier.config import ClassifierConfig
from termweight.models.classifier.fit import fit_training
from termweight.models.classifier.inputs import Inputs, Schema
from termweight.models.classifier.label_decoder import LabelDecoder
from termweight.models.classifier.state import ClassifierState
from termweight.models.classifier.training import Selection, Training
from termweight.models.classifier.validation import (
    MOST_DOCUMENTS,
    N_FOLDS,
    HeldOutSplit,
    Validation,
    can_train,
)
from termweight.models.linear.base_model import BaseModel, Problem, with_few_bits
from termweight.models.linear.class_weighting import ClassWeighting
from termweight.models.linear.loss_weights import LossWeights
from termweight.models.linear.naive_bayes import NaiveBayes
from termweight.models.linear.scoring import LinearModels
from termweight.models.linear.svm import Svm
from termweight.models.linear.targets import ClassTotals, Targets, learnable_classes
from termweight.schemes.scheme import Scheme
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.gathering import gather
from termweight.statistics.labels import Labels, as_labels, plain_labels
from termweight.statistics.sparse import SparseRows
from termweight.text.documents import as_documents, check_documents, lengths
from termweight.text.extractor import FeatureExtractor
from termweight.text.lexicon import Lexicon
from termweight.text.vocabulary import Vocabulary

# The solver holds about 15 tables of terms × models, so it takes so many cells at a time.
_MOST_CELLS = 1 << 24


class Survey(NamedTuple):
    """What the client learns of some partitions. Its size does not grow with theirs.

    Attributes
    ----------
    hashes, documents, labels : the distinct texts with the lowest hashes, and their first labels.
    sizes : the number of characters in all, and in the openings.
    example : a label as it was given, to show its form and type.
    """

    hashes: Array
    documents: list[Any]
    labels: Labels
    totals: ClassTotals
    sizes: Array
    example: Any

    @staticmethod
    def from_partition(config: ClassifierConfig, number: int, pair: Any) -> Survey:
        documents, labels, y = _read(config, number, pair)
        totals = ClassTotals.from_labels(
            labels, np.ones(len(labels)), Inputs(documents).are_blank()
        )
        sizes = np.array([lengths(documents, longest).sum() for longest in (None, OPENING)])
        example = None if y is labels else plain_labels(y)[:1]
        hashes = _hashes(documents, config.seed)
        return Survey(hashes, documents, labels, totals, sizes, example).merge()

    def merge(self, *others: Survey) -> Survey:
        parts = [each for each in (self, *others) if len(each.totals)] or [self]
        hashes, documents, labels, totals, sizes, examples = zip(*parts, strict=True)
        distinct = np.unique(np.concatenate(hashes), return_index=True)
        lowest, rows = (each[:MOST_DOCUMENTS] for each in distinct)
        texts = Inputs(list(chain(*documents))).take(rows).documents
        sample = reduce(Labels.followed_by, labels).take(rows)
        return Survey(
            lowest, texts, sample, ClassTotals.merge(*totals), np.sum(sizes, axis=0), examples[0]
        )


@attrs.frozen(eq=False)
class Partition:
    """Its counts of its own terms. `is_held_out` marks the rows that only the final models see."""

    terms: Vocabulary
    counts: SparseRows
    labels: Labels
    is_held_out: Array

    @staticmethod
    def count(
        config: ClassifierConfig,
        extractor: FeatureExtractor,
        number: int,
        pair: Any,
        sample: Labels,
        bound: int,
    ) -> Partition:
        documents, labels, _ = _read(config, number, pair)
        lexicon = Lexicon() if extractor.fixed is None else extractor.fixed.lexicon
        batches = extractor.count_batches(documents, lexicon, extractor.fixed is None, 1)
        counts = SparseRows.stack(list(chain(*batches)), len(lexicon))
        labels = Labels(sample.classes, labels.among(sample.classes), sample.form)
        is_held_out = _hashes(documents, config.seed) <= bound
        return Partition(Vocabulary(lexicon.spans()), counts, labels, is_held_out)

    def __sizeof__(self) -> int:
        """For Dask, which spills and places tasks by size."""
        return int(8 * len(self.counts.data) + 40 * len(self.terms) + 14 * len(self.counts))

    def training_rows(self, is_final: bool) -> tuple[SparseRows, Labels]:
        rows = np.flatnonzero(~self.is_held_out)
        return (
            (self.counts, self.labels)
            if is_final
            else (self.counts.take(rows), self.labels.take(rows))
        )

    def totals_of_fold(self) -> ClassTotals:
        labels = self.labels.take(np.flatnonzero(~self.is_held_out))
        return ClassTotals.from_labels(labels, np.ones(len(labels)), np.zeros(len(labels), bool))

    def statistics(self, is_final: bool, reads: frozenset[str], is_fixed: bool) -> TermStatistics:
        return TermStatistics(self.terms, gather(*self.training_rows(is_final), reads, 1), is_fixed)

    def in_columns(self, is_final: bool, terms: Vocabulary) -> tuple[SparseRows, Labels]:
        counts, labels = self.training_rows(is_final)
        return counts.renumbered(terms.lexicon.find(self.terms.spans), len(terms)), labels


def _read(config: ClassifierConfig, number: int, pair: Any) -> tuple[list[Any], Labels, Any]:
    with naming_partition(number):
        documents, y = list(as_documents(pair[0])), pair[1]
        check_documents(documents, 0, config.vectorizer.extractor.analyzer.any_object)
        y = list(y) if isinstance(y, Iterator) else y
        labels = as_labels(y)
        labels.check_length(len(documents))
    return documents, labels, y


def _hashes(documents: list[Any], seed: int) -> Array:
    salt = seed.to_bytes(8)
    keys = (key.encode("utf-8", "surrogatepass") for key in exact_keys(documents))
    return np.frombuffer(
        b"".join(blake2b(k, digest_size=8, salt=salt).digest() for k in keys), "<u8"
    )


def fit_on_partitions(
    config: ClassifierConfig,
    texts: Any,
    y: Any,
    file_size: Callable[[ClassifierState], int],
    progress: bool,
) -> ClassifierState:
    if y is None:
        raise ValueError("TermClassifier requires y to be passed, but the target y is None.")
    if config.learner is not None:
        raise ValueError("On Dask the classifier trains only its own SVM: leave out estimator.")
    if is_dataframe(texts) and texts.ndim == 2 and len(texts.columns) > 1:
        raise ValueError("On Dask the classifier reads one column of text. Choose or make one.")
    config = attrs.evolve(config, vectorizer=attrs.evolve(config.vectorizer, n_jobs=1))
    y = list(y) if isinstance(y, Iterator) else y
    with running(progress) as job:
        return fit_training(_training(job, config, paired(texts, y), y), None, file_size)


def _training(job: Job, config: ClassifierConfig, pairs: list[Any], y: Any) -> PartitionedTraining:
    job.report(f"Reading {len(pairs):,} partitions")
    shared = delayed(config, traverse=False)
    surveys = [delayed(Survey.from_partition)(shared, *each) for each in enumerate(pairs)]
    survey: Survey = reduced(Survey.merge, surveys).compute()
    totals, example = survey.totals, survey.example
    refuse_printed_collections(y, totals.classes)
    config.check_labels(totals)
    weights = LossWeights.from_class_weight(config.class_weight, totals)
    bound = min(int(survey.hashes[-1]), 2**64 // N_FOLDS)
    sample = delayed(survey.labels, traverse=False)

    def count(extractor: FeatureExtractor) -> list[Any]:
        job.report(f"Counting {extractor}")
        arguments = shared, delayed(extractor, traverse=False)
        return job.persist(
            *(
                delayed(Partition.count)(*arguments, *each, sample, bound)
                for each in enumerate(pairs)
            )
        )

    counted = count(config.vectorizer.extractor)
    fold = reduced(ClassTotals.merge, [part.totals_of_fold() for part in counted]).compute()
    rows = np.flatnonzero(survey.hashes <= bound)
    if len(rows) and can_train(fold, totals, config.vectorizer.pos_label):
        splits = [HeldOutSplit(None, rows[:0], is_final=True), HeldOutSplit(rows[:0], rows)]
    else:
        splits = [HeldOutSplit(None, np.arange(len(survey.hashes)), is_final=True)]
    groups = np.arange(len(survey.hashes))
    if example is None:
        example = y.compute() if hasattr(y, "to_delayed") else y
    return PartitionedTraining(
        *(config, Schema(), Inputs(survey.documents), cast(Any, counted), survey.labels),
        *(LabelDecoder.from_labels(example, survey.labels), weights),
        Validation(tuple(splits), survey.labels, groups, np.ones(len(groups))),
        job=job,
        survey=survey,
        fold_totals=fold,
        count_partitions=count,
    )


@attrs.frozen(eq=False, kw_only=True)
class PartitionedTraining(Training):
    """Counts are lists of delayed `Partition`s. `inputs` and `labels` are those of the sample.

    `solutions` has the fold's, from which the final models start. The other way round, held-out
    labels would reach their own scores.
    """

    job: Job
    survey: Survey
    fold_totals: ClassTotals
    count_partitions: Callable[[FeatureExtractor], list[Any]]
    solutions: dict[Any, Any] = attrs.field(factory=dict)

    trains_folds_first: ClassVar[bool] = True

    @property
    def totals(self) -> ClassTotals:
        return self.survey.totals

    @property
    def _is_huge(self) -> bool:
        return not self.config.schemes and bool(self.survey.sizes[0] > HUGE_CORPUS)

    def specs(self) -> list[GroupSpec]:
        n_classes = len(Targets.from_labels(self.totals).learnt)
        specs = group_specs(self.config, n_classes, int(self.survey.sizes[1]))
        return specs[: 1 if self._is_huge else None]

    def count(self, spec: GroupSpec) -> Any:
        is_added = spec.extractor is not self.config.vectorizer.extractor
        return self.count_partitions(spec.extractor) if is_added else self.counted

    def _fit_models(
        self,
        counted: Any,
        spec: GroupSpec,
        split: HeldOutSplit,
        levels: int | None,
        selection: Selection | None,
        n_jobs: int | None,
    ) -> tuple[Vocabulary, list[BaseModel]]:
        corpus, is_final = self._corpus(counted, spec, split.is_final, selection), split.is_final
        terms, models = corpus.terms.compute(), []
        parts = [part.in_columns(is_final, corpus.terms) for part in counted]
        totals = self.totals if is_final else self.fold_totals
        shared = self.config.vectorizer.pos_label, totals, self.weights, levels
        for number, (scheme, learner, _) in enumerate(spec.models):
            name = f"{scheme} on {spec.extractor}"
            given = scheme, *shared, selection and selection.supports[number]
            (problem,) = self.job.persist(delayed(_problem)(corpus, *map(_literal, given)))
            if isinstance(learner, Svm):
                scorer = self._svm(name, learner.C, parts, problem, len(terms), is_final)
            else:
                scorer = delayed(cast(NaiveBayes, learner).from_statistics)(problem)
            models.append(delayed(BaseModel.from_scorer)(problem, scorer).compute())
        return terms, models

    def _corpus(
        self, counted: Any, spec: GroupSpec, is_final: bool, selection: Selection | None
    ) -> Any:
        """The split's pruned terms and their statistics, delayed."""
        own, is_fixed = self.config.vectorizer, spec.extractor.fixed is not None
        config = attrs.evolve(own, extractor=spec.extractor)
        if self._is_huge and own.pruning.max_features is None:
            pruning = attrs.evolve(own.pruning, max_features=WORDS_OF_A_HUGE_CORPUS)
            config = attrs.evolve(config, pruning=pruning)
        reads = config.requirements(*(model.scheme for model in spec.models)).reads
        parts = [part.statistics(is_final, reads, is_fixed) for part in counted]
        given = config, spec.extractor is not own.extractor, selection and selection.terms
        merged = reduced(TermStatistics.merge, parts)
        return self.job.persist(delayed(_pruned)(merged, *map(_literal, given)))[0]

    def _svm(
        self, name: str, C: float, parts: list[Any], problem: Any, n_terms: int, is_final: bool
    ) -> Any:
        stage = f"Training {name}" + ("" if is_final else ", without the held-out texts")
        self.job.report(stage)
        needed, size, planes = problem.models.compute(), max(1, _MOST_CELLS // n_terms), []
        learnt = learnable_classes(self.totals if is_final else self.fold_totals)
        for models in (needed[start : start + size] for start in range(0, len(needed), size)):
            key, report = (name, *learnt[models]), partial(self.job.report, stage)
            solution = solve(self.job, parts, problem, models, C, self.solutions.get(key), report)
            if not is_final:
                self.solutions[key] = problem.weighting.shared.corpus.terms, solution
            planes += self.job.persist(delayed(hyperplanes)(problem, models, solution))
        # A graph does not keep alive the futures of a list, so it must run while `planes` does.
        return self.job.persist(
            delayed(LinearModels.from_hyperplanes)(delayed(sum)(planes, []), n_terms)
        )[0]


def _literal(value: object) -> Any:
    return delayed(value, traverse=False)


def _pruned(
    merged: TermStatistics, config: VectorizerConfig, is_added: bool, chosen: Array | None
) -> CorpusStatistics:
    if is_added and config.pruning.min_df == 1 and len(merged.terms) > MOST_TERMS_WITH_SINGLETONS:
        config = attrs.evolve(config, pruning=attrs.evolve(config.pruning, min_df=2))
    kept = config.prune(merged)[0]
    kept = kept if chosen is None else kept.select(chosen)
    return CorpusStatistics(kept.statistics, kept.terms)


def _problem(
    corpus: CorpusStatistics,
    scheme: Scheme,
    pos_label: object,
    totals: Any,
    weights: LossWeights,
    levels: int | None,
    support: Any,
) -> Problem:
    """One without rows, which the partitions hold, and with only the totals of the labels."""
    weighting = ClassWeighting.fit(
        scheme, corpus, pos_label, 1, with_few_bits if levels else np.asarray
    )
    no_rows = SparseRows(np.zeros(1), np.zeros(0), np.zeros(0), corpus.statistics.n_terms)
    return Problem(
        weighting, no_rows, totals, Targets.from_labels(totals), weights, 0, 1, levels, support
    )
