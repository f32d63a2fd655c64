"""No copy of a tested document trains, or the table says that one does."""

import numpy as np
import pytest
from corpora import labelled_texts
from sklearn.model_selection import KFold, StratifiedKFold

import termweight as tw

TEXTS, LABELS = labelled_texts()


def repeated_with_random_labels(edit):
    draw = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in draw.integers(2000, size=15)) for _ in range(500)]
    copies = [edit(text, draw) for text in texts for _ in range(3)]
    return copies, np.repeat(draw.integers(2, size=500), 3)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text, draw: text,
        lambda text, draw: text.upper() + " " * draw.integers(4),
        lambda text, draw: f"{text} #{draw.integers(10**6)}",
    ],
)
def test_repeated_texts_with_random_labels_score_at_chance(edit):
    comparison = tw.compare(*repeated_with_random_labels(edit), [])
    assert comparison.best.accuracy == pytest.approx(0.5, abs=0.07)
    assert comparison.summary()["overlap"] == 0
    assert "each kept on one side" in str(comparison)


def test_the_overlap_of_given_splits_is_noted():
    texts, labels = repeated_with_random_labels(lambda text, draw: f"{text} {draw.integers(999)}")
    given = tw.compare(texts[3:], labels[3:], [], "centroid", test=(texts[:5], labels[:5]))
    assert "Overlap: 2 of 5 tested documents" in str(given)
    assert "Overlap: 2 of 5" in given.table().to_latex()
    assert "Overlap: 2 of 5" in str(tw.Ranking({"one": given}))
    shuffled = tw.compare(texts, labels, [], "centroid", KFold(3, shuffle=True, random_state=0))
    assert shuffled.summary()["overlap"] > 1200


def test_too_few_distinct_texts_for_the_folds_run_with_a_note():
    texts = ["cat purrs", "cat naps", "dog barks", "dog naps"] * 5
    comparison = tw.compare(texts, ["cat", "cat", "dog", "dog"] * 5, [])
    assert (len(comparison.splits), comparison.best.accuracy) == (5, 1)
    assert "Overlap: 20 of 20" in str(comparison)


def test_leaving_one_out_leaves_its_copies_out_too():
    comparison = tw.compare(TEXTS[1::15] * 2, LABELS[1::15] * 2, [], "centroid", 16)
    assert sorted(test.tolist() for _, test in comparison.splits) == [[k, k + 8] for k in range(8)]


def test_without_duplicates_the_folds_are_scikit_learns():
    comparison = tw.compare(TEXTS, LABELS, [], "centroid", 4, random_state=3)
    expected = StratifiedKFold(4, shuffle=True, random_state=3).split(TEXTS, LABELS)
    assert [b.tolist() for _, b in comparison.splits] == [b.tolist() for _, b in expected]
    assert "uplicate" not in str(comparison)


def test_folds_of_groups_are_stratified():
    labels = np.repeat(["rare", "common"], [20, 100])
    comparison = tw.compare(TEXTS, labels, [], "centroid", groups=np.arange(120) // 4)
    assert [np.sum(labels[test] == "rare") for _, test in comparison.splits] == [4] * 5


def test_groups_and_duplicates_are_both_kept_whole():
    texts, groups = [*TEXTS[:-6], *TEXTS[:6]], np.arange(120) // 3
    facts = tw.compare(texts, LABELS, [], "centroid", groups=groups).summary()
    assert (facts["n_duplicates"], facts["overlap"], facts["group_overlap"]) == (6, 0, 0)


def test_a_text_that_links_every_group_yields_to_the_groups():
    texts = ["thanks" if row % 6 == 0 else text for row, text in enumerate(TEXTS)]
    facts = tw.compare(texts, LABELS, [], "centroid", groups=np.arange(120) // 6).summary()
    assert (facts["split_sizes"], facts["overlap"]) == ([[96, 24]] * 5, 20)


def test_a_splitter_that_parts_groups_is_noted():
    splits = list(KFold(2).split(TEXTS))
    comparison = tw.compare(TEXTS, LABELS, [], "centroid", splits, groups=np.arange(120) % 7)
    assert "does not keep the groups whole: 120" in str(comparison)


def test_classes_that_are_each_one_text_are_still_trained():
    texts = [text for text in TEXTS[:8] for _ in range(5)]
    comparison = tw.compare(texts, np.repeat(np.arange(8), 5), [], "centroid")
    assert (comparison.best.accuracy, comparison.summary()["overlap"]) == (1, 40)
