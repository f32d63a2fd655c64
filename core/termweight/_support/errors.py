"""termweight's exceptions, and the check of whole numbers that many arguments need."""

import math
from numbers import Integral
from typing import cast


class TermweightError(ValueError):
    """The root of termweight's own exceptions."""


class SchemeError(TermweightError):
    """A scheme string, or a name in it, is not valid."""


class FactorError(TermweightError):
    """A factor broke its protocol. The message names the factor and its package."""


class EmptyVocabularyError(ValueError):
    """The documents hold no term, or none that survives pruning."""


def is_whole(value: object, least: float = -math.inf, most: float = math.inf) -> bool:
    """Whether it is a Python or NumPy integer within these bounds. True and False are not."""
    if type(value) is int:  # much quicker than asking `Integral`
        return least <= value <= most
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    return is_integer and least <= cast(int, value) <= most


def check_whole(name: str, value: object, least: int = 1, most: float = math.inf) -> None:
    if not is_whole(value, least, most):
        limit = f" to {most}" if is_whole(value, least) else ""
        raise ValueError(f"{name} must be a whole number from {least}{limit}, not {value!r}.")
