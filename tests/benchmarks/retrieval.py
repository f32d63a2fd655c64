"""nDCG@10 of each retrieval scheme on Cranfield: python tests/benchmarks/retrieval.py FOLDER.

The folder holds cranfield-documents.jsonl.gz (`id`, `text`) and cranfield-queries.jsonl.gz (`text`,
and the `relevant` ids).
"""

import gzip
import json
import sys
from pathlib import Path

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


def read(path):
    with gzip.open(path) as lines:
        return list(map(json.loads, lines))


def collection(folder, name):
    """The documents, queries and judgements, as `compare_search` takes them."""
    documents, queries = (
        read(Path(folder, f"{name}-{x}.jsonl.gz")) for x in ("documents", "queries")
    )
    return (
        {each["id"]: each["text"] for each in documents},
        {number: each["text"] for number, each in enumerate(queries)},
        {number: each["relevant"] for number, each in enumerate(queries)},
    )


if __name__ == "__main__":
    data = collection(sys.argv[1], "cranfield")
    comparisons = [tw.compare_search(*data, SCHEMES, vectorizer=each) for each in READINGS.values()]
    print(f"| model | `scheme` | `query_scheme` | {' | '.join(READINGS)} |\n{'|---' * 5}|")
    for name, pair in SCHEMES.items():
        cells = [name, *(f"`{each}`".replace("|", r"\|") for each in pair)]
        cells += [f"{each.result(name).ndcg:.3f}" for each in comparisons]
        print(f"| {' | '.join(cells)} |")
