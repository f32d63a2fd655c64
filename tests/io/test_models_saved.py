"""Files that earlier releases wrote must give what they gave then."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import termweight as tw
from termweight.io.models.container import FORMAT_VERSION

FOLDER = Path(__file__).with_name("saved")
SAVED = sorted(FOLDER.glob("*/*.tw"))


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_each_version_has_a_model_of_each_kind(version):
    kinds = {type(tw.load(path)) for path in FOLDER.glob(f"{version}/*.tw")}
    newer = {tw.TermIndex} if version > 1 else set()
    assert kinds == {tw.TermWeighter, tw.TermVectorizer, tw.TermClassifier} | newer


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_model_gives_what_it_gave(path):
    assert_gives_what_it_gave(tw.load(path), path)


def assert_gives_what_it_gave(model, path):
    for method, arguments, expected in json.loads(path.with_suffix(".json").read_text()):
        result = getattr(model, method)(
            *(pd.DataFrame(x) if type(x) is dict else x for x in arguments)
        )
        if method == "predict":
            is_array = isinstance(result, np.ndarray)
            assert (result.tolist() if is_array else list(map(sorted, result))) == expected
        elif expected is not None:
            result = result.toarray() if method == "transform" else np.asarray(result)
            tolerance = 1e-6 if result.dtype == np.float32 else 1e-10
            np.testing.assert_allclose(result, expected, tolerance, 1e-12)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("1/*.tw")), ids=lambda path: path.stem)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_model_of_format_1_is_saved_in_todays_and_gives_the_same(path, tmp_path):
    tw.save(tw.load(path), again := tmp_path / "again.tw")
    assert again.read_bytes().startswith(b"termweight model %d " % FORMAT_VERSION)
    assert_gives_what_it_gave(tw.load(again), path)


def test_a_model_of_format_1_keeps_its_rules_for_text(tmp_path):
    tw.save(tw.load(FOLDER / "1" / "vectorizer.tw"), tmp_path / "again.tw")
    old = tw.load(tmp_path / "again.tw").partial_fit(["Acme™"], ["cat"])
    assert "acmetm" in old.vocabulary_
    assert old.build_analyzer()("Acme™") == ["acmetm"]
    assert "acme" in old.fit(["Acme™", "cat"], [0, 1]).vocabulary_
