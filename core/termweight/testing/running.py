"""Running the checks: on a class, on what is installed, or as pytest cases."""

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import attrs

from termweight.schemes.registry import Entry, Registry, default_registry
from termweight.schemes.scheme import DEFAULT_LOCAL, DEFAULT_NORMALISER
from termweight.testing.checks import CHECKS, Check
from termweight.testing.subject import Fault, Subject

if TYPE_CHECKING:
    import pytest


@attrs.frozen
class Failure:
    """What a check found, and how to mend it."""

    check: str
    problem: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.check}: {self.problem.rstrip('.')}. {self.remedy}"


class ConformanceError(AssertionError):
    """A factor failed some checks, which are in `failures`."""

    def __init__(self, culprit: str, failures: list[Failure]) -> None:
        super().__init__(culprit, failures)
        self.failures = failures

    def __str__(self) -> str:
        return "\n- ".join([f"{self.args[0]} does not conform:", *map(str, self.failures)])


def check_factor(cls: type) -> None:
    """Run every conformance check on a factor or normaliser class, with its default parameters.

    The class need not be registered.

    Parameters
    ----------
    cls : type
        The class to check.

    Raises
    ------
    ConformanceError
        An `AssertionError` that says what failed and how to mend it.
    TypeError
        If the class follows none of the protocols.

    Examples
    --------
    >>> import termweight as tw
    >>> from termweight.testing import check_factor
    >>> check_factor(tw.factors()["rf"])
    """
    registry = Registry()
    for name in (DEFAULT_LOCAL, DEFAULT_NORMALISER):
        registry.register(name, default_registry()[name].cls)
    registry.register("candidate", cls)
    entry = attrs.evolve(registry["candidate"], package="check_factor")
    if failures := failures_of(entry, registry):
        raise ConformanceError(cls.__qualname__, failures)


def parametrize_with_checks(
    distribution: str | None = None, *, registry: Registry | None = None
) -> pytest.MarkDecorator:
    """A pytest decorator that runs a test once for each installed factor and check.

    The test takes one argument, `check`, and calls it. A plugin that can't be loaded gives a
    failing case.

    Parameters
    ----------
    distribution : str, default=None
        Check only the factors of the package that is installed under this name.
    registry : Registry, default=None
        Where to look, if not among the installed plugins.

    Returns
    -------
    pytest.MarkDecorator
        It gives the test a case for each factor and check.
    """
    import pytest

    registry = registry or default_registry()

    def is_wanted(package: str) -> bool:
        return distribution is None or _canonical(package) == _canonical(distribution)

    cases: list[tuple[str, Callable[[], None]]] = [
        (f"{entry.name}-{check.name}", partial(_require, check, Subject(entry, registry)))
        for entry in registry.entries()
        if is_wanted(entry.package)
        for check in CHECKS
        if check.applies(entry)
    ]
    cases += [
        (f"{plugin}-load", partial(_fail, f"The plugin {plugin}", load_failure(reason)))
        for plugin, reason in registry.broken.items()
        if is_wanted(plugin.rpartition(" of ")[2])
    ]
    if not cases:
        raise ValueError(
            f"No factors of {distribution!r} are installed. Entry points exist only after an "
            "install: run `pip install -e .` in the package's folder."
        )
    return pytest.mark.parametrize("check", [pytest.param(run, id=name) for name, run in cases])


def failures_of(entry: Entry, registry: Registry) -> list[Failure]:
    """What the checks find wrong with a factor of this registry."""
    subject, failures = Subject(entry, registry), []
    for check in CHECKS:
        if check.applies(entry) and (failure := _attempt(check, subject)):
            failures.append(failure)
            if check.essential:
                break
    return failures


def load_failure(reason: str) -> Failure:
    return Failure("load", reason, "Mend the module that its entry point names, or uninstall it.")


def _attempt(check: Check, subject: Subject) -> Failure | None:
    try:
        check.test(subject)
    except Exception as error:
        problem = str(error) if isinstance(error, Fault) else f"{type(error).__name__}: {error}"
        return Failure(check.name, problem, check.remedy)
    return None


def _require(check: Check, subject: Subject) -> None:
    if failure := _attempt(check, subject):
        _fail(f"The factor {subject.entry.name!r} of {subject.entry.provider}", failure)


def _fail(culprit: str, failure: Failure) -> None:
    raise ConformanceError(culprit, [failure])


def _canonical(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()
