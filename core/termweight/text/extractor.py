"""Documents in, batches of counts out."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import attrs

from termweight.statistics.sparse import SparseRows
from termweight.text.analyzer import Analyzer
from termweight.text.counting import MOST_CHARACTERS, count, count_chunk, count_one, stacked
from termweight.text.documents import as_documents, batches, check_documents
from termweight.text.folding import REVISION
from termweight.text.lexicon import Lexicon
from termweight.text.options import TextOptions
from termweight.text.vocabulary import Vocabulary

CHARACTERS_PER_BATCH = 1 << 23


@attrs.frozen(eq=False)
class FeatureExtractor:
    """Text options, made ready for use. `fixed` is the vocabulary that they give, if any."""

    options: TextOptions
    analyzer: Analyzer
    fixed: Vocabulary | None

    @staticmethod
    def from_options(
        options: TextOptions, opening: int | None = None, revision: int = REVISION
    ) -> FeatureExtractor:
        """With `opening`, it reads only that many characters of each preprocessed document."""
        analyzer = options.build_analyzer(revision)
        fixed = options.fixed_vocabulary(analyzer)
        return FeatureExtractor(options, attrs.evolve(analyzer, opening=opening), fixed)

    @property
    def revision(self) -> int:
        """The revision of the rules for normalising and splitting."""
        return self.analyzer.folding.revision

    @property
    def reads_words(self) -> bool:
        return self.analyzer.unit == "word"

    def __str__(self) -> str:
        (low, high), opening = self.analyzer.ngram_range, self.analyzer.opening
        unit = "word" if self.reads_words else "character"
        sizes = str(low) if low == high else f"{low}-{high}"
        terms = f"{unit}s" if high == 1 else f"{unit} {sizes}-grams"
        return f"{terms}, first {opening} characters" if opening else terms

    def count(self, documents: Any, terms: Vocabulary, n_jobs: int | None = None) -> SparseRows:
        """The counts of these terms. Others are ignored."""
        parts = self.count_in_parts(documents, terms, n_jobs)
        return parts[0] if len(parts) == 1 else stacked(parts, len(terms))

    def count_in_parts(
        self, documents: Any, terms: Vocabulary, n_jobs: int | None = None
    ) -> list[SparseRows]:
        if type(documents) is list and len(documents) == 1 and type(documents[0]) is str:
            analyzer, lexicon = self.analyzer, terms.lexicon
            if (row := count_one(documents[0], analyzer, lexicon.table)) is not None:
                return [row]
            if len(documents[0]) <= MOST_CHARACTERS:
                return [count_chunk(documents, analyzer, analyzer.new_stems(), lexicon, False)]
        batched = self.count_batches(as_documents(documents), terms.lexicon, False, n_jobs)
        return list(chain.from_iterable(batched))

    def count_batches(
        self, documents: list[Any] | Iterator[Any], lexicon: Lexicon, grow: bool, n_jobs: int | None
    ) -> Iterator[list[SparseRows]]:
        """Each batch's counts, in blocks of rows. With `grow`, new terms join the lexicon."""
        analyzer, stems, row = self.analyzer, self.analyzer.new_stems(), 0
        # N-grams give more counts, so their batches are halved. Smaller ones merge too slowly.
        size = CHARACTERS_PER_BATCH // min(analyzer.expansion, 2)
        for batch, sizes in batches(documents, size, analyzer.opening):
            check_documents(batch, row, analyzer.any_object)
            yield count(batch, sizes, analyzer, stems, lexicon, grow, n_jobs)
            row += len(batch)
