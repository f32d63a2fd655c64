"""The migration of a classifier that was saved in format 1."""

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight._support.errors import FactorError
from termweight.io.models.classifier_parts import read_corpus, read_labels, read_stacker, read_table
from termweight.io.models.container import Field
from termweight.io.models.schemes import read_scheme, read_weighting
from termweight.io.models.statistics import read_layout
from termweight.io.models.text import read_extractor
from termweight.io.models.values import read_value
from termweight.models.base_model import BaseModel, without_classes
from termweight.models.calibration import Calibration
from termweight.models.class_weighting import ClassWeighting
from termweight.models.classifier import ClassifierState, FeatureGroup
from termweight.models.frames import Schema
from termweight.models.linear import LinearModels
from termweight.models.naive_bayes import NaiveBayes
from termweight.models.stacking import Stacker
from termweight.models.targets import Targets
from termweight.schemes.scheme import Scheme
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.sparse import SparseRows

# The only model of format 1 whose terms share rows of coefficients.
_NAIVE_BAYES = NaiveBayes(alpha=0.1)


def read_format_1(field: Field) -> ClassifierState:
    decoder, targets = read_labels(field)
    groups = tuple(_read_group(each, targets) for each in field["panels"].elements())
    field.require(groups, "has no panel")
    n_classes, n_models = len(decoder.order), sum(len(group.models) for group in groups)
    stacker = read_stacker(field["blend"], n_models, n_classes)
    if n_models == 1:
        stacker = Stacker(np.ones(1), np.zeros(n_classes))
    line = read_stacker(field["calibration"], 1, n_classes)
    calibration = Calibration(float(line.weights[0]), line.offsets)
    threshold = 0.5 if targets.is_multilabel else None
    return ClassifierState(
        Schema(), groups, (), targets, decoder, stacker, calibration, threshold, None
    )


def _read_group(field: Field, targets: Targets) -> FeatureGroup:
    corpus, terms = read_corpus(field, field["members"])
    statistics, kept = corpus.statistics, without_classes(corpus)
    if statistics.by_class:
        sizes = statistics.class_sizes
        divided = np.flatnonzero((sizes > 0) & (sizes < statistics.n_documents))
        field.require(np.array_equal(divided, targets.learnt), "has other classes than the model")
    models = []
    for each in field["members"].elements():
        scheme = read_scheme(each["scheme"])
        stored = read_weighting(each["weighting"], scheme, corpus).global_weights
        factors = _factors(scheme, corpus, read_value(each["pos_label"]), stored)
        weighting = ClassWeighting.from_factors(scheme, kept, factors)
        weighting, intercepts = read_table(each, weighting, targets, "places")
        linear = _read_linear(each, corpus, targets, intercepts)
        models.append(BaseModel(weighting, linear, targets))
    return FeatureGroup(read_extractor(field["text"], terms), None, terms, tuple(models))


def _factors(
    scheme: Scheme, corpus: CorpusStatistics, pos_label: object, stored: FloatArray
) -> dict[str, FloatArray]:
    """Only their product was stored. Explanations list them, if they still give it."""
    shared = [p for p in scheme.global_parts if pos_label is not None or not p.stays_per_class]
    scheme, statistics = attrs.evolve(scheme, global_parts=shared), corpus.statistics
    if scheme.reads <= statistics.overall.keys() and (
        statistics.by_class or not scheme.needs_labels
    ):
        try:
            now = ClassWeighting.fit(scheme, corpus, pos_label, None)
        except FactorError:
            pass  # a plugin has changed, and the stored weights stand
        else:
            if np.allclose(now.shared.global_weights, stored, 1e-14, 0):
                return dict(now.factors)
    return {"global weight": stored}


def _read_linear(
    field: Field, corpus: CorpusStatistics, targets: Targets, intercepts: FloatArray
) -> LinearModels:
    n_models, statistics = len(intercepts), corpus.statistics
    if not field["places"].is_null:
        is_whole = statistics.by_class and n_models == len(targets.learnt)
        field.require(is_whole, "is naive Bayes without the statistics of each class")
        by_class = statistics.by_class["documents"].to_scipy()[targets.learnt]
        return _NAIVE_BAYES.from_counts(by_class.astype(np.float64), corpus.df)
    indptr, indices = read_layout(field["coefficients"], statistics.n_terms, n_models)
    values = field["coefficients"]["values"].floats(len(indices))
    cells = SparseRows(indptr, indices, values, n_models, True)
    return LinearModels(cells, np.ones(n_models), intercepts)
