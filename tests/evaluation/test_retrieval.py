import json

import numpy as np
import pytest
from scipy import stats

import termweight as tw
from termweight.search.measures import Judgements

BM25 = "bm25_tf*bm25_idf|none"
TREC = {"ndcg": "ndcg_cut_10", "map": "map", "mrr": "recip_rank", "recall": "recall_100"}
DOCUMENTS = {1: "cats purr", 2: "dogs bark", 3: "dogs chase cats"}


def collection(seed=0, n_documents=200):
    """Short texts of few words, so that many scores tie. Some judged ids are not documents."""
    random = np.random.default_rng(seed)

    def text(most):
        return " ".join(f"w{k}" for k in random.integers(8, size=random.integers(1, most)))

    def grades():
        ids = random.choice(n_documents + 20, n_documents // 5, replace=False).tolist()
        return {each: int(random.integers(-1, 4)) for each in ids}

    queries = {f"q{k}": text(7) for k in range(20)}
    return {k: text(9) for k in range(n_documents)}, queries, {q: grades() for q in queries}


def trec_eval(relevant, run):
    pytrec_eval = pytest.importorskip("pytrec_eval")
    qrels = {q: {str(k): grade for k, grade in own.items()} for q, own in relevant.items()}
    return pytrec_eval.RelevanceEvaluator(qrels, set(TREC.values())).evaluate(run)


@pytest.mark.parametrize("scheme", [BM25, "binary|none", "tf*idf", "dirichlet|none"])
def test_measures_equal_trec_evals_on_the_hits_and_on_the_run_file(scheme, tmp_path):
    documents, queries, relevant = collection(n_documents=1500)
    queries |= {"no_hits": "unheard", "unjudged": "w1", "hopeless": "w2"}
    relevant |= {"no_hits": {1: 1}, "hopeless": {1: 0, 2: -1}, "unasked": {1: 1}}
    comparison = tw.compare_search(documents, queries, relevant, [scheme])
    comparison.write_run(scheme, tmp_path / "run")
    found = tw.TermIndex(scheme).fit(documents.values()).search(queries.values(), 1000)
    searched = {
        query: {str(row): score for row, score in zip(rows, scores, strict=True) if row >= 0}
        for query, rows, scores in zip(queries, *(each.tolist() for each in found), strict=True)
    }
    written = {"no_hits": {}}
    for line in (tmp_path / "run").read_text().splitlines():
        query, _, document, _, score, _ = line.split(" ")
        written.setdefault(query, {})[document] = float(score)
    assert max(map(len, written.values())) == 1000
    result = comparison.result(scheme)
    for run in searched, written:
        expected = trec_eval(relevant, run)
        for measure, name in TREC.items():
            values = {query: own[name] for query, own in expected.items()}
            assert result.by_query[measure] == pytest.approx(values, abs=1e-12)
            assert getattr(result, measure) == pytest.approx(np.mean([*values.values()]))
    assert len(comparison.summary()["notes"]) == 4


def test_scores_that_differ_by_rounding_tie_as_in_trec_eval():
    judgements = Judgements("ab", {"q": ""}, {"q": {"a"}})
    run = judgements.ranked(np.array([[0, 1]]), np.array([[1 + 1e-12, 1]]))
    expected = trec_eval({"q": {"a": 1}}, {"q": {"a": 1 + 1e-12, "b": 1.0}})
    assert judgements.measure(run)["mrr"] == [expected["q"]["recip_rank"]]


def test_ids_are_compared_as_text():
    result = tw.compare_search(DOCUMENTS, {"7": "dogs"}, {np.int64(7): ["3"]}, BM25).best
    assert (result.map, result.ndcg) == pytest.approx((0.5, 1 / np.log2(3)))


def test_the_test_is_students_paired_one_with_holms_correction():
    pair, index = ("sublinear_tf", "tf*idf"), tw.TermIndex("binary|none")
    comparison = tw.compare_search(*collection(), [BM25, pair, index], metric="map")
    base, *others = map(comparison.result, (BM25, pair, index))
    for each in others:
        test = stats.ttest_rel(*([*row.by_query["map"].values()] for row in (each, base)))
        assert each.p_value == pytest.approx(test.pvalue)
        assert each.difference_interval == pytest.approx(tuple(test.confidence_interval()))
    lowest = min(others, key=lambda each: each.p_value)
    assert lowest.p_holm == pytest.approx(min(1, 2 * lowest.p_value))
    assert not hasattr(index, "state_")


def test_a_query_is_scored_with_the_values_that_are_best_on_the_others():
    documents, queries, relevant = collection()
    queries = dict([*{text: (q, text) for q, text in queries.items()}.values()])
    data, values = (documents, queries, relevant), [0, 0.3, 0.6, 1]
    fixed = tw.compare_search(*data, [f"bm25_tf(b={b})*bm25_idf|none" for b in values])
    grid = np.array([[*each.by_query["ndcg"].values()] for each in fixed.in_given_order()])
    comparison = tw.compare_search(*data, [BM25], tune={"b": values}, cv=len(queries))
    best = (grid.sum(axis=1, keepdims=True) - grid).argmax(axis=0)
    assert len(set(best)) > 1
    tuned = comparison.result(f"{BM25} [tuned b]")
    assert [*tuned.by_query["ndcg"].values()] == pytest.approx(grid[best, range(len(best))])
    assert comparison.result(BM25).tuned == []
    assert fixed.table("b").tables()[0].header == ["scheme", "0", "0.3", "0.6", "1"]


def test_feedback_makes_rows_or_is_tuned():
    documents, queries, relevant = collection()
    # Feedback adds only terms that few documents hold.
    data = {k: f"{text} rare{k % 40}" for k, text in documents.items()}, queries, relevant
    rows = tw.compare_search(*data, {"A": BM25}, feedback=[0, 3]).in_given_order()
    assert [each.scheme for each in rows] == ["A", "A, feedback=3"]
    tuned = tw.compare_search(*data, {"A": BM25}, tune={"feedback": [3]})
    assert tuned.result("A [tuned feedback]").map == rows[1].map != rows[0].map


def test_comparisons_and_their_ranking_are_written_in_every_format(tmp_path):
    pytest.importorskip("matplotlib")
    schemes = {"=1+1 <b>\n$x": BM25, "tf": "tf", "binary": "binary"}
    comparisons = {str(k): tw.compare_search(*collection(k), schemes) for k in range(2)}
    ranking = tw.Ranking(comparisons)
    assert (
        ranking.standings[0].scores["1"]
        == comparisons["1"].result(ranking.standings[0].scheme).ndcg
    )
    for report in ranking, comparisons["0"]:
        for suffix in "txt", "md", "tex", "html", "csv", "json", "svg":
            report.write(tmp_path / f"out.{suffix}")
        assert "nDCG@10" in str(report)
        assert "nDCG@10 in percent" in str(report.table())
        assert "'=1+1" in (tmp_path / "out.csv").read_text()
        assert "<b>" not in (tmp_path / "out.html").read_text()
    assert len(json.loads(report.to_json())["results"][0]["by_query"]["map"]) == 20
    report.write_run(next(iter(schemes)), tmp_path / "run")
    assert {len(line.split()) for line in (tmp_path / "run").read_text().splitlines()} == {6}


def test_a_run_file_refuses_an_id_with_white_space(tmp_path):
    comparison = tw.compare_search(
        {"a b": "cat", "c": "dog"}, {1: "cat"}, {1: {"a b"}}, ["tf", BM25]
    )
    with pytest.raises(ValueError, match="can't hold the id 'a b'"):
        comparison.write_run("tf", tmp_path / "run")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"documents": ["cat"]}, "documents must be a dict"),
        ({"documents": {1: "cat", "1": "dog"}}, "'1' occurs twice"),
        ({"relevant": {"Q": {1}}}, "first id is 'q', and the first judged id is 'Q'"),
        ({"relevant": {"q": {"d1"}}}, "No relevant document is in the collection"),
        ({"relevant": {"q": {1: 0}}}, "every grade is 0 or less"),
        ({"relevant": {"q": "1"}}, "needs a set of ids"),
        ({"relevant": {"q": {1.0}}}, "a string or a whole number"),
        ({"relevant": {"q": {1: "2"}}}, "a grade must be a number"),
        ({"schemes": []}, "schemes is empty"),
        ({"schemes": [3]}, "a pair of them or a TermIndex"),
        ({"schemes": [BM25, tw.TermIndex(vectorizer=tw.TermVectorizer(min_df=2))]}, "own names"),
        ({"tune": {"mu": [1]}}, "It may name: .*k1"),
        ({"tune": {"k1": [1, 2]}}, "different judged queries, not 1"),
        ({"tune": {"feedback": [1]}, "feedback": 2}, "both given and tuned"),
        ({"feedback": -1}, "feedback must be a whole number"),
        ({"metric": "accuracy"}, "one of ndcg"),
    ],
)
def test_mistakes_are_named(changes, message):
    given = {"documents": DOCUMENTS, "queries": {"q": "cats"}, "relevant": {"q": {1}}}
    with pytest.raises((TypeError, ValueError), match=message):
        tw.compare_search(**given | {"schemes": [BM25]} | changes)
