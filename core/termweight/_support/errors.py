"""The exceptions that are particular to termweight."""


class TermweightError(ValueError):
    """The root of termweight's own exceptions."""


class SchemeError(TermweightError):
    """A scheme string, or a name in it, is not valid."""


class FactorError(TermweightError):
    """A factor broke its protocol. The message names the factor and its package."""


class EmptyVocabularyError(ValueError):
    """The documents hold no term, or none that survives pruning."""
