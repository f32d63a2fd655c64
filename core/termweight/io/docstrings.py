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

_FIRST_SECTION = re.compile(r"^.+\n *-{3,} *$", re.MULTILINE)
# The docstring of a compiled function opens with its signature.
_SIGNATURES = re.compile(r"\A(\s*\w+\(.*\)$)+", re.MULTILINE)


def scipy_docstrings() -> tuple[list[str], list[str]]:
    """The opening paragraphs of each public name's docstring, and its subpackage."""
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
    paragraphs = _FIRST_SECTION.split(inspect.cleandoc(docstring), maxsplit=1)[0]
    return " ".join(_SIGNATURES.sub("", paragraphs).split())
