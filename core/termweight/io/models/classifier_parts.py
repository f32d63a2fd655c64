"""Reading the parts of a classifier that are the same in every format."""

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight.io.models.container import Field
from termweight.io.models.schemes import read_scheme
from termweight.io.models.statistics import read_statistics
from termweight.io.models.text import read_terms
from termweight.io.models.values import NUMERIC_TYPES, read_value
from termweight.models.class_weighting import ClassWeighting
from termweight.models.label_decoder import OUTPUTS, LabelDecoder
from termweight.models.stacking import Stacker
from termweight.models.targets import Targets
from termweight.schemes.requirements import RequiredStatistics
from termweight.statistics.corpus import CorpusStatistics
from termweight.text.vocabulary import Vocabulary


def read_labels(field: Field) -> tuple[LabelDecoder, Targets]:
    classes, output = read_value(field["classes"]), field["form"].choice(OUTPUTS)
    field.require(isinstance(classes, np.ndarray), "has no array of classes")
    n_classes = len(classes)
    field.require(len(set(classes.tolist())) == n_classes, "repeats a class")
    order = field["order"].indices(n_classes, n_classes)
    field.require(len(np.unique(order)) == n_classes, "repeats a column")
    decoder = LabelDecoder(classes, order, output, field["indicator_dtype"].choice(NUMERIC_TYPES))
    learnt = field["learnt"].indices(None if decoder.is_multilabel else n_classes, n_classes)
    enough = len(learnt) > (not decoder.is_multilabel)
    field.require(enough and (learnt[:-1] < learnt[1:]).all(), "has the wrong classes learnt")
    constants = field["constants"].floats(n_classes, types=["<f2", "<f8"]).astype(np.float64)
    return decoder, Targets(learnt.astype(int), constants, decoder.is_multilabel)


def read_stacker(field: Field, n_models: int, n_classes: int) -> Stacker:
    return Stacker(field["weights"].floats(n_models), field["offsets"].floats(n_classes))


def read_corpus(field: Field, models: Field) -> tuple[CorpusStatistics, Vocabulary]:
    """It must hold what the models' local factors and normalisers read."""
    schemes = [read_scheme(each["scheme"]) for each in models.elements()]
    field.require(schemes, "has no model")
    applied = tuple(attrs.evolve(scheme, global_parts=()) for scheme in schemes)
    statistics = read_statistics(field["statistics"], RequiredStatistics(applied))
    terms = read_terms(field["terms"], statistics.n_terms)
    corpus = CorpusStatistics(statistics, terms)
    field.require(corpus.n_seen_terms, "has no term that a document holds")
    return corpus, terms


def read_table(
    field: Field, weighting: ClassWeighting, targets: Targets, key_of_columns: str
) -> tuple[ClassWeighting, FloatArray]:
    """The weighting with any per-class table, and the intercepts."""
    intercepts, per_class = field["intercepts"].floats(None), field["per_class"]
    is_enough = len(intercepts) in (len(targets.learnt), len(targets.learnt) - targets.is_binary)
    field.require(is_enough, "has the wrong number of models")
    if per_class.is_null:
        return weighting, intercepts
    field.require(weighting.scheme.stays_per_class, "has a table but no per-class factor")
    table = per_class["table"].floats(len(intercepts), None)
    columns = per_class[key_of_columns].indices(
        len(weighting.shared.global_weights), table.shape[1]
    )
    return attrs.evolve(weighting, table=table, term_columns=columns), intercepts
