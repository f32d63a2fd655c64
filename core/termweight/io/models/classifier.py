"""The fitted state of `TermClassifier`."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from termweight.estimators.classifying.answers import Answers
from termweight.estimators.classifying.blending import Blend
from termweight.estimators.classifying.class_weighting import ClassWeighting
from termweight.estimators.classifying.linear import LinearModels
from termweight.estimators.classifying.member import Member
from termweight.estimators.classifying.model import Model, Panel
from termweight.estimators.classifying.targets import Targets
from termweight.io.models.fields import Field
from termweight.io.models.schemes import read_scheme, read_weighting, write_scheme, write_weighting
from termweight.io.models.tables import (
    read_layout,
    read_statistics,
    write_layout,
    write_statistics,
)
from termweight.io.models.terms import read_terms, write_terms
from termweight.io.models.text import read_extractor, write_extractor
from termweight.io.models.values import NUMERIC_TYPES, read_value, write_value
from termweight.schemes.requirements import RequiredStatistics
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.sparse import SparseRows

_FORMS = ("single", "dense", "sparse", "set", "tuple", "list")


def write_classifier(model: Model) -> dict[str, Any]:
    targets = model.panels[0].members[0].targets
    return {
        "classes": write_value(model.answers.classes, "the labels"),
        "order": model.answers.order.astype(np.int32),
        "form": model.answers.form,
        "indicator_dtype": model.answers.indicator_dtype,
        "learnt": targets.learnt.astype(np.int32),
        "constants": targets.constants,
        "panels": list(map(_write_panel, model.panels)),
        "blend": _write_blend(model.blend),
        "calibration": _write_blend(model.calibration),
    }


def read_classifier(field: Field, version: int) -> Model:
    classes, form = read_value(field["classes"]), field["form"].choice(_FORMS)
    field.require(isinstance(classes, np.ndarray), "has no array of classes")
    n_classes = len(classes)
    field.require(len(set(classes.tolist())) == n_classes, "repeats a class")
    order = field["order"].indices(n_classes, n_classes)
    field.require(len(np.unique(order)) == n_classes, "repeats a column")
    answers = Answers(classes, order, form, field["indicator_dtype"].choice(NUMERIC_TYPES))
    learnt = field["learnt"].indices(n_classes if form == "single" else None, n_classes)
    enough = len(learnt) > (form == "single")
    field.require(enough and (learnt[:-1] < learnt[1:]).all(), "has the wrong classes learnt")
    targets = Targets(learnt.astype(int), field["constants"].floats(n_classes), form == "single")
    panels = tuple(_read_panel(each, targets) for each in field["panels"].elements())
    field.require(panels, "has no panel")
    blend = _read_blend(field["blend"], sum(len(panel.members) for panel in panels), n_classes)
    calibration = _read_blend(field["calibration"], 1, n_classes)
    return Model(panels, blend, calibration, answers)


def _write_blend(blend: Blend) -> dict[str, Any]:
    return {"weights": blend.weights, "offsets": blend.offsets}


def _read_blend(field: Field, n_members: int, n_classes: int) -> Blend:
    return Blend(field["weights"].floats(n_members), field["offsets"].floats(n_classes))


def _write_panel(panel: Panel) -> dict[str, Any]:
    return {
        "text": write_extractor(panel.lens),
        "terms": write_terms(panel.terms, front_coded=True),
        "statistics": write_statistics(panel.members[0].weighting.corpus.statistics),
        "members": list(map(_write_member, panel.members)),
    }


def _read_panel(field: Field, targets: Targets) -> Panel:
    schemes = {each: read_scheme(each["scheme"]) for each in field["members"].elements()}
    field.require(schemes, "has no member")
    statistics = read_statistics(field["statistics"], RequiredStatistics(tuple(schemes.values())))
    if statistics.by_class:
        sizes = statistics.class_sizes
        divided = np.flatnonzero((sizes > 0) & (sizes < statistics.n_documents))
        field.require(np.array_equal(divided, targets.learnt), "has other classes than the model")
    terms = read_terms(field["terms"], statistics.n_terms)
    corpus = CorpusStatistics(statistics, terms)
    members = (_read_member(each, scheme, corpus, targets) for each, scheme in schemes.items())
    return Panel(read_extractor(field["text"], terms), tuple(members))


def _write_member(member: Member) -> dict[str, Any]:
    weighting, models, per_class = member.weighting, member.models, None
    if not isinstance(models, LinearModels):
        raise TypeError(
            f"Cannot save the estimator: {type(models.estimators[0]).__name__} is not linear, "
            "and a model file holds only coefficients."
        )
    if isinstance(weighting, ClassWeighting):
        per_class = {"table": weighting.table, "places": weighting.places}
        weighting = weighting.shared
    return {
        "scheme": write_scheme(member.weighting.scheme),
        "pos_label": write_value(member.pos_label, "pos_label"),
        "weighting": write_weighting(weighting),
        "per_class": per_class,
        "coefficients": {**write_layout(models.coefficients), "values": models.coefficients.data},
        "places": models.places,
        "intercepts": models.intercepts,
    }


def _read_member(
    field: Field, scheme: Scheme, corpus: CorpusStatistics, targets: Targets
) -> Member:
    models = _read_models(field, corpus.statistics.n_terms)
    n_models = len(models.intercepts)
    is_enough = n_models == len(targets.learnt) or (n_models == 1 and targets.is_binary)
    field.require(is_enough, "has the wrong number of models")
    weighting = _read_member_weighting(field, scheme, corpus, n_models)
    pos_label = read_value(field["pos_label"])
    if scheme.stays_per_class and isinstance(weighting, Weighting):
        field.require(pos_label in corpus.statistics.classes, "has a pos_label that is no class")
    return Member(weighting, models, targets, pos_label)


def _read_models(field: Field, n_terms: int) -> LinearModels:
    intercepts, shares_rows = field["intercepts"].floats(None), not field["places"].is_null
    table = field["coefficients"]
    indptr, indices = read_layout(table, None if shares_rows else n_terms, len(intercepts))
    values = table["values"].floats(len(indices))
    places = field["places"].indices(n_terms, len(indptr) - 1) if shares_rows else None
    return LinearModels(
        SparseRows(indptr, indices, values, len(intercepts), True), intercepts, places
    )


def _read_member_weighting(
    field: Field, scheme: Scheme, corpus: CorpusStatistics, n_models: int
) -> Weighting | ClassWeighting:
    if field["per_class"].is_null:
        return read_weighting(field["weighting"], scheme, corpus)
    field.require(scheme.stays_per_class, "has a table for a scheme with no per-class factor")
    pooled = [part for part in scheme.global_parts if not part.stays_per_class]
    shared = read_weighting(field["weighting"], attrs.evolve(scheme, global_parts=pooled), corpus)
    table = field["per_class"]["table"].floats(n_models, None)
    places = field["per_class"]["places"].indices(corpus.statistics.n_terms, table.shape[1])
    return ClassWeighting(scheme, shared, table, places)
