"""Values that are derived on first use and never stored."""

from functools import cached_property
from typing import Any


class Caching:
    """Leaves `cached_property` values out of pickles and copies, so that use changes neither."""

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }
