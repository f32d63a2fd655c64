"""Schemes with every parameter spelt out, and the weights that they gave."""

import math
from typing import Any

from termweight._support.errors import SchemeError
from termweight.io.models.container import Unreadable
from termweight.io.models.fields import Field
from termweight.io.models.probe import check_probe, write_probe
from termweight.schemes.grammar import parse
from termweight.schemes.registry import REGISTERED, default_registry
from termweight.schemes.scheme import Part, Scheme, spell
from termweight.schemes.weighting import Weighting
from termweight.statistics.corpus import CorpusStatistics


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
