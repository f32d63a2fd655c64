"""File objects, sizes, compression and front coding."""

import gzip
import io
import os
import threading
import tracemalloc
import zlib

import numpy as np
import pytest
from corpora import labelled_texts

import termweight as tw
from termweight.estimators.parameters import plain_parameters
from termweight.io.models import SavedModel, load_model, save_model, saved_size
from termweight.io.models.container import encode, read_document, unpack_planes
from termweight.io.models.text import read_terms, write_terms
from termweight.text.vocabulary import Vocabulary

TEXTS, LABELS = labelled_texts()


@pytest.fixture(scope="module", params=[tw.TermVectorizer, tw.TermClassifier, tw.TermIndex])
def model(request):
    return request.param("tf*idf").fit(TEXTS, LABELS)


def bytes_of(model):
    tw.save(model, file := io.BytesIO())
    return file.getvalue()


class Trickle:
    """It has only `read` and `write`, and moves a few bytes at a time."""

    def __init__(self):
        self.content = bytearray()

    def write(self, piece):
        self.content += piece[:100]
        return len(piece[:100])

    def read(self, size):
        piece = bytes(self.content[: min(size, 7)])
        del self.content[: len(piece)]
        return piece


def test_a_file_object_gets_the_bytes_of_a_path_and_their_number_is_known(model, tmp_path):
    tw.save(model, tmp_path / "model.tw")
    assert bytes_of(model) == (tmp_path / "model.tw").read_bytes()
    saved = load_model(tmp_path / "model.tw")
    assert saved_size(SavedModel(saved.kind, plain_parameters(model), saved.state)) == len(
        bytes_of(model)
    )


def test_models_may_follow_one_another_in_a_stream_that_cannot_seek(model):
    stream = Trickle()
    for _ in range(2):
        tw.save(model, stream)
    assert [bytes_of(tw.load(stream)) for _ in range(2)] == [bytes_of(model)] * 2
    assert not stream.content


def test_through_a_pipe_and_gzip(model):
    def send():
        with open(writing, "wb") as pipe, gzip.open(pipe, "wb") as file:
            tw.save(model, file)

    reading, writing = os.pipe()
    (sender := threading.Thread(target=send)).start()
    with open(reading, "rb") as pipe, gzip.open(pipe) as file:
        assert bytes_of(tw.load(file)) == bytes_of(model)
        sender.join()


def test_a_wrong_file_argument_is_named():
    model = tw.TermVectorizer().fit(TEXTS)
    with pytest.raises(TypeError, match="mode 'wb'"):
        tw.save(model, io.StringIO())
    with pytest.raises(TypeError, match="mode 'rb'"):
        tw.load(io.StringIO())
    with pytest.raises(TypeError, match="not a NoneType"):
        tw.save(model, None)
    with pytest.raises(TypeError, match="BytesIO"):
        tw.load(bytes_of(model))
    with pytest.raises(tw.TermweightError, match="truncated"):
        tw.load(io.BytesIO(bytes_of(model)[:-1]))
    tw.save(model, unwound := io.BytesIO())
    with pytest.raises(tw.TermweightError, match=r"seek\(0\)"):
        tw.load(unwound)


def test_nothing_is_written_of_a_model_that_is_refused():
    with pytest.raises(TypeError, match="function"):
        tw.save(tw.TermVectorizer(analyzer=str.split).fit(TEXTS), file := io.BytesIO())
    assert not file.getvalue()


def test_omitted_parameters_have_their_defaults_and_the_reading_is_kept():
    state, reading = tw.TermVectorizer().fit(TEXTS).state_, {"text": ["a", "b"], "label": "c"}
    save_model(SavedModel("TermVectorizer", {}, state, reading), file := io.BytesIO())
    loaded = tw.load(io.BytesIO(file.getvalue()))
    assert loaded.get_params() == tw.TermVectorizer().get_params()
    assert load_model(io.BytesIO(bytes_of(loaded))).reading == reading


def packed(document, max_bytes=2**31, is_tight=False):
    content = b"".join(encode(document, compressed=True, is_tight=is_tight))
    return read_document(io.BytesIO(content), max_bytes), len(content)


@pytest.mark.parametrize("size", [0, 1, 1000, 300_001])
@pytest.mark.parametrize("dtype", ["|b1", "|i1", "<i4", "<f2", "<f8", "<U3"])
@pytest.mark.parametrize("is_tight", [False, True])
def test_a_compressed_array_comes_back_the_same(dtype, size, is_tight):
    array = (np.random.default_rng(0).normal(size=(size, 2)) * 9).astype(int).astype(dtype)
    field, _ = packed({"array": array}, is_tight=is_tight)
    assert np.array_equal(field["array"].array([dtype], size, 2), array)


def test_small_integers_take_a_byte_each_and_noise_does_not_grow():
    draw = np.random.default_rng(0)
    assert packed({"array": draw.integers(256, size=200_000)})[1] < 204_000
    assert packed({"array": draw.integers(256, size=200_000, dtype=np.uint8)})[1] < 200_100


def test_a_classifier_with_max_bytes_is_packed_more_tightly():
    texts, labels = labelled_texts(n_words=5000)
    model = tw.TermClassifier().fit(texts, labels)
    quick, tight = bytes_of(model), bytes_of(model.set_params(max_bytes=10**6))
    assert len(tight) < len(quick)
    scores = [tw.load(io.BytesIO(each)).decision_function(texts) for each in (quick, tight)]
    assert np.array_equal(*scores)


def test_an_array_is_not_inflated_past_the_limit_or_past_its_shape():
    field, size = packed({"array": np.zeros(10**7, np.uint8)}, max_bytes=10**6)
    assert size < 10**5
    stream = np.frombuffer(zlib.compress(bytes(10**7)), np.uint8)
    tracemalloc.start()
    try:
        with pytest.raises(tw.TermweightError, match="limit of 1,000,000"):
            field["array"].array(["|u1"], None)
        with pytest.raises(ValueError, match="wrong length"):
            unpack_planes(stream, [len(stream)], 100)
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "terms",
    [
        [],
        ["", "a", "ab", "abc", "b", "é", "ê", "魚", "\ud800"],
        ["x" * 300 + "b", "x" * 300 + "a", "x" * 70_000, "x", ""],
    ],
    ids=range(3),
)
def test_front_coded_terms_come_back_in_their_order(terms):
    field, _ = packed(write_terms(Vocabulary.from_strings(terms), front_coded=True))
    assert list(read_terms(field)) == terms


def test_front_coded_terms_are_checked_before_they_are_expanded():
    document = write_terms(Vocabulary.from_strings([f"{n:0250}" for n in range(9000)]), True)
    with pytest.raises(tw.TermweightError, match="limit of 1,000,000"):
        read_terms(packed(document, max_bytes=10**6)[0])
    document["shared"][5] = 251
    with pytest.raises(tw.TermweightError, match="shares more than the term before"):
        read_terms(packed(document)[0])
