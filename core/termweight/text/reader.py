"""Reading a corpus in batches: the one way from documents to counts and statistics."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

import attrs

from termweight.schemes.plan import Plan
from termweight.statistics.gathering import Statistics
from termweight.statistics.pile import Pile
from termweight.statistics.sparse import SparseRows
from termweight.text.analyzer import Analyzer
from termweight.text.counting import count
from termweight.text.documents import as_documents, batches, check_documents
from termweight.text.label_stream import LabelStream
from termweight.text.lexicon import Lexicon
from termweight.text.options import TextOptions
from termweight.text.tally import Tally
from termweight.text.vocabulary import Vocabulary

CHARACTERS_PER_BATCH = 1 << 23


@attrs.frozen(eq=False)
class Reader:
    """Text options, made ready for use. `fixed` is the vocabulary that they give, if any."""

    options: TextOptions
    analyzer: Analyzer
    fixed: Vocabulary | None

    @staticmethod
    def of(options: TextOptions) -> Reader:
        analyzer = options.build_analyzer()
        return Reader(options, analyzer, options.fixed_vocabulary(analyzer))

    def count(self, documents: Any, terms: Vocabulary, n_jobs: int | None = None) -> SparseRows:
        """The counts of these terms. Others are ignored."""
        return SparseRows.stack(self.count_in_parts(documents, terms, n_jobs), len(terms))

    def count_in_parts(
        self, documents: Any, terms: Vocabulary, n_jobs: int | None = None
    ) -> list[SparseRows]:
        counted = self._counted(as_documents(documents), terms.lexicon, False, n_jobs)
        return list(chain.from_iterable(counted))

    def tally(
        self,
        documents: Any,
        y: Any,
        plan: Plan,
        n_jobs: int | None = None,
        kept: list[SparseRows] | None = None,
    ) -> Tally:
        """Every term's statistics. The counts are added to `kept`, in parts, or else dropped."""
        documents = as_documents(documents)
        plan.check_has_labels(y)
        labels = LabelStream(y) if plan.needs_labels else None
        if labels and isinstance(documents, list):
            labels.check_length(len(documents))
        lexicon = Lexicon() if self.fixed is None else self.fixed.lexicon
        pile: Pile[Statistics] = Pile()
        for parts in self._counted(documents, lexicon, self.fixed is None, n_jobs):
            rows = labels and labels.take(sum(map(len, parts)))
            pile = pile.add(plan.gather(SparseRows.stack(parts, len(lexicon)), rows, n_jobs))
            if kept is not None:
                kept += parts
        if labels:
            labels.check_exhausted()
        terms = Vocabulary(lexicon.spans()) if self.fixed is None else self.fixed
        del lexicon  # the last merge needs its memory
        return Tally(terms, pile.merged(), self.fixed is not None)

    def _counted(
        self, documents: list[Any] | Iterator[Any], lexicon: Lexicon, grow: bool, n_jobs: int | None
    ) -> Iterator[list[SparseRows]]:
        analyzer, stems, row = self.analyzer, self.analyzer.new_stems(), 0
        # N-grams' counts are larger, but smaller batches than this spend their time merging.
        for batch in batches(documents, CHARACTERS_PER_BATCH // min(analyzer.expansion, 2)):
            check_documents(batch, row, analyzer.any_object)
            yield count(batch, analyzer, stems, lexicon, grow, n_jobs)
            row += len(batch)
