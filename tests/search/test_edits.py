"""Ids, filters and edits, held to a new fit of the same documents."""

import copy
import io
import pickle
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import termweight as tw

WORDS = [f"w{number}" for number in range(40)]
QUERIES = ["w0 w1 w2 w30", "w39 w39 w7", "unknown", "w3 w11 w12 w13 w20"]
SETTINGS = [
    ("bm25_tf*bm25_idf|none", "tf|none", {}),
    ("sublinear_tf*idf", "sublinear_tf*idf", {}),
    ("dph|none", "rel_tf*smooth_idf|none", {}),
    ("mtf|none", "tf|none", {}),
    ("aug_tf*entropy|none", "tf|none", {"ngram_range": (1, 2)}),
    ("logtf*rf_max|none", "tf|none", {}),
    ("tf*smooth_idf|pivoted_unique", "tf|none", {"min_df": 2, "max_features": 15}),
    ("bm25_tf*bm25_idf|none", "tf|none", {"max_df": 0.5}),
    ("bm25_tf*bm25_idf|none", "tf|none", {"vocabulary": WORDS[::-2]}),
]


def texts(count, seed):
    draw = np.random.default_rng(seed)
    odds = np.roll(1 / np.arange(1, 41), seed % 40)
    return [
        " ".join(draw.choice(WORDS, draw.integers(9), p=odds / odds.sum())) for _ in range(count)
    ]


def reloaded(index):
    tw.save(index, file := io.BytesIO())
    file.seek(0)
    return tw.load(file)


def assert_same(found, expected):
    assert found.ids == expected.ids
    assert (found.indices == expected.indices).all()
    np.testing.assert_allclose(found.scores, expected.scores, rtol=1e-12)


@pytest.mark.filterwarnings("ignore:The scheme")
@pytest.mark.parametrize(("scheme", "query_scheme", "options"), SETTINGS)
@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("aarrsp"), st.integers(0, 999)), min_size=1, max_size=6))
def test_after_any_edits_it_answers_as_a_new_fit(scheme, query_scheme, options, edits):
    def fitted():
        vectorizer = tw.TermVectorizer(**options)
        index = tw.TermIndex(scheme, query_scheme=query_scheme, vectorizer=vectorizer)
        return index.fit(held.values(), [key % 3 for key in held], list(held))

    held = dict(enumerate(texts(30, 0)))
    index = fitted()
    for step, (edit, seed) in enumerate(edits, 1):
        if edit == "a":
            new = dict(enumerate(texts(seed % 12, seed), 100 * step))
            index.add(list(new.values()), [key % 3 for key in new], list(new))
            held |= new
        elif edit == "r":
            gone = np.random.default_rng(seed).choice(list(held), len(held) // 6, replace=False)
            index.remove(gone)
            held = {key: text for key, text in held.items() if key not in gone}
        else:
            index = reloaded(index) if edit == "s" else pickle.loads(pickle.dumps(index))
        new_fit = fitted()
        # The first queries weigh only their own terms, and later ones all.
        for options_of_search in ({}, {"among": list(held)[::2]}, {}, {"feedback": 3}):
            found, expected = (x.search(QUERIES, 50, **options_of_search) for x in (index, new_fit))
            assert_same(found, expected)


def test_a_query_after_an_edit_does_not_weigh_every_term():
    index = tw.TermIndex().fit(texts(50, 0)).add(["w1 novel"])
    assert index.search(["novel"]).ids == [[50]]
    assert "weights" not in vars(index.state_)


@pytest.mark.parametrize("share", [0, 0.01, 0.3, 1])
def test_among_is_the_whole_ranking_without_the_others(share):
    index, mask = tw.TermIndex().fit(texts(6000, 1)), np.random.default_rng(0).random(6000) < share
    expected = [[i for i in row if mask[i]][:5] for row in index.search(QUERIES, 6000).ids]
    rows = np.flatnonzero(mask)
    for among in (mask, mask.tolist(), pd.Series(mask), rows, set(rows.tolist()), iter(rows)):
        assert index.search(QUERIES, 5, among=among).ids == expected


def test_a_filter_that_is_changed_in_place_is_read_again():
    index = tw.TermIndex().fit(["cat", "cat"])
    for among, first in ((np.array([True, True]), False), ([0, 1], 1)):
        assert index.search(["cat"], among=among).ids == [[0, 1]]
        among[0] = first
        assert index.search(["cat"], among=among).ids == [[1]]
    assert index.search(["cat"], among=[1, 0]).ids == [[0, 1]]
    assert index.search(["cat"], among=[True, False]).ids == [[0]]


def test_a_hit_is_explained_by_its_id():
    index = tw.TermIndex().fit(["a cat", "a dog"], ids=[1, 0])
    assert index.explain("cat", id=1).score == index.search(["cat"]).scores[0, 0] > 0
    assert repr(index.search(["cat"])).endswith("ids=[[1]])")


def test_automatic_ids_are_never_used_again():
    index = tw.TermIndex().add(["a cat", "a dog", "a cow"]).remove([0, 2])
    index = reloaded(index).add(["the dog"])
    assert index.ids_ == [1, 3]
    indices, _ = result = index.search(["dog"], 3)
    assert (indices.tolist(), result.ids) == ([[0, 1, -1]], [[1, 3]])
    assert pickle.loads(pickle.dumps(result)).ids == [[1, 3]]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda x: x.add(["new"], ids=["a"]), "already has the id 'a'"),
        (lambda x: x.add(["new", "old"], ids=["c", "c"]), "'c' is repeated"),
        (lambda x: x.add(["new"]), "need ids too"),
        (lambda x: x.add(["new"], ids=["c", "d"]), "1 documents but 2 ids"),
        (lambda x: x.add(["new"], ids=[1.5]), "id 0 is 1.5"),
        (lambda x: x.add(["new", None], ids=["c", "d"]), "row 1 is missing"),
        (lambda x: x.remove(["a", "1"]), "no document with the id '1'"),
        (lambda x: x.remove(["a", "a"]), "'a' is repeated"),
        (lambda x: x.remove("a"), "collection of ids"),
        (lambda x: x.remove([True]), "id 0 is True"),
        (lambda x: x.search(["cat"], among=["z"]), "no document with the id 'z'"),
        (lambda x: x.search(["cat"], among=[True]), "each of the 2 documents"),
    ],
)
def test_a_bad_edit_is_named_and_changes_nothing(edit, message):
    index = tw.TermIndex().fit(["a cat", "a new dog"], ids=["a", 1])
    before = index.search(["new cat"])
    with pytest.raises((TypeError, ValueError), match=message):
        edit(index)
    assert_same(index.search(["new cat"]), before)


def test_an_emptied_index_finds_nothing_and_can_be_filled_again():
    index = tw.TermIndex().fit(["a cat", ""]).remove([0])
    assert index.search(["cat"]).ids == index.search([{"cat": 1}]).ids == [[]]
    assert index.remove([1]).search(["cat"], feedback=2).ids == [[]]
    with pytest.raises(ValueError, match="no documents left"):
        reloaded(index)
    assert index.add(["my cat"]).search(["cat"]).ids == [[2]]


def test_the_terms_of_removed_documents_do_not_pile_up():
    index = tw.TermIndex().fit(["cat"])
    for number in range(1, 60):
        index.add([f"cat term{number}"]).remove([number - 1])
    assert len(index.state_.collection.terms) < 8
    assert index.search(["term59", "term58"]).ids == [[59], []]


def test_copies_are_edited_apart():
    first = tw.TermIndex().fit(["a cat"])
    second = copy.copy(first).add(["a dog"])
    assert first.add(["a cow"]).search(["dog", "cow"]).ids == [[], [1]]
    assert second.search(["dog", "cow"]).ids == [[1], []]


def test_threads_see_the_old_answer_or_the_new_and_lose_no_edit():
    index, seen = tw.TermIndex().fit(["cat"], ids=["first"]), []

    def edit(name):
        for step in range(40):
            index.add([f"cat {name}{step}"] * 2, ids=[f"{name}{step}a", f"{name}{step}b"])

    editors = [threading.Thread(target=edit, args=[name]) for name in "xy"]
    for editor in editors:
        editor.start()
    while any(editor.is_alive() for editor in editors) or not seen:
        seen.append(len(index.search(["cat"], 200).ids[0]))
    assert seen == sorted(seen)
    assert {size % 2 for size in seen} == {1}
    assert index.n_documents_ == 161


def test_an_index_of_format_2_answers_but_says_that_it_can_not_be_edited():
    old = tw.load(Path(__file__).parents[1] / "io/saved/2/index.tw")
    for index in (old, reloaded(old)):
        term = index.state_.weights.vectorizer.terms[0]
        assert index.search([term], among=index.ids_).ids[0]
        for edit in (lambda x: x.add(["a"]), lambda x: x.remove([0])):
            with pytest.raises(ValueError, match=r"can't be edited: version 0\.2\.0"):
                edit(index)
