"""A scheme with every parameter spelt out, its global weights, and its probe.

The local factors and the normaliser run again after loading. The probe is what they gave on some
made-up documents at the time of saving, so a plugin that has changed since is noticed.
"""

import math
from contextlib import suppress
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight._support.errors import FactorError, SchemeError
from termweight.io.models.container import Field, Unreadable
from termweight.schemes.grammar import parse
from termweight.schemes.registry import REGISTERED, default_registry
from termweight.schemes.scheme import Part, Scheme, spell
from termweight.schemes.weighting import Weighting
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.sparse import SparseRows

_PROBE_TOLERANCE = 1e-9
# The counts of each of the probe's documents. They are part of the format.
_DOCUMENTS = (
    [1],
    [7],
    [2, 1, 5],
    [1] * 40,
    [*range(1, 17)],
    [*range(17, 257)],
    [(8 + step) << power for power in range(5, 21) for step in (1, 4, 8)],
    [1 / 64, 1 / 8, 1 / 2, 3 / 4, 3 / 2, 5 / 2],
)
_COUNTS = np.concatenate(_DOCUMENTS, dtype=np.float64)
_BOUNDS = np.cumsum([0, *map(len, _DOCUMENTS)])
# Each document's terms are spread evenly over the columns.
_POSITIONS = np.concatenate([(np.arange(len(row)) + 0.5) / len(row) for row in _DOCUMENTS])
_WEIGHTS = np.where(_COUNTS % 3, _COUNTS, -_COUNTS) / 2
# Unequal, so that a rise in one value does not cancel a fall in another.
_MULTIPLIERS = 1 + 1 / _COUNTS


def write_scheme(scheme: Scheme) -> dict[str, Any]:
    *factors, normaliser = map(_spelt_out, scheme.parts)
    text = f"{'*'.join(factors)}|{normaliser}"
    registry = default_registry()
    for entry in (part.entry for part in scheme.parts):
        if entry.name not in registry or registry[entry.name] != entry:
            raise ValueError(
                f"Cannot save the scheme {str(scheme)!r}: a file names its factors, and "
                f"{entry.name!r} is not the installed or registered name of {entry.provider}. "
                "Register the class with termweight.register, and fit again."
            )
    if parse(text) != scheme:
        raise ValueError(f"Cannot save the scheme {str(scheme)!r}: no string spells it.")
    packages = {part.entry.name: registry[part.entry.name].package for part in scheme.parts}
    return {"text": text, "packages": packages}


def _spelt_out(part: Part) -> str:
    values = {**part.entry.defaults, **dict(part.arguments)}
    arguments = ",".join(
        f"{key}={spell(value)}"
        for key, value in values.items()
        if value is not None and type(value) in (bool, int, float) and math.isfinite(value)
    )
    name = part.entry.name + (f"_{part.pooling}" if part.pooling else "")
    power = f"^{spell(part.power)}" if part.power != 1 else ""
    return f"{name}({arguments}){power}" if arguments else name + power


def read_scheme(field: Field) -> Scheme:
    try:
        return parse(field["text"].of_type(str))
    except SchemeError as error:
        registry, remedies = default_registry(), ""
        for name, provider in field["packages"].members().items():
            if name not in registry:
                package = provider.of_type(str)
                remedy = "call termweight.register" if package == REGISTERED else "install it"
                remedies += f" The factor {name!r} is missing: it came from {package!r}; {remedy}."
        raise Unreadable(f"its scheme does not fit the plugins here.{remedies}\n{error}") from None


def write_weighting(weighting: Weighting) -> dict[str, Any]:
    return {"global_weights": weighting.global_weights, "probe": write_probe(weighting)}


def read_weighting(field: Field, scheme: Scheme, corpus: CorpusStatistics) -> Weighting:
    field.require(corpus.n_seen_terms, "has no term that a document holds")
    weighting = Weighting(scheme, corpus, field["global_weights"].floats(corpus.statistics.n_terms))
    check_probe(field["probe"], weighting)
    return weighting


def write_probe(weighting: Weighting) -> FloatArray:
    """A checksum of each document's local weights, and then each document's divisor."""
    n_columns = weighting.corpus.statistics.n_terms
    documents = SparseRows(_BOUNDS, _POSITIONS * n_columns, _COUNTS, n_columns, True)
    try:
        local, divisors = (
            weighting.local_weights(documents),
            weighting.divisors(documents, _WEIGHTS),
        )
    except FactorError:
        # A factor may be undefined on counts that its model never meets, such as fractions.
        local, divisors = np.zeros(len(_COUNTS)), np.zeros(len(_DOCUMENTS))
        for row, (start, stop) in enumerate(pairwise(_BOUNDS)):
            document = documents.rows(row, row + 1)
            with suppress(FactorError):
                local[start:stop] = weighting.local_weights(document)
                divisors[row] = weighting.divisors(document, _WEIGHTS[start:stop])[0]
    # asinh shrinks large values, so that a change in a small one still shows in the sum.
    checksums = np.add.reduceat(np.arcsinh(_finite(local)) * _MULTIPLIERS, _BOUNDS[:-1])
    return np.concatenate([checksums, _finite(divisors)])


def _probe_of_format_1(weighting: Weighting) -> FloatArray:
    n_columns = weighting.corpus.statistics.n_terms
    counts = np.array([2.0, 1.0, 5.0])[:n_columns]
    row = SparseRows(np.array([0, len(counts)]), np.arange(len(counts)), counts, n_columns, True)
    return _finite(np.append(weighting.local_weights(row), weighting.divisors(row, counts / 2)))


def _finite(values: FloatArray) -> FloatArray:
    return np.where(np.isfinite(values), values, 0.0)


def check_probe(field: Field, weighting: Weighting) -> None:
    now = (_probe_of_format_1 if field.version == 1 else write_probe)(weighting)
    then = field.floats(len(now))
    pairs = zip(now.tolist(), then.tolist(), strict=True)
    if not all(math.isclose(*pair, rel_tol=_PROBE_TOLERANCE, abs_tol=1e-13) for pair in pairs):
        applied = attrs.evolve(weighting.scheme, global_parts=())
        raise Unreadable(
            f"{str(applied)!r} no longer gives the values that it gave when the model was saved. "
            "Install the version of its plugin that was used then, or fit again."
        )
