"""A labelled corpus that every installation has: the docstrings of SciPy."""

import inspect
import re
import warnings
from importlib import import_module

SUBPACKAGES = (
    "integrate",
    "interpolate",
    "linalg",
    "ndimage",
    "optimize",
    "signal",
    "special",
    "stats",
)

# The docstring of a compiled function opens with its signature.
_SIGNATURES = re.compile(r"\A(\s*\w+\(.*\)$)+", re.MULTILINE)


def scipy_docstrings() -> tuple[list[str], list[str]]:
    """The opening paragraph of each public name's docstring, and its subpackage."""
    # By text, so that an alias is not on both sides of a split.
    labels: dict[str, str] = {}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        for subpackage in SUBPACKAGES:
            module = import_module(f"scipy.{subpackage}")
            for name in sorted(module.__all__):
                member = getattr(module, name)
                if callable(member) and (text := _opening(member.__doc__ or "")):
                    labels.setdefault(text, subpackage)
    return list(labels), list(labels.values())


def _opening(docstring: str) -> str:
    prose = _SIGNATURES.sub("", inspect.cleandoc(docstring)).strip()
    return " ".join(prose.partition("\n\n")[0].split())
