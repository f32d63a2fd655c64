import pytest

import termweight as tw


def terms(text, **options):
    return tw.TermVectorizer(stop_words="function_words", **options).build_analyzer()(text)


@pytest.mark.parametrize(
    "text",
    [
        "fire system bill interest amount computer call found first thin mill",
        "don won haven let t cell vitamin d",
        "علي وزير فريق ولي فهم فتحت وقت ولد",
    ],
)
def test_content_words_stay(text):
    assert terms(text) == text.split()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("apostrophe", "'’")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lowercase": False},
        {"tokenizer": "unicode+punctuation"},
        {"tokenizer": "whitespace"},
        {"tokenizer": "sklearn"},
        {"tokenizer": "sklearn", "strip_accents": "ascii"},
        {"tokenizer": str.split},
        {"token_pattern": r"[a-z]{2,}"},
    ],
)
def test_contractions_leave_nothing_behind(options, apostrophe):
    text = "I'm sure it's what they'd dont We'll can't won't shouldn't Don't you're let's fire"
    assert terms(text.replace("'", apostrophe), **options) == ["sure", "fire"]


def test_a_possessive_leaves_its_noun():
    assert terms("The system's bill, and Ann’s") == ["system", "bill", "ann"]


@pytest.mark.parametrize("options", [{}, {"language": "arabic"}, {"tokenizer": "sklearn"}])
def test_arabic_words_go_with_their_prefixes_and_in_either_spelling(options):
    text = "وفي المدرسة إلى الى وإلى فإن فان أنه وانها والتي عليهم وقد لم يكن كتاب"
    assert terms(text, **options) == ["المدرسة", "كتاب"]


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match='"english", "function_words" or a list'):
        tw.TermVectorizer(stop_words="french").build_analyzer()
