"""Files with wrong contents under a right checksum: a result or a clear error, and no crash.

For a longer run, set TERMWEIGHT_FUZZ_ROUNDS, NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR.
"""

import io
import json
import os
import random
import runpy
import zlib
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import termweight as tw
from termweight.io.models.container import FORMAT_VERSION

FOLDER = Path(__file__).with_name("saved")
make = runpy.run_path(str(FOLDER / "make.py"))
ROUNDS = int(os.environ.get("TERMWEIGHT_FUZZ_ROUNDS", "70"))
TEXTS = ["the cat purrs, a cat naps é", "the dog barks! a dog naps", "fish 魚 the fish", ""]
ODD_VALUES = [
    *(None, True, False, -1, 0, 1, 2, 3, 8, 2**31, 2**53, 10**30, 0.5, 1e308, float("nan")),
    *("", "\ud800", "(", "char", "single", "sparse", "documents", "max_tf", "os.system"),
    *("<i4", "<i8", "<f8", "|b1", "<U1", "<U99999999", "|O", "tf*rf", "bm25_tf*mono", "wordlen"),
    *([], [0], [0, 0], [2**40], [2**40, 0], [[]], {}, {"tuple": [1, 2**70]}, {"set": [[]]}),
    *({"type": "float"}, {"float": "nan"}, {"scalar": {"dtype": "int8", "value": 999}}),
]
ODD_INTEGERS = [-(2**31), -1, 0, 1, 2, 3, 128, 255, 2**20, 2**31 - 1, 2**62]
ODD_FLOATS = [np.nan, np.inf, -1.0, 0.0, -0.0, 0.5, 5e-324, 1e150, 1e308]


def stems(version):
    return sorted(path.stem for path in FOLDER.glob(f"{version}/*.tw"))


@cache
def contents():
    """The files of format 1, and the same models and more as they are written today."""
    files = {path.stem: path.read_bytes() for path in (FOLDER / "1").glob("*.tw")}
    for name, model in make["models"]():
        tw.save(model, file := io.BytesIO())
        files[f"today/{name}"] = file.getvalue()
    return files


class Parts:
    """A file taken apart and put together as docs/format.md describes it."""

    def __init__(self, name):
        first, line, rest = contents()[name].split(b"\n", 2)
        self.version = int(first.split()[2])
        self.document, self.arrays = json.loads(line), bytearray(rest[:-4])

    def inflate(self, node):
        """Store a compressed array again as it is, after the others."""
        sizes, start = node.pop("zlib"), node["offset"]
        length = np.prod(node["shape"]) * np.dtype(node["dtype"]).itemsize // len(sizes)
        planes = []
        for size in sizes:
            plane, start = bytes(self.arrays[start : start + size]), start + size
            planes.append(list(plane if size == length else zlib.decompress(plane)))
        node["offset"] = len(self.arrays)
        self.arrays += np.array(planes, np.uint8).T.tobytes() + bytes(-length * len(sizes) % 8)

    def array(self, node):
        if "zlib" in node:
            self.inflate(node)
        return np.ndarray(node["shape"], node["dtype"], self.arrays, node["offset"])

    def place(self, route):
        *steps, last = (int(step) if step.isdigit() else step for step in route.split("."))
        node = self.document
        for step in steps:
            node = node[step]
        return node, last

    def write(self, path, line=None):
        line = line or json.dumps(self.document).encode() + b"\n"
        first = b"termweight model %d %d %d\n" % (self.version, len(line), len(self.arrays))
        content = first + line + self.arrays
        path.write_bytes(content + zlib.crc32(content).to_bytes(4, "little"))
        return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.tw"


def places_in(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places_in(node[key])


def change_an_array(parts, chance):
    nodes = [node for node, key in places_in(parts.document) if key == "offset"]
    values = parts.array(chance.choice(nodes)).reshape(-1)
    values = values.view(np.uint32) if values.dtype.kind == "U" else values
    if len(values):
        one, other = chance.randrange(len(values)), chance.randrange(len(values))
        odd = chance.choice(ODD_FLOATS if values.dtype.kind == "f" else ODD_INTEGERS)
        new = np.array(chance.choice([odd, values[other], values[one] + 1, int(one) - 1]))
        values[one if chance.random() < 0.8 else slice(None)] = new.astype(values.dtype)


def change_the_document(parts, chance):
    places = list(places_in(parts.document))
    node, key = chance.choice(places)
    action = chance.random()
    if action < 0.1:
        del node[key]
    elif action < 0.2 and isinstance(node, list):
        node.append(deepcopy(node[key]))
    elif action < 0.4 and type(node[key]) is int:
        node[key] += chance.choice([-8, -1, 1, 8])
    elif action < 0.6:
        source, name = chance.choice([each for each in places if each[1] == key])
        node[key] = deepcopy(source[name])
    else:
        node[key] = deepcopy(chance.choice(ODD_VALUES))


def uses_of(model):
    if isinstance(model, tw.TermClassifier):
        data = pd.DataFrame(make["FRAME"]) if model.state_.schema.widths else TEXTS
        first = data[0] if data is TEXTS else data.iloc[0].to_dict()
        yield lambda: (model.predict(data), model.predict_proba(data), model.top_k(data))
        yield lambda: model.predict(data[:1])
        yield lambda: (str(model.explain(first)), model.top_terms(), model.members_)
    elif isinstance(model, tw.TermIndex):
        yield lambda: (model.search(TEXTS, 2), model.search(TEXTS, 300))
        yield lambda: str(model.explain(TEXTS[0], 0))
    else:
        is_weighter = isinstance(model, tw.TermWeighter)
        data = np.ones((4, model.n_features_in_)) if is_weighter else TEXTS
        labels = [0, 1, 2, 7] if is_weighter else ["cat", "dog", "fish", "owl"]
        yield lambda: model.transform(data)
        yield lambda: (model.explain(0), model.get_feature_names_out())
        yield lambda: model.partial_fit(data, labels).transform(data)
    yield lambda: tw.save(model, io.BytesIO())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", [*stems("1"), *(f"today/{name}" for name in stems(FORMAT_VERSION))]
)
def test_a_changed_file_gives_a_model_or_a_clear_error(name, path):
    n_loaded = 0
    for seed in range(ROUNDS):
        chance, parts = random.Random(seed), Parts(name)
        n_changes = chance.choice([1, 1, 1, 2, 3])
        n_in_arrays = chance.randint(0, n_changes)
        for change in range(n_changes):
            (change_an_array if change < n_in_arrays else change_the_document)(parts, chance)
        line = bytearray(json.dumps(parts.document).encode())
        if chance.random() < 0.1:
            content = chance.choice([line, parts.arrays])
            content[chance.randrange(len(content))] = chance.randrange(256)
        try:
            model = tw.load(parts.write(path, line))
        except tw.TermweightError:
            continue
        n_loaded += 1
        for use in uses_of(model):
            try:
                use()
            except (ValueError, TypeError, OverflowError) as error:
                # The engine wraps whatever a factor raises, a kernel's bounds check included.
                if isinstance(error.__cause__, IndexError):
                    raise
    assert ROUNDS / 20 < n_loaded < ROUNDS * 0.9


COLUMNS, MEMBER = "fitted.columns", "fitted.panels.0.members.0"
MODEL = "fitted.groups.0.models.0"
BY_CLASS = f"{COLUMNS}.statistics.by_class"


@pytest.mark.parametrize(
    ("name", "route", "where", "value", "message"),
    [
        ("vectorizer", f"{COLUMNS}.terms.lengths", 0, 2**32 - 1, "length is out of range"),
        ("vectorizer", f"{COLUMNS}.terms.utf8", 0, 0xFF, "utf-8"),
        ("vectorizer", f"{COLUMNS}.terms.utf8", ..., ord("a"), "repeated"),
        ("vectorizer", f"{COLUMNS}.terms.lengths", slice(-2, None), [1, 4], "cuts a character"),
        ("vectorizer", f"{COLUMNS}.statistics.overall.documents", 0, 7, "out of range"),
        ("vectorizer", f"{BY_CLASS}.indices", 0, -1, "out of range"),
        ("vectorizer", f"{BY_CLASS}.indices", ..., 0, "do not ascend"),
        ("vectorizer", f"{BY_CLASS}.indptr", 1, 2**40, "out of place"),
        ("vectorizer", "fitted.weighting.global_weights", 0, np.nan, "NaN"),
        ("classifier-auto", f"{MEMBER}.coefficients.indices", -1, 3, "out of range"),
        ("classifier-auto", "fitted.learnt", 0, 1, "wrong classes"),
        ("classifier-auto", "fitted.classes.array", 0, "dog", "repeats a class"),
        ("today/classifier-auto", f"{MODEL}.steps", 0, 3, "out of range"),
        ("today/classifier-auto", f"{MODEL}.lengths", 0, 4, "out of range"),
        ("today/classifier-auto", "fitted.groups.0.terms.shared", 0, 1, "shares more"),
        ("today/index", "fitted.postings.indices", 0, 6, "out of range"),
        ("today/index", "fitted.postings.indices", ..., 0, "do not ascend"),
        ("today/index", "fitted.postings.values", 0, np.inf, "infinity"),
        ("classifier-binary", f"{MEMBER}.per_class.places", 0, 99, "out of range"),
    ],
)
def test_a_wrong_array_is_named(name, route, where, value, message, path):
    parts = Parts(name)
    node, key = parts.place(route)
    parts.array(node[key])[where] = value
    with pytest.raises(tw.TermweightError, match=f"damaged.*{message}"):
        tw.load(parts.write(path))


@pytest.mark.parametrize(
    ("name", "route", "value", "message"),
    [
        ("weighter", "class", "os.system", "not one of"),
        ("weighter", "fitted.statistics.overall.documents.shape", [2**40], "outside"),
        ("weighter", "parameters.terms.array.dtype", "<U99999999", "outside"),
        ("weighter", "parameters.terms.array.dtype", "|O", "wrong dtype"),
        ("weighter", "fitted.statistics.by_class.classes", [2, 1, 0], "in order"),
        ("vectorizer", "fitted.text.options.tokenizer", {"type": "float"}, "unknown key"),
        ("vectorizer", "fitted.text.options.min_length", 2**64, "min_length"),
        ("today/vectorizer", "fitted.text.revision", 99, "revision"),
        ("today/vectorizer", "parameters.unheard", 1, "no parameter 'unheard'"),
        ("classifier-multilabel", "parameters.estimator.class", "Popen", "not one of"),
        ("classifier-multilabel", "parameters.random_state.random_state.place", 625, "range"),
    ],
)
def test_a_wrong_value_is_named(name, route, value, message, path):
    parts = Parts(name)
    node, key = parts.place(route)
    node[key] = value
    with pytest.raises(tw.TermweightError, match=f"damaged.*{message}"):
        tw.load(parts.write(path))


def test_arrays_cannot_be_used_twice_to_multiply_a_models_size(path):
    parts = Parts("classifier-auto")
    parts.document["fitted"]["panels"] *= 100
    with pytest.raises(tw.TermweightError, match="outside the file's arrays"):
        tw.load(parts.write(path))


def test_deep_nesting_is_an_error(path):
    with pytest.raises(tw.TermweightError, match="damaged"):
        tw.load(Parts("weighter").write(path, b"[" * 100_000 + b"]" * 100_000))


def test_a_parameter_that_scikit_learn_has_retired_is_dropped_with_a_warning(path):
    parts = Parts("classifier-multilabel")
    parts.document["parameters"]["estimator"]["parameters"]["retired"] = 1
    with pytest.warns(UserWarning, match="no parameter 'retired'"):
        assert tw.load(parts.write(path)).estimator.C == 5
