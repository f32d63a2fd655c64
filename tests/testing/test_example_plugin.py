import os
import re
import subprocess
import sys
import zipfile

import pytest
from hatchling import build
from manual import ROOT, code_in_table, section

import termweight as tw
from termweight.schemes.scheme import POOLINGS

EXAMPLE = ROOT / "docs" / "example-plugin"
USE = """
import runpy, sys
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
import termweight as tw

counts, labels = [[5, 0, 1], [1, 0, 1], [0, 3, 1], [0, 1, 1]], ["cat", "cat", "dog", "dog"]
scheme = "capped_tf(cap=2)*root_idf*rate_gap_absmax*purity|root_length"
model = make_pipeline(tw.TermWeighter(scheme), LogisticRegression()).fit(counts, labels)
assert model.predict([[0, 2, 1], [4, 0, 0]]).tolist() == ["dog", "cat"]
assert abs(model[0].transform(counts)[0, 0] - 2 * 2**0.5 / 6**0.5) < 1e-12

test = runpy.run_path(sys.argv[1])["test_conformance"]
for case in test.pytestmark[0].args[1]:
    test(*case.values)
    print(case.id)
"""


def test_the_example_builds_installs_conforms_and_works_in_a_pipeline(tmp_path, monkeypatch):
    monkeypatch.chdir(EXAMPLE)
    with zipfile.ZipFile(tmp_path / build.build_wheel(str(tmp_path))) as wheel:
        wheel.extractall(tmp_path / "site")
    checked = subprocess.check_output(
        [sys.executable, "-c", USE, EXAMPLE / "test_conformance.py"],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        cwd=tmp_path,
        text=True,
    )
    names = {case.partition("-")[0] for case in checked.split()}
    assert names == {"capped_tf", "root_idf", "rate_gap", "purity", "root_length"}


def test_the_tutorial_shows_the_examples_own_class():
    shown = re.search(r"(?s)@attrs.frozen.*?(?=```)", section("plugins.md", "Write a factor"))[0]
    assert shown in (EXAMPLE / "termweight_example.py").read_text(encoding="utf-8")


@pytest.mark.parametrize("view", [tw.Contingency, tw.Counts, tw.Rows])
def test_the_manual_lists_all_that_a_view_offers(view):
    rows = code_in_table("plugins.md", "Every view") + code_in_table("plugins.md", view.__name__)
    listed = {code.partition("(")[0] for row in rows for code in row}
    assert {name for name in dir(view) if not name.startswith("_")} <= listed


def test_the_manual_lists_every_pooling():
    rows = code_in_table("schemes.md", "Per-class factors and pooling")
    assert {row[0][1:] for row in rows if row[0].startswith("_")} == set(POOLINGS)
