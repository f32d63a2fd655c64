"""What a fit must be given and must gather, for the schemes that it serves."""

from typing import Any

import attrs

from termweight.schemes.scheme import Scheme
from termweight.statistics.gathering import Statistics, gather
from termweight.statistics.labels import Labels, as_labels
from termweight.statistics.sparse import SparseRows


@attrs.frozen
class RequiredStatistics:
    """`schemes` are all that will read the statistics; `also_reads` is gathered besides."""

    schemes: tuple[Scheme, ...]
    also_reads: frozenset[str] = frozenset()

    @property
    def needs_labels(self) -> bool:
        return any(scheme.needs_labels for scheme in self.schemes)

    @property
    def reads(self) -> frozenset[str]:
        return self.also_reads.union(*(scheme.reads for scheme in self.schemes))

    def check_pos_label(self, pos_label: Any) -> None:
        if pos_label is not None and not any(each.stays_per_class for each in self.schemes):
            raise ValueError(
                f"pos_label={pos_label!r} would have no effect: {str(self.schemes[0])!r} has no "
                "per-class factor without a pooling suffix."
            )

    def check_has_labels(self, y: object) -> None:
        if y is None and self.needs_labels:
            parts = (part for scheme in self.schemes for part in scheme.global_parts)
            name = next(str(part) for part in parts if part.traits.needs_labels)
            raise ValueError(
                f"The factor {name!r} needs labels: it requires y to be passed, "
                "but the target y is None."
            )

    def labels(self, y: Any) -> Labels | None:
        """The labels, or None if no scheme reads them."""
        self.check_has_labels(y)
        return as_labels(y) if self.needs_labels else None

    def gather(self, counts: SparseRows, y: Any, n_jobs: int | None = None) -> Statistics:
        return gather(counts, self.labels(y), self.reads, n_jobs)
