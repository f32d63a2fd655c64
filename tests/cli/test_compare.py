import json
import shutil
from pathlib import Path

import pytest

import termweight as tw


def without_times(comparison):
    results = json.loads(json.dumps(comparison["results"]))
    return [{k: v for k, v in each.items() if "seconds" not in k} for each in results]


def test_options_give_the_library_result(run, pets):
    found = run(
        "compare pets.csv --json -s tf*rf -s tf -c knn -c centroid --cv 3 --n-features 3 "
        "--n-features all --baseline binary --metric macro_f1 --confidence 0.9 --seed 4 --min-df 5"
    ).json
    expected = tw.compare(
        *pets,
        ["tf*rf", "tf"],
        ["knn", "centroid"],
        3,
        n_features=[3, None],
        baseline="binary",
        metric="macro_f1",
        confidence=0.9,
        random_state=4,
        vectorizer=tw.TermVectorizer(min_df=5),
    )
    assert without_times(found) == without_times(expected.to_dict())


def test_a_test_set_and_files(run, pets, write_csv):
    write_csv("test.csv", ["it purrs", "it barks", "it hoots"], ["cat", "dog", "dog"])
    status, out, err = run("compare pets.csv --test test.csv -s tf -o a.tex -o a.json --plot a.svg")
    assert status == 0
    assert "66.67" in out
    assert "test.csv: comma-separated" in err
    assert json.loads(Path("a.json").read_text())["split_sizes"] == [[18, 3]]
    assert "\\toprule" in Path("a.tex").read_text()
    assert "<svg" in Path("a.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("other", "names"),
    [("b/more.csv", ["pets", "more"]), ("b/pets.csv", ["pets.csv", "b/pets.csv"])],
)
def test_several_files_are_ranked(run, pets, other, names):
    Path("b").mkdir()
    shutil.copy("pets.csv", other)
    assert list(run(f"compare pets.csv {other} -s tf --json").json["corpora"]) == names


def test_a_narrow_terminal_loses_no_column(run, pets, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    lines = run("compare pets.csv -s tf").out.splitlines()
    assert max(map(len, lines)) <= 50
    headings = [word for line in lines if line.startswith("scheme") for word in line.split()[1:]]
    assert " ".join(headings) == "accuracy 95% CI macro-F1 gain 95% CI p seconds"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("./pets.csv", "given twice"),
        ("b.csv --test c.csv", "--test once for each FILE"),
        ("--test c.csv --cv 3", "--test or --cv"),
        ("--n-features many", "a whole number or 'all'"),
        ("-c forest", "svm, logistic, knn, centroid, naive_bayes, lsi"),
    ],
)
def test_mistakes(run, pets, arguments, message):
    status, _, err = run(f"compare pets.csv {arguments}")
    assert status == 1
    assert message in err
