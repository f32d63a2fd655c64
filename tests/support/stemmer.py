"""PyStemmer has no build for some Pythons, where the tests that stem are skipped."""

from importlib.util import find_spec

import pytest

HAS_STEMMER = find_spec("Stemmer") is not None
needs_stemmer = pytest.mark.skipif(not HAS_STEMMER, reason="PyStemmer is not installed")


def with_stemmer(*values):
    """One case of a parametrised test."""
    return pytest.param(*values, marks=needs_stemmer)
