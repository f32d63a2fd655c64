"""nDCG@10 of each retrieval scheme on Cranfield: python tests/benchmarks/retrieval.py FOLDER.

The folder holds cranfield-documents.jsonl.gz (`id`, `text`) and cranfield-queries.jsonl.gz (`text`,
and the `relevant` ids).
"""

import gzip
import json
import sys
from pathlib import Path

import numpy as np

import termweight as tw

SCHEMES = {
    "BM25": ("bm25_tf*bm25_idf|none", "tf|none"),
    "BM25L": ("bm25l_tf*bm25_idf|none", "tf|none"),
    "BM25+": ("bm25plus_tf*bm25_idf|none", "tf|none"),
    "DPH": ("dph|none", "tf|none"),
    "PL2": ("pl2|none", "tf|none"),
    "Dirichlet": ("dirichlet|none", "tf|none"),
    "Dirichlet, for short texts": ("dirichlet(mu=250)|none", "tf|none"),
    "SMART lnc.ltc": ("sublinear_tf", "sublinear_tf*idf"),
    "Pivoted unique": ("sublinear_tf|pivoted_unique", "sublinear_tf*idf"),
    "TF-IDF cosine": ("tf*idf", "tf*idf"),
}
READINGS = {
    "plain": None,
    "stop list and stems": tw.TermVectorizer(
        stop_words="function_words", language="english", stem=True
    ),
}
DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def read(path):
    with gzip.open(path) as lines:
        return list(map(json.loads, lines))


def ndcg(index, documents, queries):
    """Every relevant document has the gain 1."""
    index.fit([each["text"] for each in documents])
    hits = index.search([each["text"] for each in queries], len(DISCOUNTS)).indices
    scores = []
    for rows, query in zip(hits, queries, strict=True):
        gains = [row >= 0 and documents[row]["id"] in query["relevant"] for row in rows]
        scores.append(DISCOUNTS @ gains / DISCOUNTS[: len(query["relevant"])].sum())
    return np.mean(scores)


if __name__ == "__main__":
    data = [read(Path(sys.argv[1], f"cranfield-{x}.jsonl.gz")) for x in ("documents", "queries")]
    print(f"| model | `scheme` | `query_scheme` | {' | '.join(READINGS)} |\n{'|---' * 5}|")
    for name, (scheme, query_scheme) in SCHEMES.items():
        cells = [name, *(f"`{each}`".replace("|", r"\|") for each in (scheme, query_scheme))]
        for vectorizer in READINGS.values():
            index = tw.TermIndex(scheme, query_scheme=query_scheme, vectorizer=vectorizer)
            cells.append(f"{ndcg(index, *data):.3f}")
        print(f"| {' | '.join(cells)} |")
