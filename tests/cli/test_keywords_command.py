from pathlib import Path

import pytest

import termweight as tw


def pairs(listed):
    return [(each["term"], each["score"]) for each in listed]


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("-n 2 --factor ctfidf --no-stop-words", {"n": 2, "factor": "ctfidf", "stop_words": None}),
        ("-s tf*idf --ngram-range 1 2", {"scheme": "tf*idf", "ngram_range": (1, 2)}),
    ],
)
def test_flags_give_the_library_result(run, pets, flags, options):
    found = run(f"keywords pets.csv --json {flags}").json
    assert {group: pairs(best) for group, best in found.items()} == tw.keywords(*pets, **options)


def test_documents_are_numbered_from_one(run, pets):
    found = run("keywords pets.csv --per-document --json").json
    assert [pairs(found[str(k + 1)]) for k in range(len(found))] == tw.keywords(pets[0])
    lines = run("keywords - --format lines", stdin=b"cats purr\n\nthe dog\n").out.splitlines()
    assert lines[-1].split() == ["3", "dog"]


def test_text_stays_text_in_csv(run, write_csv):
    write_csv("a.csv", ["=sum(a1)", "plain"], ["=x", "y"])
    assert "=sum(a1)" in run("keywords a.csv --tokenizer whitespace -o b.csv").out
    assert Path("b.csv").read_text().splitlines()[1] == "'=x,1,'=sum(a1),1.0"


@pytest.mark.parametrize(
    "flags", ["--no-stop-words --stop-words english", "--per-document --label label"]
)
def test_flags_that_conflict(run, pets, flags):
    assert "not both" in run(f"keywords pets.csv {flags}").err
