"""The fitted state of `TermClassifier`, and its migrations from earlier formats."""

from collections.abc import Mapping
from typing import Any, cast, get_args

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight._support.errors import FactorError
from termweight.io.models.container import INTEGERS, Field
from termweight.io.models.schemes import (
    check_probe,
    read_scheme,
    read_weighting,
    write_probe,
    write_scheme,
)
from termweight.io.models.statistics import read_layout, read_statistics, write_statistics
from termweight.io.models.text import read_extractor, read_terms, write_extractor, write_terms
from termweight.io.models.values import NUMERIC_TYPES, is_packed, read_value, write_value
from termweight.models.classifier.abstaining import PrecisionCurve
from termweight.models.classifier.calibration import Calibration, Fallback
from termweight.models.classifier.column_models import (
    CategoryModel,
    ColumnModel,
    NumericModel,
)
from termweight.models.classifier.inputs import Schema
from termweight.models.classifier.label_decoder import OUTPUTS, LabelDecoder
from termweight.models.classifier.roles import Column, Role
from termweight.models.classifier.stacking import HeldOutScore, Stacker
from termweight.models.classifier.state import ClassifierState, FeatureGroup
from termweight.models.linear.base_model import BaseModel, without_classes
from termweight.models.linear.class_weighting import ClassWeighting
from termweight.models.linear.naive_bayes import NaiveBayes
from termweight.models.linear.scoring import LinearModels
from termweight.models.linear.svm import MatrixModel
from termweight.models.linear.targets import Targets
from termweight.schemes.requirements import RequiredStatistics
from termweight.schemes.scheme import Scheme
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.sparse import SparseRows
from termweight.text.vocabulary import Vocabulary

_FLOATS = ("<f2", "<f8")
# The only model of format 1 whose terms share rows of coefficients.
_NAIVE_BAYES = NaiveBayes(alpha=0.1)


def write_classifier(state: ClassifierState, parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "classes": write_value(state.decoder.classes, "the labels"),
        "order": _narrowed(state.decoder.order),
        "form": state.decoder.output,
        "indicator_dtype": state.decoder.indicator_dtype,
        "learnt": _narrowed(state.targets.learnt),
        "constants": _narrowed(state.targets.constants),
        "columns": [c._asdict() | {"categories": list(c.categories)} for c in state.schema.columns],
        "whole_text": list(state.schema.whole_text),
        "groups": [_write_group(each, is_packed(parameters)) for each in state.groups],
        "column_models": list(map(_write_column_model, state.column_models)),
        "stacker": attrs.asdict(state.stacker),
        "calibration": attrs.asdict(state.calibration),
        "threshold": state.threshold,
        "held_out": state.held_out and state.held_out._asdict(),
        "precision_curve": (curve := state.precision_curve)
        and {
            "points": _narrowed(np.array([curve.log_odds, curve.coverage, curve.precision])),
            "n_documents": curve.n_documents,
        },
    }


def read_classifier(field: Field, parameters: Mapping[str, Any]) -> ClassifierState:
    if field.version == 1:
        return _read_format_1(field)
    decoder, targets = _read_labels(field)
    n_classes = len(decoder.order)
    schema, column_models = (_read_frame_of_format_2 if field.version == 2 else _read_frame)(
        field, targets
    )
    groups = tuple(_read_group(each, targets, schema) for each in field["groups"].elements())
    field.require(groups, "has no group")
    n_models = sum(len(group.models) for group in groups) + len(column_models)
    return ClassifierState(
        schema,
        groups,
        column_models,
        targets,
        decoder,
        _read_stacker(field["stacker"], n_models, n_classes),
        _read_calibration(field["calibration"], n_classes, len(groups)),
        _read_number(field["threshold"], 0, 1) if targets.is_multilabel else None,
        None if field["held_out"].is_null else _read_held_out(field["held_out"]),
        _read_curve(field["precision_curve"]) if field.version > 2 else None,
    )


def _narrowed(values: Array) -> Array:
    """In the fewest bytes that lose nothing."""
    if values.dtype.kind != "f":
        return values.astype(np.min_scalar_type(values.max(initial=0)))
    with np.errstate(over="ignore", under="ignore"):
        halves = values.astype(np.float16)
    return halves if np.array_equal(halves, values) else values


def _read_floats(field: Field, *shape: int | None) -> FloatArray:
    return np.asarray(field.floats(*shape, types=_FLOATS), np.float64)


def _read_number(field: Field, low: float, high: float) -> float:
    field.require(low <= field.of_type(float) <= high, "is out of range")
    return field.of_type(float)


def _read_calibration(field: Field, n_classes: int, n_groups: int) -> Calibration:
    scale, boost = (_read_number(field[name], 0, 1e300) for name in ("scale", "boost"))
    knees, fallback = field["knees"].floats(n_classes) if boost else None, None
    if field.version > 2 and not (stored := field["fallback"]).is_null:
        field.require(scale > 0, "has no scale")
        usual = stored["usual_coverage"].floats(n_groups)
        fallback = Fallback(stored["log_odds"].floats(n_classes), usual)
    return Calibration(scale, field["offsets"].floats(n_classes), fallback, boost, knees)


def _read_curve(field: Field) -> PrecisionCurve | None:
    if field.is_null:
        return None
    log_odds, coverage, precision = _read_floats(field["points"], 3, None)
    field.require(len(log_odds), "has no point")
    return PrecisionCurve(log_odds, coverage, precision, field["n_documents"].whole_number())


def _read_held_out(field: Field) -> HeldOutScore:
    metric, value = field["metric"].choice(["accuracy", "micro_f1"]), field["value"]
    return HeldOutScore(metric, _read_number(value, 0, 1), field["n_documents"].whole_number())


def _read_strings(field: Field) -> tuple[str, ...]:
    return tuple(each.of_type(str) for each in field.elements())


def _read_frame(field: Field, targets: Targets) -> tuple[Schema, tuple[ColumnModel, ...]]:
    columns = [
        Column(
            each["name"].of_type(str),
            cast(Role, each["role"].choice(get_args(Role.__value__))),
            each["width"].whole_number(),
            _read_strings(each["categories"]),
            each["may_be_absent"].of_type(bool),
        )
        for each in field["columns"].elements()
    ]
    schema = _checked(field, Schema(columns, _read_strings(field["whole_text"])))
    return schema, tuple(
        _read_numeric(each, _read_strings(each["columns"]), schema, targets)
        if "columns" in each
        else _read_categories(each, schema, targets)
        for each in field["column_models"].elements()
    )


def _read_frame_of_format_2(
    field: Field, targets: Targets
) -> tuple[Schema, tuple[ColumnModel, ...]]:
    """Categories were text then, and one model read all the numbers and vectors."""
    text = _read_strings(field["text_columns"])
    columns = [Column(name, "printed") for name in text]
    for each in field["numeric_columns"].elements():
        name, width = each["name"].of_type(str), each["width"].whole_number()
        columns.append(Column(name, "number" if width == 1 else "vector", width))
    schema = _checked(field, Schema(columns, text))
    names = tuple(schema.widths)
    return schema, (_read_numeric(field["numeric"], names, schema, targets),) if names else ()


def _checked(field: Field, schema: Schema) -> Schema:
    for _, role, width, _, _ in schema.columns:
        field.require(width if role == "vector" else width == (role == "number"), "has a bad width")
    are_distinct = len(set(schema.names)) == len(schema.names)
    has_text = set(schema.whole_text) <= set(schema.text) and (
        schema.whole_text or not schema.names
    )
    field.require(are_distinct and has_text, "has the wrong columns")
    return schema


def _write_column_model(columns: ColumnModel) -> dict[str, Any]:
    model = columns.model
    linear = {"coefficients": _narrowed(model.coefficients), "intercepts": model.intercepts}
    if isinstance(columns, CategoryModel):
        return linear
    scaling = {"centres": columns.centres, "scales": columns.scales}
    return {"columns": list(columns.columns), **scaling, **linear}


def _read_matrix_model(field: Field, n_features: int, targets: Targets) -> MatrixModel:
    intercepts = field["intercepts"].floats(len(targets.learnt) - targets.is_binary)
    coefficients = _read_floats(field["coefficients"], n_features, len(intercepts))
    return MatrixModel(coefficients, intercepts, targets)


def _read_categories(field: Field, schema: Schema, targets: Targets) -> CategoryModel:
    field.require(schema.categories, "has no categories")
    return CategoryModel(_read_matrix_model(field, len(schema.categories) + 1, targets))


def _read_numeric(
    field: Field, names: tuple[str, ...], schema: Schema, targets: Targets
) -> NumericModel:
    field.require(
        names and names == tuple(n for n in schema.widths if n in names), "has bad columns"
    )
    n_numbers = sum(schema.widths[name] for name in names)
    centres, scales = (field[name].floats(n_numbers) for name in ("centres", "scales"))
    field.reserve(8 * sum(schema.widths.values()))
    model = _read_matrix_model(field, n_numbers, targets)
    return NumericModel(names, schema.positions(names), centres, scales, model)


def _write_group(group: FeatureGroup, front_coded: bool) -> dict[str, Any]:
    return {
        "text": write_extractor(group.extractor),
        "column": group.column,
        "terms": write_terms(group.terms, front_coded),
        "statistics": write_statistics(group.models[0].weighting.shared.corpus.statistics),
        "models": list(map(_write_model, group.models)),
    }


def _read_group(field: Field, targets: Targets, schema: Schema) -> FeatureGroup:
    corpus, terms = _read_terms_and_statistics(field, field["models"])
    models = tuple(_read_model(each, corpus, targets) for each in field["models"].elements())
    choices = schema.text if len(schema.text) > 1 else ()
    column = None if field["column"].is_null else field["column"].choice(choices)
    return FeatureGroup(read_extractor(field["text"], terms), column, terms, models)


def _write_model(model: BaseModel) -> dict[str, Any]:
    weighting, linear = model.weighting, model.scorer
    if not isinstance(linear, LinearModels):
        raise TypeError(
            f"Cannot save the estimator: {linear} is not linear, and a model file holds only "
            "coefficients."
        )
    cells, per_class, offsets = linear.coefficients, None, None
    if weighting.table is not None:
        per_class = {"table": weighting.table, "columns": _narrowed(weighting.term_columns)}
    if linear.is_naive_bayes:
        offsets = {"terms": _narrowed(linear.term_offsets), "models": linear.model_offsets}
    steps = np.diff(cells.indices, prepend=np.int32(0))
    np.add(steps, cells.n_columns, out=steps, where=steps < 0)
    return {
        "scheme": write_scheme(weighting.scheme),
        "probe": write_probe(weighting.shared),
        "factors": [{"name": n, "values": _narrowed(v)} for n, v in weighting.factors.items()],
        "per_class": per_class,
        "lengths": _narrowed(np.diff(cells.indptr)),
        "steps": _narrowed(steps),
        "values": cells.data,
        "scales": linear.scales,
        "intercepts": linear.intercepts,
        "offsets": offsets,
    }


def _read_model(field: Field, corpus: CorpusStatistics, targets: Targets) -> BaseModel:
    n_terms = corpus.statistics.n_terms
    factors = {
        each["name"].of_type(str): _read_floats(each["values"], n_terms)
        for each in field["factors"].elements()
    }
    weighting = ClassWeighting.from_factors(read_scheme(field["scheme"]), corpus, factors)
    check_probe(field["probe"], weighting.shared)
    weighting, intercepts = _read_table(field, weighting, targets, "columns")
    n_models = len(intercepts)
    lengths = field["lengths"].bounded(INTEGERS, n_terms, 0, n_models)
    indptr = np.concatenate([[0], lengths.cumsum(dtype=np.int64)])
    steps = field["steps"].bounded(INTEGERS, int(indptr[-1]), 0, n_models - 1)
    field.reserve(12 * len(steps))
    values = field["values"].array(["|i1", "<f8"], len(steps))
    field.require(values.dtype == np.int8 or np.isfinite(values).all(), "holds NaN or infinity")
    cells = SparseRows(indptr, _from_steps(steps, n_models), values, n_models, True)
    linear = LinearModels(cells, field["scales"].floats(n_models), intercepts)
    if not (offsets := field["offsets"]).is_null:
        by_term, by_model = _read_floats(offsets["terms"], n_terms), offsets["models"]
        linear = attrs.evolve(linear, term_offsets=by_term, model_offsets=by_model.floats(n_models))
    return BaseModel(weighting, linear, targets)


def _from_steps(steps: Array, n_models: int) -> Array:
    """Their running sum, modulo `n_models`. NumPy divides several times as fast as it takes `%`."""
    sums: Array = steps.cumsum(dtype=np.int32 if len(steps) * n_models < 2**31 else np.int64)
    sums -= sums // n_models * n_models
    return sums


def _read_labels(field: Field) -> tuple[LabelDecoder, Targets]:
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


def _read_stacker(field: Field, n_models: int, n_classes: int) -> Stacker:
    return Stacker(field["weights"].floats(n_models), field["offsets"].floats(n_classes))


def _read_terms_and_statistics(field: Field, models: Field) -> tuple[CorpusStatistics, Vocabulary]:
    """It must hold what the models' local factors and normalisers read."""
    schemes = [read_scheme(each["scheme"]) for each in models.elements()]
    field.require(schemes, "has no model")
    applied = tuple(attrs.evolve(scheme, global_parts=()) for scheme in schemes)
    statistics = read_statistics(field["statistics"], RequiredStatistics(applied))
    terms = read_terms(field["terms"], statistics.n_terms)
    corpus = CorpusStatistics(statistics, terms)
    field.require(corpus.n_seen_terms, "has no term that a document holds")
    return corpus, terms


def _read_table(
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


def _read_format_1(field: Field) -> ClassifierState:
    decoder, targets = _read_labels(field)
    groups = tuple(_read_panel(each, targets) for each in field["panels"].elements())
    field.require(groups, "has no panel")
    n_classes, n_models = len(decoder.order), sum(len(group.models) for group in groups)
    stacker = _read_stacker(field["blend"], n_models, n_classes)
    if n_models == 1:
        stacker = Stacker(np.ones(1), np.zeros(n_classes))
    line = _read_stacker(field["calibration"], 1, n_classes)
    calibration = Calibration(float(line.weights[0]), line.offsets)
    threshold = 0.5 if targets.is_multilabel else None
    return ClassifierState(
        Schema(), groups, (), targets, decoder, stacker, calibration, threshold, None
    )


def _read_panel(field: Field, targets: Targets) -> FeatureGroup:
    corpus, terms = _read_terms_and_statistics(field, field["members"])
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
        weighting, intercepts = _read_table(each, weighting, targets, "places")
        linear = _read_linear_of_format_1(each, corpus, targets, intercepts)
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


def _read_linear_of_format_1(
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
