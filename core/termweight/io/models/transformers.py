"""The fitted state of `TermWeighter` and `TermVectorizer`."""

from __future__ import annotations

from functools import partial
from typing import Any, cast

import attrs
import numpy as np

from termweight.estimators.base import Deferred, SchemeTransformer
from termweight.estimators.classifying.lens import Lens
from termweight.estimators.recipe import Recipe
from termweight.estimators.vectorizer import TermVectorizer, terms_of
from termweight.estimators.weighter import TermWeighter, _derive
from termweight.io.models.fields import Field
from termweight.io.models.schemes import read_scheme, read_weighting, write_scheme, write_weighting
from termweight.io.models.tables import read_statistics, read_terms, write_statistics, write_terms
from termweight.io.models.text import WORD_LISTS, read_lens, write_lens
from termweight.io.models.values import read_strings, read_value, write_value, write_values
from termweight.schemes.plan import Plan
from termweight.schemes.weighting import Weighting
from termweight.statistics.corpus import Corpus
from termweight.statistics.pile import Pile
from termweight.text.options import TextOptions
from termweight.text.pruning import Pruning
from termweight.text.tally import Tally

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
        scheme, pile, terms, pos_label, _ = cast(Any, weighter._fitted)._derive.args
        corpus = Corpus(pile.merged(), terms)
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
    statistics = read_statistics(field["statistics"], Plan((scheme,)))
    width = weighter.n_features_in_ = statistics.n_terms
    terms = None if field["terms"].is_null else tuple(read_strings(field["terms"], width))
    field.require(terms or not scheme.needs_terms, "lacks the terms that its scheme reads")
    if not field["feature_names_in"].is_null:
        weighter.feature_names_in_ = np.array(
            read_strings(field["feature_names_in"], width), object
        )
    pile = weighter._pile = Pile((statistics,))
    if field["weighting"].is_null:
        pos_label = read_value(field["pos_label"])
        weighter._fitted = Deferred(partial(_derive, scheme, pile, terms, pos_label, None))
    else:
        weighter._fitted = read_weighting(field["weighting"], scheme, Corpus(statistics, terms))


def write_vectorizer(vectorizer: TermVectorizer) -> dict[str, Any]:
    recipe, weighting = vectorizer._recipe, _weighting_so_far(vectorizer)
    kept = weighting and Tally(terms_of(weighting), weighting.corpus.statistics)
    everything = vectorizer._pile and vectorizer._pile.merged()
    unpruned = None
    if everything and not (kept and len(kept.terms) == len(everything.terms)):
        unpruned = _in_order(everything)
    options, select = recipe.reader.options, recipe.pruning.select
    changed = options.differences(TextOptions.of(vectorizer))
    return {
        "scheme": write_scheme(recipe.scheme),
        "text": write_lens(Lens(recipe.reader)),
        "replaced": {n: write_value(getattr(options, n), n) for n in WORD_LISTS if n in changed},
        **{name: write_value(getattr(recipe.pruning, name), name) for name in _BOUNDS},
        "select": select and write_scheme(select),
        "pos_label": write_value(recipe.pos_label, "pos_label"),
        "dtype": recipe.dtype.name,
        "can_continue": everything is not None,
        "columns": kept and _write_tally(kept),
        "unpruned": unpruned and _write_tally(unpruned),
        "weighting": weighting and write_weighting(weighting),
    }


def _in_order(tally: Tally) -> Tally:
    """Threads number new terms in whatever order they meet them."""
    if tally.is_fixed:
        return tally
    return tally.select(tally.terms.in_order(np.arange(len(tally.terms))))


def _write_tally(tally: Tally) -> dict[str, Any]:
    return {"terms": write_terms(tally.terms), "statistics": write_statistics(tally.statistics)}


def read_vectorizer(field: Field, vectorizer: TermVectorizer) -> None:
    scheme = read_scheme(field["scheme"])
    select = None if field["select"].is_null else read_scheme(field["select"])
    pruning = Pruning(**{name: read_value(field[name]) for name in _BOUNDS}, select=select)
    plan = Plan((scheme, *pruning.rankings), pruning.reads)
    is_fixed = field["text"]["has_fixed_terms"].of_type(bool)
    weighting = None
    if not field["weighting"].is_null:
        tally = _read_tally(field["columns"], plan, is_fixed)
        weighting = read_weighting(
            field["weighting"], scheme, Corpus(tally.statistics, tally.terms)
        )
    if not (weighting and field["unpruned"].is_null):
        field.require(not (weighting and is_fixed), "has pruned a fixed vocabulary")
        tally = _read_tally(field["unpruned"], plan, is_fixed)
    reader = read_lens(field["text"], tally.terms).reader
    lists = {name: getattr(vectorizer, name) for name in WORD_LISTS}
    lists |= {name: read_value(each) for name, each in field["replaced"].members(lists).items()}
    reader = attrs.evolve(reader, options=attrs.evolve(reader.options, **lists))
    dtype = np.dtype(field["dtype"].choice(["float32", "float64"]))
    recipe = Recipe(reader, pruning, scheme, read_value(field["pos_label"]), dtype, None)
    pile = Pile((tally,))
    fitted = weighting or Deferred(partial(recipe.derive, pile))
    vectorizer._keep(recipe, pile if field["can_continue"].of_type(bool) else None, fitted)


def _read_tally(field: Field, plan: Plan, is_fixed: bool) -> Tally:
    statistics = read_statistics(field["statistics"], plan)
    return Tally(read_terms(field["terms"], statistics.n_terms), statistics, is_fixed)
