import csv

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_svmlight_file

from termweight._support.files import csv_cell
from termweight.io.matrices import output_paths, write_weights

WEIGHTS = np.array([[0, 0.5, -2], [0, 0, 0], [0, 1 / 3, 0], [0, 0, 0]])
TERMS = ["a", "=1+1", "b c"]


def blocks(labels):
    for rows in (slice(0, 1), slice(1, 1), slice(1, 4)):
        yield sp.csr_array(WEIGHTS[rows]), labels and labels[rows]


def beside(path, what):
    with open(f"{path}.{what}.csv", encoding="utf-8", errors="surrogatepass", newline="") as file:
        return [(int(k), cell.removeprefix("'")) for k, cell in list(csv.reader(file))[1:]]


@pytest.mark.parametrize("labels", [None, ["y", "x", "y", "@z"]])
def test_npz(tmp_path, labels):
    path = tmp_path / "out.npz"
    assert write_weights(path, blocks(labels), TERMS) == (4, 3)
    np.testing.assert_array_equal(sp.load_npz(path).toarray(), WEIGHTS)
    assert beside(path, "terms") == list(enumerate(TERMS))
    assert beside(path, "labels") == list(enumerate(labels or []))
    assert '1,"\'=1+1"' in (tmp_path / "out.npz.terms.csv").read_text()
    assert sorted(tmp_path.iterdir()) == sorted(output_paths(path))


@pytest.mark.parametrize(
    ("labels", "numbers"),
    [
        (None, [0, 0, 0, 0]),
        (["y", "x", "y", "z"], [1, 0, 1, 2]),
        (["-1", "10", "2", "2"], [-1, 10, 2, 2]),
        (["+1", "-1", "+1", "0"], [1, -1, 1, 0]),
        (["1.0", "-1.0", "1.0", "1.0"], [1, -1, 1, 1]),
        (["+1", "1", "1", "-1"], [0, 2, 2, 1]),
        (["1", "01", "1", "1"], [1, 0, 1, 1]),
    ],
)
def test_svm(tmp_path, labels, numbers):
    path = tmp_path / "out.svm"
    write_weights(path, blocks(labels), TERMS, labels or ())
    weights, y = load_svmlight_file(path)
    np.testing.assert_allclose(weights.toarray(), WEIGHTS, rtol=1e-15)
    assert y.tolist() == numbers
    assert beside(path, "terms") == list(enumerate(TERMS, 1))
    assert dict(beside(path, "classes")) == dict(zip(numbers, labels or [], strict=False))


def test_svm_with_several_labels_keeps_a_row_that_has_nothing(tmp_path):
    path = tmp_path / "out.svm"
    write_weights(path, blocks([{"7", "5"}, set(), set(), {"7"}]), TERMS, ["7", "5"])
    weights, y = load_svmlight_file(path, multilabel=True)
    np.testing.assert_allclose(weights.toarray(), WEIGHTS, rtol=1e-15)
    assert y == [(0, 1), (), (), (1,)]
    assert beside(path, "classes") == [(0, "5"), (1, "7")]
    assert beside(path, "labels") == [(0, "5"), (0, "7"), (3, "7")]


def test_svm_is_written_a_block_at_a_time(tmp_path):
    def large_blocks():
        yield sp.csr_array(np.ones((10_000, 3))), None
        assert sum(file.stat().st_size for file in tmp_path.iterdir()) > 100_000

    assert write_weights(tmp_path / "out.svm", large_blocks(), TERMS) == (10_000, 3)


@pytest.mark.parametrize(
    ("name", "block", "message"),
    [
        ("out.npz", (WEIGHTS[:, :2], None), "2 columns, but 3 terms"),
        ("out.npz", (WEIGHTS, ["x"]), "4 documents but 1 labels"),
        ("out.svm", (WEIGHTS, list("xxxq")), "'q' is not among the classes"),
        ("out.svm", (WEIGHTS, [{"x"}] * 4), "some have collections"),
    ],
)
def test_a_failure_leaves_every_file_as_it_was(tmp_path, name, block, message):
    write_weights(tmp_path / name, blocks(list("yyyy")), list("pqr"), "y")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(ValueError, match=message):
        write_weights(tmp_path / name, [(WEIGHTS, list("xxxx")), block], TERMS, "x")
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_an_unknown_suffix_is_refused():
    with pytest.raises(ValueError, match=r"\.npz or \.svm"):
        output_paths("out.csv")


@settings(max_examples=40)
@given(st.lists(st.text(st.sampled_from("'=-\"\r\n, \ud83d") | st.characters()), max_size=6))
def test_any_term_and_label_is_read_back(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "names.npz"
    write_weights(path, [(np.eye(len(names)), names)], names)
    assert beside(path, "terms") == beside(path, "labels") == list(enumerate(names))


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-a", "-1+1", "@x", " =1", "\t1", "＝1", "'a"])
def test_a_formula_stays_text(text):
    assert csv_cell(text) == "'" + text


@pytest.mark.parametrize("text", ["", "a=1", "-1", "-0.5", "don't"])
def test_other_text_is_left_alone(text):
    assert csv_cell(text) == text
