import json
import subprocess
import sys
from pathlib import Path

import pytest

import termweight as tw

QRELS = "query-id\tcorpus-id\tscore\n"


def fields(outcome):
    assert outcome.status == 0, outcome.err
    return [line.split("\t") for line in outcome.out.splitlines()]


def test_hits_are_those_of_the_library(run, pets):
    texts, _ = pets
    indices, scores = tw.TermIndex().fit(texts).search(["owl café"], 3)
    expected = [[str(i), f"{s:.4f}", texts[i]] for i, s in zip(indices[0], scores[0], strict=True)]
    assert fields(run("search pets.csv -k 3", "owl café")) == expected
    hits = run("search pets.csv -k 999999999999 --json --explain", "owl café").json["hits"]
    assert len(hits) == 8
    assert hits[0]["text"] == "The owl hoots in the café"
    assert [each["term"] for each in hits[0]["terms"]] == ["café", "owl"]


@pytest.mark.usefixtures("pets")
def test_each_line_of_standard_input_is_a_query(run):
    queries = b"cat, box\n\nunheard\ndog\n"
    assert [row[:2] for row in fields(run("search pets.csv -k 1", stdin=queries))] == [
        ["0", "15"],
        ["3", "1"],
    ]
    lines = run("search pets.csv - --json", stdin=queries).out.splitlines()
    assert [len(json.loads(line)["hits"]) for line in lines] == [8, 0, 0, 6]


def test_a_saved_index_keeps_its_options_and_its_files(run):
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("The cats\tpurr\n\x1b[2J" + " on" * 99)
    Path("notes/b.txt").write_text("A dog barks")
    built = run("search notes cat -o notes.tw --stem --language english -s tf|none")
    ((*hit, text),) = fields(built)
    assert hit == ["0", "1.0000", str(Path("notes/a.txt"))]
    assert text.startswith("The cats purr \\x1b[2J on")
    assert text.endswith("...")
    assert fields(run("search notes.tw cats")) == [hit]
    assert tw.load("notes.tw").vectorizer.stem
    assert "No document matches" in run("search notes.tw unheard").err


@pytest.mark.usefixtures("pets")
def test_a_supervised_scheme_takes_the_labels(run):
    assert fields(run("search pets.csv -k 1 -s tf*rf_max|none hoots"))[0][:2] == ["2", "3.0000"]


@pytest.mark.usefixtures("pets")
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("search pets.csv cat -k 0", "at least 1"),
        ("search -", "both the documents and the queries"),
        ("search pets.csv -o pets.csv", "it is an input"),
        ("search index.tw cat --min-df 2", "--min-df would have no effect"),
        ("search vectorizer.tw cat", "not an index"),
    ],
)
def test_mistakes_are_named(run, line, message):
    tw.save(tw.TermIndex().fit(["cat"]), "index.tw")
    tw.save(tw.TermVectorizer().fit(["cat"]), "vectorizer.tw")
    outcome = run(line)
    assert outcome.status == 1
    assert message in outcome.err


@pytest.mark.usefixtures("pets", "beir")
def test_scikit_learn_is_not_imported():
    script = """
import sys
from termweight.cli import main
assert not main("search pets.csv -o pets.tw --stop-words english".split())
assert not main("search pets.tw cat".split())
assert not main("search beir".split())
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.usefixtures("pets")
def test_empty_rows_change_neither_numbers_nor_scores(run):
    header, *rows = Path("pets.csv").read_bytes().splitlines(keepends=True)
    Path("padded.csv").write_bytes(b",\r\n".join([header, *rows, b""]))
    assert fields(run("search padded.csv owl")) == fields(run("search pets.csv owl")) != []


@pytest.fixture
def beir():
    """The folder's contents, as `compare_search` takes them."""
    documents = [
        {"_id": "d1", "title": "Owls", "text": "They hoot at night"},
        {"_id": "d2", "title": "", "text": "Cats hunt at night"},
        {"_id": "007", "text": "Dogs chase cats and bark"},
    ]
    queries = {"1": "owls", "2": "cats", "3": "dogs"}
    Path("beir/qrels").mkdir(parents=True)
    Path("beir/corpus.jsonl").write_text("\n".join(map(json.dumps, documents)))
    lines = (json.dumps({"_id": int(k), "text": text}) for k, text in queries.items())
    Path("beir/queries.jsonl").write_text("\n".join(lines))
    Path("beir/qrels/test.tsv").write_text(QRELS + "1\td1\t1\n1\td2\t1\n2\t007\t2\n2\td2\t0\n")
    texts = {each["_id"]: f"{each.get('title', '')} {each['text']}" for each in documents}
    return texts, queries, {1: {"d1", "d2"}, 2: {"007": 2}}


def test_feedback_finds_a_document_without_the_querys_words(run):
    Path("a.txt").write_text("owls hoot\nthey hoot\n" + "cats purr\n" * 30)
    assert [row[0] for row in fields(run("search a.txt owls --feedback 1"))] == ["0", "1"]


def test_ids_are_printed_and_saved(run):
    Path("parts.csv").write_text("sku,text\n007,red bolt\nA-2,blue nut\n")
    assert fields(run("search parts.csv bolt --id sku -o parts.tw"))[0][0] == "007"
    assert fields(run("search parts.tw nut"))[0][0] == "A-2"
    (hit,) = run("search parts.tw nut --json --explain").json["hits"]
    assert (hit["id"], hit["index"], hit["terms"][0]["term"]) == ("A-2", 1, "nut")
    assert tw.load("parts.tw").search(["bolt"]).ids == [["007"]]


@pytest.mark.parametrize("feedback", [0, 1])
def test_a_beir_folder_gives_the_measures_of_the_library(run, beir, feedback):
    comparison = tw.compare_search(*beir, [tw.TermIndex()], feedback=feedback)
    expected = comparison.in_given_order()[-1]
    printed = run(f"search beir --json --feedback {feedback} --run out.run").json
    for name in "ndcg", "map", "mrr", "recall":
        assert printed[name] == pytest.approx(getattr(expected, name))
    assert Path("out.run").read_text().startswith("1 Q0 d1 1 ")
    assert f"{expected.ndcg:.4f}" in run(f"search beir --feedback {feedback}").out


@pytest.mark.usefixtures("beir")
def test_a_beir_folder_answers_a_query_or_without_judgements_its_own(run):
    assert [row[0] for row in fields(run("search beir owls"))] == ["d1"]
    assert fields(run("search beir owls --format folder"))[0][2].endswith(".jsonl")
    Path("beir/qrels/test.tsv").rename("beir/qrels/dev.tsv")
    assert "It has dev.tsv" in run("search beir").err
    assert run("search beir --split dev --json").json["n_queries"] == 2
    Path("beir/qrels/dev.tsv").unlink()
    hits = [row[:2] for row in fields(run("search beir -k 1"))]
    assert hits == [["1", "d1"], ["2", "d2"], ["3", "007"]]


@pytest.mark.usefixtures("beir")
@pytest.mark.parametrize(
    ("line", "file", "content", "message"),
    [
        ("a.csv cat --id id", "a.csv", "id,text\na,cat\na,dog", "record 2: its id 'a' is that of"),
        ("a.csv cat --id id", "a.csv", "id,text\na,cat\n,dog", "record 2: the id in 'id' must"),
        ("a.csv cat --id id", "a.csv", "", "a.csv: it holds no records"),
        ("a.txt cat --run out", "a.txt", "cat", "need a BEIR folder"),
        ("beir", "beir/qrels/test.tsv", QRELS + "1\td1\thigh", "'high' is not a whole number"),
        ("beir", "beir/qrels/test.tsv", QRELS + "1\td1\t1\n1\td1\t2", "a second score"),
        ("beir", "beir/qrels/test.tsv", QRELS + "1\tD1\t1", "No relevant document is in"),
        ("beir", "beir/qrels/test.tsv", "1\td1\t1\n2\td2\t1", "query-id"),
        ("beir --run beir/queries.jsonl", "a.txt", "", "it is an input"),
    ],
)
def test_mistakes_in_ids_and_judgements_are_named(run, line, file, content, message):
    Path(file).write_text(content)
    outcome = run(f"search {line}")
    assert outcome.status == 1
    assert message in outcome.err


def test_an_edited_index_names_no_file_for_the_wrong_row(run):
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("A cat purrs")
    Path("notes/b.txt").write_text("A dog barks")
    assert run("search notes -o notes.tw").status == 0
    tw.save(tw.load("notes.tw").remove([0]).add(["An owl hoots"]), "notes.tw")
    (hit,) = fields(run("search notes.tw dog"))
    assert hit[0] == "1"
    assert "a.txt" not in str(hit)
