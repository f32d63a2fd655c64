"""The fitted state of `TermWeighter` and `TermVectorizer`."""

from __future__ import annotations

from functools import partial
from typing import Any, cast

import attrs
import numpy as np

from termweight.estimators.base import Deferred, SchemeTransformer
from termweight.estimators.vectorizer import TermVectorizer, terms_of
from termweight.estimators.weighter import TermWeighter, _derive
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.pruning import Pruning
from termweight.fitting.term_statistics import TermStatistics
from termweight.io.models.fields import Field
from termweight.io.models.schemes import read_scheme, read_weighting, write_scheme, write_weighting
from termweight.io.models.tables import read_statistics, read_terms, write_statistics, write_terms
from termweight.io.models.text import WORD_LISTS, read_extractor, write_extractor
from termweight.io.models.values import read_strings, read_value, write_value, write_values
from termweight.schemes.requirements import RequiredStatistics
from termweight.schemes.weighting import Weighting
from termweight.statistics.accumulator import Accumulator
from termweight.statistics.corpus import CorpusStatistics
from termweight.text.options import TextOptions

_BOUNDS = ("min_df", "max_df", "max_features")


def _weighting_so_far(transformer: SchemeTransformer) -> Weighting | None:
    """None if the batches give no weights yet, as when they hold one class."""
    try:
        return transformer._weighting
    except ValueError:
        return None


def write_weighter(weighter: TermWeighter) -> dict[str, Any]:
    if weighting := _weighting_so_far(weighter):
        scheme, corpus, pos_label = weighting.scheme, weighting.corpus, None
    else:
        scheme, accumulator, terms, pos_label, _ = cast(Any, weighter._fitted)._derive.args
        corpus = CorpusStatistics(accumulator.merged(), terms)
    names = getattr(weighter, "feature_names_in_", None)
    return {
        "scheme": write_scheme(scheme),
        "statistics": write_statistics(corpus.statistics),
        "terms": None if corpus.terms is None else write_values(corpus.terms, "terms"),
        "feature_names_in": None if names is None else write_values(names, "the column names"),
        "weighting": weighting and write_weighting(weighting),
        "pos_label": write_value(pos_label, "pos_label"),
    }


def read_weighter(field: Field, weighter: TermWeighter) -> None:
    scheme = read_scheme(field["scheme"])
    statistics = read_statistics(field["statistics"], RequiredStatistics((scheme,)))
    width = weighter.n_features_in_ = statistics.n_terms
    terms = None if field["terms"].is_null else tuple(read_strings(field["terms"], width))
    field.require(terms or not scheme.needs_terms, "lacks the terms that its scheme reads")
    if not field["feature_names_in"].is_null:
        weighter.feature_names_in_ = np.array(
            read_strings(field["feature_names_in"], width), object
        )
    accumulator = weighter._accumulator = Accumulator((statistics,))
    if field["weighting"].is_null:
        pos_label = read_value(field["pos_label"])
        weighter._fitted = Deferred(partial(_derive, scheme, accumulator, terms, pos_label, None))
    else:
        weighter._fitted = read_weighting(
            field["weighting"], scheme, CorpusStatistics(statistics, terms)
        )


def write_vectorizer(vectorizer: TermVectorizer) -> dict[str, Any]:
    config, weighting = vectorizer._config, _weighting_so_far(vectorizer)
    kept = weighting and TermStatistics(terms_of(weighting), weighting.corpus.statistics)
    everything = vectorizer._accumulator and vectorizer._accumulator.merged()
    unpruned = None
    if everything and not (kept and len(kept.terms) == len(everything.terms)):
        unpruned = _in_order(everything)
    options, select = config.extractor.options, config.pruning.select
    changed = options.differences(TextOptions.from_attributes(vectorizer))
    return {
        "scheme": write_scheme(config.scheme),
        "text": write_extractor(config.extractor),
        "replaced": {n: write_value(getattr(options, n), n) for n in WORD_LISTS if n in changed},
        **{name: write_value(getattr(config.pruning, name), name) for name in _BOUNDS},
        "select": select and write_scheme(select),
        "pos_label": write_value(config.pos_label, "pos_label"),
        "dtype": config.dtype.name,
        "can_continue": everything is not None,
        "columns": kept and _write_tally(kept),
        "unpruned": unpruned and _write_tally(unpruned),
        "weighting": weighting and write_weighting(weighting),
    }


def _in_order(tally: TermStatistics) -> TermStatistics:
    """Threads number new terms in whatever order they meet them."""
    if tally.is_fixed:
        return tally
    return tally.select(tally.terms.in_order(np.arange(len(tally.terms))))


def _write_tally(tally: TermStatistics) -> dict[str, Any]:
    return {"terms": write_terms(tally.terms), "statistics": write_statistics(tally.statistics)}


def read_vectorizer(field: Field, vectorizer: TermVectorizer) -> None:
    scheme = read_scheme(field["scheme"])
    select = None if field["select"].is_null else read_scheme(field["select"])
    pruning = Pruning(**{name: read_value(field[name]) for name in _BOUNDS}, select=select)
    required = RequiredStatistics((scheme, *pruning.rankings), pruning.reads)
    is_fixed = field["text"]["has_fixed_terms"].of_type(bool)
    weighting = None
    if not field["weighting"].is_null:
        tally = _read_tally(field["columns"], required, is_fixed)
        weighting = read_weighting(
            field["weighting"], scheme, CorpusStatistics(tally.statistics, tally.terms)
        )
    if not (weighting and field["unpruned"].is_null):
        field.require(not (weighting and is_fixed), "has pruned a fixed vocabulary")
        tally = _read_tally(field["unpruned"], required, is_fixed)
    extractor = read_extractor(field["text"], tally.terms)
    lists = {name: getattr(vectorizer, name) for name in WORD_LISTS}
    lists |= {name: read_value(each) for name, each in field["replaced"].members(lists).items()}
    extractor = attrs.evolve(extractor, options=attrs.evolve(extractor.options, **lists))
    dtype = np.dtype(field["dtype"].choice(["float32", "float64"]))
    config = VectorizerConfig(
        extractor, pruning, scheme, read_value(field["pos_label"]), dtype, None
    )
    accumulator = Accumulator((tally,))
    fitted = weighting or Deferred(partial(config.derive, accumulator))
    vectorizer._keep(config, accumulator if field["can_continue"].of_type(bool) else None, fitted)


def _read_tally(field: Field, required: RequiredStatistics, is_fixed: bool) -> TermStatistics:
    statistics = read_statistics(field["statistics"], required)
    return TermStatistics(read_terms(field["terms"], statistics.n_terms), statistics, is_fixed)
