"""Fields, weighted queries, feedback and vectors."""

import io
import os
import re
import shutil
import socket
import subprocess
import tempfile
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import termweight as tw

DRAW = np.random.default_rng(0)
TEXTS = [" ".join(f"t{n}" for n in DRAW.zipf(1.3, 30) % 500) + " x" for _ in range(200)]
QUERIES = ["t20 t21 t21", "t1 t33", "nothing"]
PAGES = [{"title": a[:14], "body": b} for a, b in zip(TEXTS[:50], TEXTS[50:100], strict=True)]


@pytest.mark.parametrize("form", [list, iter, pd.DataFrame, pl.DataFrame])
def test_a_field_weight_of_three_is_the_field_three_times(form):
    index = tw.TermIndex(field_weights={"title": 3}).fit(form(PAGES[:40]))
    tw.save(index, file := io.BytesIO())
    index = tw.load(io.BytesIO(file.getvalue())).add(form(PAGES[40:])).add([{"body": "t20"}])
    joined = [" ".join([page["title"]] * 3 + [page["body"]]) for page in PAGES] + ["t20"]
    expected = tw.TermIndex().fit(joined).search(QUERIES)
    assert (index.search(QUERIES).scores == expected.scores).all()


@pytest.mark.parametrize(
    ("weights", "documents", "message"),
    [
        ({"titel": 3}, PAGES, "names 'titel'.*'title', 'body'"),
        ({"title": 3}, TEXTS, "no columns"),
        ({"title": -1}, PAGES, "0 or more"),
        (["title"], PAGES, "must be a dict"),
    ],
)
def test_bad_field_weights_are_named(weights, documents, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tw.TermIndex(field_weights=weights).fit(documents)


@pytest.mark.parametrize("documents", [["plain"], [{"titel": "a"}]])
def test_new_documents_need_the_same_columns(documents):
    with pytest.raises(ValueError, match="fitted on the columns 'title', 'body'"):
        tw.TermIndex().fit(PAGES).add(documents)


def test_a_mapping_gives_its_terms_their_weights():
    index = tw.TermIndex().fit(TEXTS)
    mapped = index.search([{"T20": 1, "t21": 2, "unknown": 5}, "t1 t33", {}])
    assert (mapped.scores == index.search(QUERIES).scores).all()
    assert index.explain({"t21": 0.5}, index.search(["t21"]).ids[0][0]).terms[0].query_weight == 0.5
    with pytest.raises(ValueError, match="Query 0 must map terms to finite numbers"):
        index.search([{"t1": float("nan")}])


def rm3(index, query, n_hits):
    """Anserini's `Rm3Reranker`, step by step."""

    def best(weights):
        kept = dict(sorted(weights.items(), key=lambda pair: (-pair[1], pair[0]))[:10])
        return {term: weight / sum(kept.values()) for term, weight in kept.items()}

    df, model = Counter(term for text in TEXTS for term in set(text.split())), Counter()
    hits = index.search([query], n_hits)
    for row, score in zip(hits.ids[0], hits.scores[0], strict=False):
        usable = (t for t in TEXTS[row].split() if len(t) > 1 and df[t] <= len(TEXTS) / 10)
        model.update({term: share * score for term, share in best(Counter(usable)).items()})
    return Counter(best(Counter(query.split()))) + Counter(best(model))


def test_feedback_is_rm3():
    index = tw.TermIndex().fit(TEXTS)
    found, expected = (
        index.search(QUERIES, feedback=5),
        index.search([rm3(index, q, 5) for q in QUERIES]),
    )
    assert found.ids == expected.ids != index.search(QUERIES).ids
    np.testing.assert_allclose(2 * found.scores, expected.scores)


@pytest.mark.parametrize("scheme", ["bm25_tf*bm25_idf|none", "sublinear_tf*idf"])
def test_the_product_of_the_vectors_is_the_score(scheme):
    index = tw.TermIndex(scheme, query_scheme="logtf*idf").fit(TEXTS)
    products = index.query_vectors(QUERIES, 2**22) @ index.document_vectors(TEXTS, 2**22).T
    np.testing.assert_allclose(-np.sort(-products.toarray()), index.search(QUERIES, 200).scores)


def test_a_column_is_a_hash_and_so_never_moves():
    index = tw.TermIndex().fit(["größe"])
    for each in (index.document_vectors, index.add(["aardvark"]).query_vectors):
        assert each(["größe"]).indices.tolist() == [zlib.crc32("grösse".encode()) % 2**29]


@pytest.fixture
def psql():
    """Runs SQL on a new server on loopback. TERMWEIGHT_POSTGRES is its programs' folder."""
    if not (programs := os.environ.get("TERMWEIGHT_POSTGRES")):
        pytest.skip("needs PostgreSQL with pgvector")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
        probe.close()
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(programs, program), *arguments]
            options = {"user": user, "cwd": folder, "check": True, "text": True}
            return subprocess.run(command, stdout=subprocess.PIPE, **options).stdout

        run("initdb", "-D", "data", "-U", "tester", "--no-sync")
        settings = f"-h 127.0.0.1 -p {port} -k ''"
        run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", settings)
        address = f"postgresql://tester@127.0.0.1:{port}/postgres"
        try:
            yield lambda sql: run("psql", address, "-Atq", "-c", sql)
        finally:
            run("pg_ctl", "stop", "-D", "data", "-m", "immediate")


def test_the_manuals_recipe_gives_the_scores_in_postgresql(psql):
    page = (Path(__file__).parents[2] / "docs/search.md").read_text("utf-8")
    names = {"tw": tw, "documents": ["", *TEXTS[:20], "a dog", "on a mat", "the mat, the mat"]}
    exec(re.search(r"def sparsevec.*?(?=```)", page, re.DOTALL)[0], names)
    printed = psql(";".join(["CREATE EXTENSION vector", *names["statements"]]))
    rows = np.array([line.split("|") for line in printed.split()], float)
    indices, scores = names["index"].search(["dog on a mat"], 3)
    np.testing.assert_allclose(rows.T, [indices[0], scores[0]], rtol=1e-6)
