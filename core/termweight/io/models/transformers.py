"""The fitted states of `TermWeighter` and `TermVectorizer`."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from termweight.fitting.config import VectorizerConfig, text_options
from termweight.fitting.pruning import Pruning
from termweight.fitting.state import VectorizerState, WeighterState
from termweight.fitting.term_statistics import TermStatistics
from termweight.io.models.container import Field
from termweight.io.models.schemes import read_scheme, read_weighting, write_scheme, write_weighting
from termweight.io.models.statistics import read_statistics, write_statistics
from termweight.io.models.text import (
    WORD_LISTS,
    read_extractor,
    read_terms,
    write_extractor,
    write_terms,
)
from termweight.io.models.values import read_strings, read_value, write_value, write_values
from termweight.schemes.requirements import RequiredStatistics
from termweight.schemes.scheme import Scheme
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.gathering import Accumulator

_BOUNDS = ("min_df", "max_df", "max_features")


def write_weighter(state: WeighterState, parameters: Mapping[str, Any]) -> dict[str, Any]:
    weighting, terms, names = state.weighting_so_far(), state.given_terms, state.feature_names
    statistics = weighting.corpus.statistics if weighting else state.accumulator.merged()
    return {
        "scheme": write_scheme(state.scheme),
        "statistics": write_statistics(statistics),
        "terms": terms and write_values(terms, "terms"),
        "feature_names_in": names and write_values(names, "the column names"),
        "weighting": weighting and write_weighting(weighting),
        "pos_label": write_value(state.pos_label, "pos_label"),
    }


def read_weighter(field: Field, parameters: Mapping[str, Any]) -> WeighterState:
    scheme = read_scheme(field["scheme"])
    statistics = read_statistics(field["statistics"], RequiredStatistics((scheme,)))
    terms, names = (
        None if field[key].is_null else tuple(read_strings(field[key], statistics.n_terms))
        for key in ("terms", "feature_names_in")
    )
    field.require(terms or not scheme.needs_terms, "lacks the terms that its scheme reads")
    pos_label, weighting = read_value(field["pos_label"]), None
    if not field["weighting"].is_null:
        weighting = read_weighting(field["weighting"], scheme, CorpusStatistics(statistics, terms))
        if field.version == 1:
            pos_label = parameters.get("pos_label")
    accumulator = Accumulator((statistics,))
    return WeighterState(scheme, pos_label, terms, None, accumulator, names, fitted=weighting)


def write_vectorizer(state: VectorizerState, parameters: Mapping[str, Any]) -> dict[str, Any]:
    config, weighting = state.config, state.weighting_so_far()
    kept = weighting and TermStatistics(state.terms, weighting.corpus.statistics)
    everything = state.accumulator and state.all_batches.merged()
    unpruned = None
    if everything and not (kept and len(kept.terms) == len(everything.terms)):
        unpruned = _in_order(everything)
    options, select = config.extractor.options, config.pruning.select
    changed = options.differences(text_options(parameters))
    return {
        "scheme": write_scheme(config.scheme),
        "text": write_extractor(config.extractor),
        "replaced": {n: write_value(getattr(options, n), n) for n in WORD_LISTS if n in changed},
        **{name: write_value(getattr(config.pruning, name), name) for name in _BOUNDS},
        "select": select and write_scheme(select),
        "pos_label": write_value(config.pos_label, "pos_label"),
        "dtype": config.dtype.name,
        "can_continue": everything is not None,
        "columns": kept and _write_term_statistics(kept),
        "unpruned": unpruned and _write_term_statistics(unpruned),
        "weighting": weighting and write_weighting(weighting),
    }


def read_vectorizer(
    field: Field, parameters: Mapping[str, Any], other_schemes: tuple[Scheme, ...] = ()
) -> VectorizerState:
    scheme = read_scheme(field["scheme"])
    select = None if field["select"].is_null else read_scheme(field["select"])
    pruning = Pruning(**{name: read_value(field[name]) for name in _BOUNDS}, select=select)
    required = RequiredStatistics((scheme, *other_schemes, *pruning.rankings), pruning.reads)
    is_fixed = field["text"]["has_fixed_terms"].of_type(bool)
    can_continue, weighting = field["can_continue"].of_type(bool), None
    if not field["weighting"].is_null:
        read = _read_term_statistics(field["columns"], required, is_fixed)
        corpus = CorpusStatistics(read.statistics, read.terms)
        weighting = read_weighting(field["weighting"], scheme, corpus)
    if not (weighting and field["unpruned"].is_null):
        field.require(can_continue and not (weighting and is_fixed), "has terms that it can't use")
        read = _read_term_statistics(field["unpruned"], required, is_fixed)
    extractor = read_extractor(field["text"], read.terms)
    lists = {name: parameters.get(name) for name in WORD_LISTS}
    lists |= {name: read_value(each) for name, each in field["replaced"].members(lists).items()}
    extractor = attrs.evolve(extractor, options=attrs.evolve(extractor.options, **lists))
    dtype = np.dtype(field["dtype"].choice(["float32", "float64"]))
    pos_label = read_value(field["pos_label"])
    config = VectorizerConfig(extractor, pruning, scheme, pos_label, dtype, None, other_schemes)
    return VectorizerState(config, Accumulator((read,)) if can_continue else None, fitted=weighting)


def _in_order(read: TermStatistics) -> TermStatistics:
    """Sort the terms, since threads number them in the order in which they meet them."""
    return read if read.is_fixed else read.select(read.terms.in_order(np.arange(len(read.terms))))


def _write_term_statistics(read: TermStatistics) -> dict[str, Any]:
    return {"terms": write_terms(read.terms), "statistics": write_statistics(read.statistics)}


def _read_term_statistics(
    field: Field, required: RequiredStatistics, is_fixed: bool
) -> TermStatistics:
    statistics = read_statistics(field["statistics"], required)
    return TermStatistics(read_terms(field["terms"], statistics.n_terms), statistics, is_fixed)
