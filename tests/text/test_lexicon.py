import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweight.text import lexicon, vocabulary
from termweight.text.lexicon import Lexicon
from termweight.text.spans import Spans
from termweight.text.vocabulary import Vocabulary

near_twins = st.lists(
    st.builds(
        lambda head, middle, tail: "x" * head + middle + "x" * tail,
        st.integers(0, 20),
        st.text("\0 aé猫👍\ud800", max_size=2),
        st.integers(0, 20),
    ),
    max_size=60,
)


@pytest.mark.parametrize("seed", [lexicon.HASH_SEED, 0], ids=["as it is", "every hash the same"])
@given(strings=near_twins, others=near_twins)
def test_strings_are_numbered_by_their_characters(seed, strings, others):
    expected = {string: number for number, string in enumerate(dict.fromkeys(strings))}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lexicon, "HASH_SEED", seed)
        table = Lexicon()
        halves = strings[: len(strings) // 2], strings[len(strings) // 2 :]
        numbers = np.concatenate([table.add(Spans.from_strings(half)) for half in halves])
        assert numbers.tolist() == [expected[each] for each in strings]
        assert table.find(Spans.from_strings(others)).tolist() == [
            expected.get(each, -1) for each in others
        ]
    assert table.spans().strings() == list(expected)


@given(strings=near_twins)
def test_sorting_goes_by_code_point(strings):
    distinct = list(dict.fromkeys(strings))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vocabulary, "FEW_STRINGS", 2)
        patch.setattr(vocabulary, "STRINGS_PER_BLOCK", 16)
        order = vocabulary.sorting_order(Spans.from_strings(distinct))
    assert [distinct[index] for index in order] == sorted(distinct)


def test_repeated_strings_are_sorted_too():
    strings = ["x" * 20, "b", ""] * 300
    assert [strings[i] for i in vocabulary.sorting_order(Spans.from_strings(strings))] == sorted(
        strings
    )


def test_a_large_vocabulary_is_sorted_found_and_pickled():
    draw = random.Random(0)
    words = list({"".join(draw.choices("abق", k=draw.randrange(30))): 0 for _ in range(100_000)})
    terms = pickle.loads(pickle.dumps(Vocabulary.from_strings(words)))
    assert [words[index] for index in terms.in_order(np.arange(len(words)))] == sorted(words)
    assert terms.lexicon.find(Spans.from_strings(words)).tolist() == list(range(len(words)))
    assert (terms[-1], terms[3:5]) == (words[-1], words[3:5])


@pytest.mark.parametrize("lengths", [[1, 1], [4, -1], [2**62, 2**62, 2**62, 2**62 + 3]])
def test_lengths_must_cover_the_bytes(lengths):
    with pytest.raises(ValueError, match="length"):
        Vocabulary.from_utf8(b"abc", np.array(lengths))
