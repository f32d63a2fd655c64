"""Laying results out along one quantity that varies between them, for tables and plots."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from termweight.evaluation.results import Outcome

ALIASES = {"k": "n_neighbors"}
QUANTITIES = {"n_features": "number of features", "train_size": "training size", "n_neighbors": "k"}


class Sweep(NamedTuple):
    """A parameter that varies between the schemes, or the classifiers, as `field` says.

    `members` maps a name such as "knn(k=5)" to `("knn", 5)`. `is_default` says whether tables and
    plots run along it without being asked to.
    """

    field: str
    members: Mapping[str, tuple[str, float]]
    is_default: bool = True


class PlacedResult(NamedTuple):
    """A result at `value` along a quantity, or None if it has none. `others` are its other
    coordinates: the corpus, classifier, number of features and training size, in words."""

    result: Outcome
    scheme: str
    value: Any
    others: dict[str, str]
    spread: float | None = None


class Layout(NamedTuple):
    """Results along the quantity that `label` names. `spread` says what their spreads are."""

    placed: list[PlacedResult]
    label: str
    spread: str = ""


def quantities(
    results: Sequence[Outcome], sweeps: Mapping[str, Sweep], defaults_only: bool = False
) -> list[str]:
    """The names of the quantities that vary between the rows."""
    fields = [f for f in ("n_features", "train_size") if len({getattr(r, f) for r in results}) > 1]
    return [*fields, *(key for key, each in sweeps.items() if each.is_default or not defaults_only)]


def resolve_x(x: str | None, results: Sequence[Outcome], sweeps: Mapping[str, Sweep]) -> str:
    choices = quantities(results, sweeps)
    defaults = [*quantities(results, sweeps, defaults_only=True), *choices, "n_features"]
    return resolve(x or defaults[0], choices, "x")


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
    results: Mapping[str, Sequence[Outcome]], along: str, sweeps: Mapping[str, Sweep]
) -> list[PlacedResult]:
    """The results of each corpus, along a parameter, "corpus" or a field of their setting."""
    placed = []
    for corpus, own in results.items():
        # Several corpora share each block or panel, so its title can't give one's number of terms.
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


def unreached_limits(results: Sequence[Outcome]) -> dict[int | None, str]:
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
