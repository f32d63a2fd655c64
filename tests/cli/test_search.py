import json
import subprocess
import sys
from pathlib import Path

import pytest
from stemmer import needs_stemmer

import termweight as tw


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


@needs_stemmer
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


@pytest.mark.usefixtures("pets")
def test_scikit_learn_is_not_imported():
    script = """
import sys
from termweight.cli import main
assert not main("search pets.csv -o pets.tw --stop-words english".split())
assert not main("search pets.tw cat".split())
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.usefixtures("pets")
def test_empty_rows_change_neither_numbers_nor_scores(run):
    header, *rows = Path("pets.csv").read_bytes().splitlines(keepends=True)
    Path("padded.csv").write_bytes(b",\r\n".join([header, *rows, b""]))
    assert fields(run("search padded.csv owl")) == fields(run("search pets.csv owl")) != []
