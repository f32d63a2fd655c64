import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class RawCount(tw.CountFactor):
    """tf."""

    tf_only = True

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return c.tf


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"tf": RawCount}
