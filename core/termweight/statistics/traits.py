"""What a factor declares, so that a fit gathers only what some factor reads."""

from typing import Literal

import attrs

type Kind = Literal["local", "global", "normaliser"]

# Document frequencies are always gathered. These cost more, so a factor asks for them.
OPTIONAL_STATISTICS = frozenset({"tokens", "max_tf", "tf_log_tf", "tf_squared"})


@attrs.frozen
class Traits:
    """What a factor's class declares, as class attributes of the same names.

    Attributes
    ----------
    kind : which protocol the class follows, told by its method.
    needs_labels : it reads statistics by class. Global factors only.
    needs_terms : it reads the terms' strings or lengths.
    per_class : it gives one score per class and term, which the core pools.
    signed : it may be negative.
    tf_only : a local factor that reads nothing of a document but `tf`. The engine then
        tabulates it for small counts.
    norm_order : a normaliser's divisor is this p-norm of the row's weights (1, 2 or infinity),
        or 0 if the divisor is always 1. The engine may then work it out without calling it.
    reads : which of the `OPTIONAL_STATISTICS` it needs gathered.
    """

    kind: Kind
    needs_labels: bool = False
    needs_terms: bool = False
    per_class: bool = False
    signed: bool = False
    tf_only: bool = False
    norm_order: float | None = None
    reads: frozenset[str] = frozenset()
