"""Finding the parameters that vary between rows, and laying results out along one quantity."""

import re
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from termweight.evaluation.competitors import Competitor
from termweight.evaluation.learners import ALIASES, ClassifierSpec, logistic_penalties
from termweight.evaluation.result import Result
from termweight.evaluation.trial import tuned_name, untuned_name

QUANTITIES = {"n_features": "number of features", "train_size": "training size", "n_neighbors": "k"}


class Sweep(NamedTuple):
    """A parameter that varies between the schemes, or the classifiers, as `field` says.

    `members` gives the name of each such one its name without the parameter, and its value.
    """

    field: str
    members: Mapping[str, tuple[str, float]]
    has_named_rows: bool = False


class PlacedResult(NamedTuple):
    """A result at `value` along a quantity, or None if it has none. `others` are its other
    coordinates: the corpus, classifier, number of features and training size, in words."""

    result: Result
    scheme: str
    value: Any
    others: dict[str, str]


def find_sweeps(
    competitors: Sequence[Competitor], learners: Sequence[ClassifierSpec]
) -> dict[str, Sweep]:
    """By the parameter's name."""
    classifiers = {
        name: (tuned_name(learner.kind, learner.tuned), _as_spelt(learner) | dict(parameters))
        for learner in learners
        for name, parameters in learner.variants.items()
    }
    sweeps = {key: Sweep("classifier", each) for key, each in _varying(classifiers).items()}
    models = {
        each.name: (tuned_name(_kind(each), each.tuned), each.parameters) for each in competitors
    }
    named = {each.name for each in competitors if untuned_name(each.name) != str(each.model)}
    for key, members in _varying(models).items():
        short = key.rpartition("__")[2]
        is_named = not named.isdisjoint(members)
        if short in sweeps and sweeps[short].field == "scheme":
            members = {**sweeps[short].members, **members}
            is_named |= sweeps[short].has_named_rows
        elif short in sweeps:
            short = key
        sweeps[short] = Sweep("scheme", members, is_named)
    return sweeps


def _kind(competitor: Competitor) -> str:
    model = competitor.model
    return re.sub(r"\([^)]*\)", "", str(model)) if competitor.is_scheme else type(model).__name__


def _as_spelt(learner: ClassifierSpec) -> dict[str, Any]:
    """Its parameters, with only one of C and alpha where they are the same one."""
    pairs = logistic_penalties(learner.estimator).items()
    hidden = {cost if alpha in learner.given else alpha for cost, alpha in pairs}
    return {key: value for key, value in learner.parameters.items() if key not in hidden}


def _varying(
    rows: Mapping[str, tuple[str, Mapping[str, Any]]],
) -> dict[str, dict[str, tuple[str, float]]]:
    """For each number that differs between otherwise equal rows, the members of its sweep."""
    families: dict[tuple[str, str], dict[str, float]] = {}
    for name, (kind, parameters) in rows.items():
        peers = [other for other_kind, other in rows.values() if other_kind == kind]
        # A nested estimator's own parameters are listed beside it.
        plain = {
            k: v
            for k, v in parameters.items()
            if not any(n.startswith(f"{k}__") for n in parameters) and k != "steps"
        }
        differing = [k for k, v in plain.items() if any(repr(p.get(k)) != repr(v) for p in peers)]
        for key in differing:
            if isinstance(plain[key], Real) and not isinstance(plain[key], bool):
                rest = [f"{k.rpartition('__')[2]}={plain[k]}" for k in differing if k != key]
                families.setdefault((key, ", ".join([kind, *rest])), {})[name] = plain[key]
    found: dict[str, dict[str, tuple[str, float]]] = {}
    for (key, family), values in families.items():
        if 1 < len(set(values.values())) == len(values):
            found.setdefault(key, {}).update({name: (family, v) for name, v in values.items()})
    return found


def quantities(results: Sequence[Result], sweeps: Mapping[str, Sweep]) -> list[str]:
    """The numbers that vary between the rows."""
    fields = [f for f in ("n_features", "train_size") if len({getattr(r, f) for r in results}) > 1]
    return [*fields, *sweeps]


def resolve(name: str, choices: Sequence[str], option: str) -> str:
    """The choice that a user's name means."""
    for spelling in (name, ALIASES.get(name)):
        if spelling in choices:
            return str(spelling)
    if not choices:
        raise ValueError(
            f"{option}={name!r} needs rows that differ in their number of features, training size "
            "or a parameter, and these don't."
        )
    raise ValueError(f"{option} must be one of {', '.join(choices)} here, not {name!r}.")


def place(
    results: Mapping[str, Sequence[Result]], along: str, sweeps: Mapping[str, Sweep]
) -> list[PlacedResult]:
    """The results of each corpus, along a parameter, "corpus" or a field of their setting."""
    placed = []
    for corpus, own in results.items():
        # Corpora share their blocks and panels, so only the limit can name those.
        limits = unreached_limits(own) if len(results) == 1 else {}
        for result in own:
            where: dict[str, Any] = {"corpus": corpus, "scheme": result.scheme}
            where |= result.setting._asdict()
            where["n_features"] = result.n_features or "all"
            if along != "n_features":
                where["n_features"] = limits.get(result.n_features, where["n_features"])
            elif result.is_below_limit:
                where["n_features"] = result.n_terms
            if sweep := sweeps.get(along):
                name = where[sweep.field]
                where[sweep.field], value = sweep.members.get(name, (name, None))
            else:
                value = where.pop(along, None)
            scheme = where.pop("scheme")
            placed.append(
                PlacedResult(result, scheme, value, {k: str(v) for k, v in where.items()})
            )
    return placed


def unreached_limits(results: Sequence[Result]) -> dict[int | None, str]:
    """For each limit above the baseline's number of terms, words such as "1395 of 5000"."""
    baselines = sorted((r for r in results if r.is_baseline), key=lambda r: r.n_terms or 0)
    largest = {each.n_features: each for each in baselines}
    return {limit: f"{r.n_terms} of {limit}" for limit, r in largest.items() if r.is_below_limit}


def varying(placed: Sequence[PlacedResult]) -> list[str]:
    """Which of the other coordinates are not the same throughout."""
    return [key for key in placed[0].others if len({each.others[key] for each in placed}) > 1]


def describe(coordinates: Mapping[str, str]) -> str:
    forms = {"n_features": "{} features", "train_size": "trained on {}"}
    return ", ".join(forms.get(key, "{}").format(value) for key, value in coordinates.items())
