"""`evaluate auto`, the thresholds of `train` and `evaluate`, and `train --unlabelled`."""

import re
from pathlib import Path

import numpy as np
import pytest
from corpora import doubtful_texts
from corpus_files import json_lines

import termweight as tw


def topics(n_documents):
    """Distinct texts whose words tell the class."""
    draw, labels = np.random.default_rng(0), ["a", "b", "c"] * (n_documents // 3)
    return [" ".join(f"{x * 3}{k}" for k in draw.integers(40, size=8)) for x in labels], labels


def write_records(name, **columns):
    rows = zip(*columns.values(), strict=True)
    Path(name).write_text(json_lines([dict(zip(columns, row, strict=True)) for row in rows]))


@pytest.mark.parametrize("scheme", ["auto", "logtf*rf_max"])
def test_wrong_labels_are_listed_even_if_repeated(run, write_csv, scheme):
    texts, labels = topics(90)
    labels[0], labels[40] = "b", "rare"
    write_csv("a.csv", texts * 2, labels * 2)
    found = run(f"evaluate {scheme} a.csv --json").json
    assert sorted(each["row"] for each in found["mislabelled"]) == [1, 41, 91, 131]
    assert found["accuracy"] == 176 / 180


def test_copies_cannot_vouch_for_each_other(run, write_csv):
    texts, labels = topics(90)
    write_csv("a.csv", texts * 3, np.random.default_rng(0).permutation(labels).tolist() * 3)
    assert run("evaluate auto a.csv --json").json["accuracy"] < 0.55


def test_the_seed_decides_the_folds(run, write_csv):
    write_csv("a.csv", *doubtful_texts(90))
    first, again, other = (run(f"evaluate tf*idf a.csv --json --seed {k}").json for k in (1, 1, 2))
    assert first == again != other


def test_several_labels(run):
    texts, labels = topics(90)
    write_records("a.jsonl", text=texts, labels=[[x, "d"] if x == "a" else [x] for x in labels])
    found = run("evaluate auto a.jsonl --json").json
    assert found["micro_f1"] > 0.95
    assert found["precision_at_1"] == 1


def test_a_column_is_read(run):
    kinds = np.random.default_rng(0).choice(["x", "y"], 90).tolist()
    write_records("a.jsonl", text=topics(90)[0], kind=kinds, label=kinds)
    assert run("evaluate auto a.jsonl --json --column kind").json["accuracy"] == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate out/pets.model pets.csv", "out/pets.model: No such file. Give a model"),
        ("evaluate logtf*rff pets.csv", "Did you mean 'logtf*rf'?"),
        ("evaluate auto two.csv", "too few distinct documents"),
        ("evaluate auto pets.csv --threshold 90", "from 0 to 1"),
        ("evaluate auto pets.csv --threshold 1", "the highest probability is 0."),
        ("evaluate auto pets.csv --label label --column label", "holds the labels"),
        ("train pets.csv -o model --label label --column label", "holds the labels"),
        ("train pets.csv -o two.csv --unlabelled two.csv", "it is an input"),
    ],
)
def test_errors(run, pets, write_csv, line, message):
    write_csv("two.csv", pets[0][:2], pets[1][:2])
    outcome = run(line)
    assert (outcome.status, outcome.out) == (1, "")
    assert message in outcome.err


@pytest.mark.parametrize("characters", [100, 10**6])
def test_the_printed_threshold_scores_the_answered_rows(run, write_csv, monkeypatch, characters):
    monkeypatch.setattr("termweight.cli.evaluate.BATCH_CHARACTERS", characters)
    write_csv("a.csv", *doubtful_texts(250))
    printed = run("train a.csv -o model").out
    assert "99% precision is out of reach" in printed
    threshold = re.search(r"At 95% precision, it answers \d+%: --threshold (\S+)", printed)[1]
    assert float(threshold) == pytest.approx(tw.load("model").threshold_for(0.95), abs=1e-6)

    texts, labels = doubtful_texts(300, seed=1)
    write_records("b.jsonl", text=texts, label=labels)
    answers = enumerate(
        zip(tw.load("model").top_k(texts, 1, float(threshold)), labels, strict=True), 1
    )
    is_right = {row: best[0][0] == label for row, (best, label) in answers if best}
    found = run("evaluate model b.jsonl --json --mislabelled 99 --threshold", threshold).json
    assert found["coverage"] == len(is_right) / 300 < 1
    assert found["accuracy"] == np.mean(list(is_right.values()))
    assert {each["row"] for each in found["mislabelled"]} == {
        k for k in is_right if not is_right[k]
    }


def test_unanswered_rows_show_that_the_labels_are_the_models(run, pets, write_csv):
    run("train pets.csv -o model")
    write_csv("b.csv", [pets[0][0], "zzz"], ["emu", "cat"])
    found = run("evaluate model b.csv --json --threshold 0.5").json
    assert (found["coverage"], found["accuracy"]) == (0.5, 0)


def test_few_documents_promise_nothing(run, pets):
    assert run("train pets.csv -o model").out.count("out of reach") == 1
    assert run("train pets.csv -o model --json").json["thresholds"] == [
        {"precision": each, "coverage": None, "threshold": None} for each in (0.9, 0.95, 0.99)
    ]


@pytest.mark.parametrize("name", ["pool.txt", "pool.csv"])
def test_unlabelled_documents_are_used_as_in_python(run, write_csv, name):
    texts, labels = topics(300)
    write_csv("a.csv", texts[:30], labels[:30])
    Path("pool.txt").write_text("\n".join(texts[30:]))
    write_csv("pool.csv", texts[30:], ["ignored"] * 270)
    assert run("train a.csv -o model --json --unlabelled", name).json["n_documents"] == 30
    found = tw.load("model").predict_proba(texts)
    alone, both = (
        tw.TermClassifier().fit(texts[:30], labels[:30], unlabelled=pool).predict_proba(texts)
        for pool in (None, texts[30:])
    )
    np.testing.assert_allclose(found, both)
    assert not np.allclose(found, alone)
