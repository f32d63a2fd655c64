"""Learning from unlabelled documents: self-trained base models, and the classes' sizes in use.

Self-training (Yarowsky 1995) labels the documents that the models are surest of, trains on them
too, and repeats. Each held-out split does so from its own models, so a held-out label never reaches
its own document's scores. The stacker then weighs the result as it does any base model.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, cast

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray
from termweight.fitting.counted import CountedCorpus
from termweight.models.classifier.auto import LEVELS, self_trained_specs
from termweight.models.classifier.inputs import Inputs
from termweight.models.classifier.training import TrainedColumns, TrainedGroup, Training
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_SCHEME
from termweight.schemes.weighting import Weighting, weighted_matrix
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.gathering import gather
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows

# In each round, every class takes this share of the documents that are predicted for it.
_ROUNDS = 0.1, 0.2, 0.4, 0.6, 0.8
# The labelled documents' own models count this much beside each round's, which can drift.
_FIRST_OPINION = 0.5
# A larger pool is sampled, since more documents add much time and little accuracy.
_MOST_DOCUMENTS = 20_000
# Texts of another source are told apart better than this, and those of other class sizes are not.
_MOST_SEPARATION = 0.9
_EM_STEPS = 50


def read_unlabelled(training: Training, X: Any) -> Inputs | None:
    """Those that have text, or None if there are none."""
    if training.labels.is_multilabel:
        raise ValueError(
            "Unlabelled documents can be used only where each document has one label, but these "
            "may have several. Leave out unlabelled."
        )
    try:
        inputs = training.schema.read(X, training.config.vectorizer.extractor.analyzer.any_object)
    except (TypeError, ValueError) as error:
        error.args = (f"In the unlabelled documents: {error}",)
        raise
    rows = np.flatnonzero(~inputs.are_blank())
    rows = np.random.default_rng(training.config.seed).permutation(rows)[:_MOST_DOCUMENTS]
    if not len(rows):
        warnings.warn("No unlabelled document has any text, so none is used.", stacklevel=2)
        return None
    return inputs.take(np.sort(rows))


def learn_from(
    pool: Inputs,
    training: Training,
    trained: Sequence[TrainedGroup],
    columns: Sequence[TrainedColumns],
    step: Callable[[], object],
) -> tuple[Training, list[TrainedGroup]]:
    """The training with the classes' sizes in use, and the self-trained groups."""
    inputs = Inputs(training.inputs.documents + pool.documents)
    counted = CountedCorpus.from_documents(training.config.vectorizer, inputs.documents)
    if _separation(counted.counts, len(training.labels)) > _MOST_SEPARATION:
        warnings.warn(
            "The unlabelled documents are not used, since their terms are unlike the labelled "
            "ones'. They should come from the same source.",
            stacklevel=2,
        )
        return training, []
    own = training.weights.of_documents(len(training.labels))
    weights = attrs.evolve(training.weights, documents=np.append(own, [own.mean()] * len(pool)))
    both = attrs.evolve(training, inputs=inputs, counted=counted, weights=weights)
    shifted = attrs.evolve(training, class_shift=_class_shift(training, trained, columns, pool))
    return shifted, _self_train(both, trained, pool, step)


def _separation(counts: SparseRows, n_first: int) -> float:
    """The area under the ROC curve of telling the first rows from the rest, by their centroids."""
    weighting = Weighting.fit(parse(DEFAULT_SCHEME), CorpusStatistics(gather(counts)))
    rows = sp.csr_array(weighted_matrix(weighting, counts))
    is_first, own = np.arange(len(counts)) < n_first, rows.multiply(rows).sum(axis=1)
    # Each row is left out of its own side's centroid.
    first, rest = (
        (rows @ (rows.T @ side) - own * side) / np.maximum(side.sum() - side, 1)
        for side in (is_first.astype(float), (~is_first).astype(float))
    )
    leads = first - rest
    return float(np.sort(leads[n_first:]).searchsorted(leads[:n_first]).mean() / (~is_first).sum())


def _self_train(
    both: Training, trained: Sequence[TrainedGroup], pool: Inputs, step: Callable[[], object]
) -> list[TrainedGroup]:
    """Models that learn from most of the `pool` too. In `both`, it follows the labelled rows."""
    config, inputs, n_labelled = both.config, both.inputs, len(both.labels)
    specs, splits = self_trained_specs([each.spec for each in trained]), []
    for number, split in enumerate(both.validation.splits):
        rows = np.arange(n_labelled) if split.train is None else split.train
        labels = both.labels.take(rows)
        scores = first = _prior_mixture(trained, number, pool, config.vectorizer.n_jobs)
        for share in _ROUNDS:
            chosen, classes = _surest(scores, labels.class_sizes, share)
            train = np.append(rows, n_labelled + chosen)
            taught = split._replace(train=train, labels=_with_more(labels, classes))
            if share != _ROUNDS[-1]:
                latest = both.scores_of_rows(specs[0], taught, np.arange(n_labelled, len(inputs)))
                scores = _standardised(latest) + _FIRST_OPINION * _standardised(first)
        splits.append(taught)
        step()
    both = attrs.evolve(both, validation=attrs.evolve(both.validation, splits=tuple(splits)))
    levels = None if config.schemes else LEVELS
    return [both.train_group(spec, both.count(spec), levels) for spec in specs]


def _standardised(scores: FloatArray) -> FloatArray:
    finite = np.nan_to_num(scores, neginf=0)
    return np.asarray(finite / (finite.std(axis=1).mean() or 1))


def _prior_mixture(
    trained: Sequence[TrainedGroup], split: int, pool: Inputs, n_jobs: int | None
) -> FloatArray:
    """By the models' expected shares, since their learnt weights rest on the held-out labels."""
    total = np.zeros((len(pool), trained[0].scores[0].shape[2]))
    for each in trained:
        if (group := each.by_split[split]) and group.column is None:
            counts = group.count(pool, n_jobs)
            for spec, model in zip(each.spec.models, group.models, strict=True):
                total += spec.share * _standardised(model.scores(counts, n_jobs))
    return total


def _surest(scores: FloatArray, class_sizes: Array, share: float) -> tuple[Array, Array]:
    """Some rows, and their classes.

    Each class's scores are first shifted so that it gets about its share of the labelled
    documents. Otherwise a class that is ahead would gain more in every round.
    """
    present = np.flatnonzero(class_sizes)
    cutoffs = [np.quantile(scores[:, k], 1 - class_sizes[k] / class_sizes.sum()) for k in present]
    shifted = scores[:, present] - cutoffs
    best, top = shifted.argmax(axis=1), np.partition(shifted, -2, axis=1)
    order = np.lexsort((top[:, -2] - top[:, -1], best))
    ranks = np.arange(len(order)) - best[order].searchsorted(best[order])
    chosen = np.sort(order[ranks < np.rint(share * np.bincount(best))[best[order]]])
    return chosen, present[best[chosen]]


def _with_more(labels: Labels, classes: Array) -> Labels:
    cells = np.ones(len(classes), bool), (classes, np.arange(len(classes)))
    more = sp.csr_array(cells, (len(labels.classes), len(classes)))
    return attrs.evolve(labels, membership=sp.hstack([labels.membership, more], "csr"))


def _class_shift(
    training: Training,
    trained: Sequence[TrainedGroup],
    columns: Sequence[TrainedColumns],
    pool: Inputs,
) -> FloatArray | float:
    """The logarithm of how much more common each class is in the `pool` than in training.

    The folds' models score the pool, as they did the held-out documents. The final models lean
    towards other classes by chance, which would pass for a shift.
    """
    state, answers = training.state(trained, columns), training.stacking(trained, columns).answers
    by_fold = list(zip(*(each.by_split[1:] for each in trained), strict=True))
    folds = [attrs.evolve(state, groups=cast(Any, groups)) for groups in by_fold if all(groups)]
    n_jobs, in_use = training.config.vectorizer.n_jobs, list[FloatArray]()
    for number, fold in enumerate(folds):
        part = pool.take(np.arange(number, len(pool), len(folds)))
        in_use += fold.in_batches(fold.probabilities_of, part, n_jobs)
    if not (in_use and answers.weights.any()):
        return 0.0
    return _log_ratios(answers.scores[0], answers.weights, np.concatenate(in_use))


def _log_ratios(held_out: FloatArray, weights: FloatArray, unlabelled: FloatArray) -> FloatArray:
    """Of the classes' shares in two sets, from their documents' probabilities.

    This is the EM method of Saerens, Latinne and Decaestecker (2002). It would magnify chance, so
    each step is shrunk by the part of the sets' difference that their sampling explains.
    """
    usual = np.average(held_out, axis=0, weights=weights) + np.finfo(float).eps
    variance = np.average(np.square(held_out - usual), axis=0, weights=weights)
    chance = (variance / usual).sum() * (1 / weights.sum() + 1 / len(unlabelled))
    difference = (np.square(unlabelled.mean(axis=0) - usual) / usual).sum()
    trust, shares = 1 - chance / difference if difference > chance else 0, usual
    for _ in range(_EM_STEPS):
        ratios = shares / usual
        totals = (unlabelled * ratios).sum(axis=1, keepdims=True)
        shares = trust * ratios * (unlabelled / totals).mean(axis=0) + (1 - trust) * usual
    return np.asarray(np.log(np.maximum(shares, np.finfo(float).eps) / usual))
