import random

import numpy as np
import pytest

from termweight.fitting.config import VectorizerConfig
from termweight.fitting.counted import CountedCorpus
from termweight.holdout.duplicates import duplicate_groups
from termweight.statistics.labels import as_labels

LATIN, ARABIC = "abcdefghijklmnopqrstuvwxyz", "ابتثجحخدذرزسشصضطظعغفقكلمنهوي"
HAN = "".join(map(chr, range(0x4E00, 0x5600)))


def sentences(count, length=20, letters=LATIN, seed=0):
    rng = random.Random(seed)
    words = ["".join(rng.choices(letters, k=2 if letters is HAN else 6)) for _ in range(3000)]
    weights = np.cumsum(1 / np.arange(10, 3010)).tolist()
    space = "" if letters is HAN else " "
    return [space.join(rng.choices(words, cum_weights=weights, k=length)) for _ in range(count)]


def name(rng):
    return "".join(rng.choices(LATIN, k=7))


EDITS = {
    "case and spacing": lambda text, rng: " " * rng.randrange(4) + text.upper() + "!",
    "ticket": lambda text, rng: f"{text} (ticket TK{rng.randrange(10**6)})",
    "date": lambda text, rng: f"2024-{rng.randrange(12)}-{rng.randrange(28)}: {text}",
    "signature": lambda text, rng: f"{rng.choice(['Hi', 'Dear all'])}, {text} Thanks, {name(rng)}",
    "changed word": lambda text, rng: f"{name(rng)} {text[7:]}",
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize(
    ("letters", "length", "count", "copies"),
    [
        (LATIN, 7, 100, 3),
        (LATIN, 15, 100, 3),
        (LATIN, 200, 20, 2),
        (ARABIC, 15, 30, 25),
        (HAN, 15, 50, 3),
    ],
)
def test_edited_copies_are_grouped(edit, letters, length, count, copies):
    rng = random.Random(1)
    texts = [edit(text, rng) for text in sentences(count, length, letters) for _ in range(copies)]
    assert duplicate_groups(texts).tolist() == np.repeat(np.arange(count), copies).tolist()


@pytest.mark.parametrize("edit", ["signature", "changed word"])
@pytest.mark.parametrize("n_copied", [100, 150])
def test_short_copies_are_grouped_where_only_some_texts_have_them(edit, n_copied):
    rng, texts = random.Random(1), sentences(300, 9)
    groups = duplicate_groups([*texts, *(EDITS[edit](text, rng) for text in texts[:n_copied])])
    assert np.mean(groups[300:] == groups[:n_copied]) >= 0.99
    assert len(set(groups)) >= 290


def without(items, share, rng):
    return [item for item in items if rng.random() > share]


DAMAGE = {
    "4% of characters": lambda text, rng: "".join(without(text, 0.04, rng)),
    "30% of words": lambda text, rng: " ".join(without(text.split(), 0.3, rng)),
    "preview": lambda text, rng: text[: int(len(text) * rng.uniform(0.4, 1))],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize(("length", "count"), [(20, 200), (200, 60)])
def test_misspelt_and_shortened_copies_are_grouped(damage, length, count):
    rng = random.Random(1)
    texts = [text for text in sentences(count, length) for _ in range(4)]
    groups = duplicate_groups([damage(text, rng) for text in texts])
    copies = groups.reshape(count, 4)
    assert np.mean(copies[:, 1:] == copies[:, :1]) >= 0.9
    assert len(set(groups)) >= 0.85 * count


def replaced(text, rng):
    return " ".join(word if rng.random() > 0.1 else name(rng) for word in text.split())


def misspelt(text, rng):
    return "".join(without(text, 0.03, rng))


@pytest.mark.parametrize("edit", [replaced, misspelt])
@pytest.mark.parametrize(("length", "count", "copies"), [(8, 60, 13), (25, 40, 30), (25, 12, 120)])
def test_any_number_of_augmented_copies_are_grouped(edit, length, count, copies):
    rng = random.Random(1)
    texts = [edit(text, rng) for text in sentences(count, length) for _ in range(copies)]
    groups = duplicate_groups(texts).reshape(count, copies)
    assert np.mean([np.bincount(own).max() for own in groups]) >= 0.9 * copies
    assert len({np.bincount(own).argmax() for own in groups}) >= 0.9 * count


def test_copies_without_spaces_are_grouped():
    rng = random.Random(1)
    texts = [text.replace(" ", "") + str(rng.randrange(10**6)) for text in sentences(100) * 3]
    assert duplicate_groups(texts).tolist() == list(range(100)) * 3


@pytest.mark.parametrize(
    ("label_of", "n_groups"),
    [
        (lambda row: row % 100 % 3, 100),
        (lambda row: row // 100, 100),
        (lambda row: random.Random(row).randrange(3), 300),
    ],
    ids=["agreeing", "conflicting", "unrelated"],
)
def test_texts_with_one_signature_stay_apart_if_their_labels_are_unrelated(label_of, n_groups):
    pairs = zip(sentences(300, 6), sentences(100, 25, seed=1) * 3, strict=True)
    labels = as_labels(list(map(label_of, range(300))))
    assert len(set(duplicate_groups(list(map(" ".join, pairs)), None, labels))) == n_groups


def test_a_long_text_does_not_join_the_short_ones_whose_words_it_has():
    texts = sentences(200)
    groups = duplicate_groups([*texts, *(f"{text} #1" for text in texts), " ".join(texts)])
    assert groups.tolist() == [*range(200), *range(200), 200]


def test_short_copies_may_differ_in_case_spacing_and_punctuation():
    texts = [
        "E-mail me",
        "“email  me!”",
        "\uff45mailme",
        "mail me",
        ":)",
        ":(",
        ":)",
        "किताब",
        "कातिब",
    ]
    assert duplicate_groups(texts).tolist() == [0, 0, 0, 1, 2, 3, 2, 4, 5]


@pytest.mark.parametrize(("n_templates", "has_labels"), [(1, False), (2, False), (10, True)])
def test_a_shared_template_joins_hardly_any_and_hides_no_copy(n_templates, has_labels):
    templates = sentences(n_templates, 300, seed=1)
    texts = [f"{templates[k % n_templates]} {text}" for k, text in enumerate(sentences(300, 12))]
    texts += [f"{text} #{k}" for k, text in enumerate(texts)]
    labels = as_labels(random.Random(0).choices("abc", k=300) * 2) if has_labels else None
    groups = duplicate_groups(texts, None, labels)
    assert groups[:300].tolist() == groups[300:].tolist()
    assert len(set(groups)) >= 297


def test_short_questions_stay_apart():
    rng = random.Random(0)
    texts = [f"what is the {name(rng)}" for _ in range(200)] + sentences(200, 5)
    assert duplicate_groups(texts).max() == 399


def test_a_chain_of_similar_texts_makes_no_group_larger_than_a_fold():
    words = " ".join(sentences(30)).split()
    groups = duplicate_groups([" ".join(words[k : k + 30]) for k in range(500)])
    assert np.bincount(groups).max() <= 100


def test_long_texts_over_a_small_vocabulary_stay_apart():
    rng = random.Random(0)
    assert duplicate_groups([" ".join(rng.choices(LATIN, k=400)) for _ in range(200)]).max() == 199


def test_a_few_texts_may_be_mostly_copies():
    one, other = sentences(2, 40)
    assert duplicate_groups([one, f"{one} #1", other]).tolist() == [0, 0, 1]


def test_blank_texts_are_not_copies():
    assert duplicate_groups(["", " ", "", [], "a", "a"]).tolist() == [0, 1, 2, 3, 4, 4]
    assert duplicate_groups([]).tolist() == []


def test_documents_need_not_be_strings():
    tokens = [text.split() for text in sentences(20)]
    documents = [*tokens, (*tokens[3], "4711"), {"a": 1}, {"a": 2}, {"a": 1}]
    assert duplicate_groups(documents).tolist() == [*range(20), 3, 20, 21, 20]


@pytest.mark.parametrize("options", [{}, {"n_jobs": 1}, {"analyzer": "char"}, {"min_df": 5}])
def test_counts_that_are_at_hand_change_no_group(options):
    rng, texts = random.Random(0), sentences(200)
    texts += [EDITS["signature"](text, rng) for text in texts[:50]] + texts[:5]
    counted = CountedCorpus.from_documents(VectorizerConfig.from_parameters(options), texts)
    expected = [*range(200), *range(50), *range(5)]
    assert duplicate_groups(texts, counted).tolist() == duplicate_groups(texts).tolist() == expected
