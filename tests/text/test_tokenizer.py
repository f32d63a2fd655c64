import random
import sys
import unicodedata
from itertools import groupby, pairwise
from unicodedata import normalize

import pytest
import regex
from generated_text import AWKWARD, collections
from hypothesis import given, settings

import termweight as tw
from termweight.text import contexts, counting, properties, scanning, stemming
from termweight.text.folding import Folding

PICTOGRAPH = r"[\p{Extended_Pictographic}&&\p{NFKC_QC=Y}]"
EMOJI_START = rf"[{PICTOGRAPH}\p{{Emoji_Modifier}}]"
INVISIBLE = r"[[\p{Default_Ignorable_Code_Point}\p{Cf}]--\p{Prepended_Concatenation_Mark}]"
UNSPACED = (
    r"[[\p{L}\p{Nl}]&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}"
    r"\p{sc=Bopomofo}\p{sc=Yi}\p{sc=Tangut}\p{sc=Nushu}\p{sc=Javanese}\p{sc=Balinese}]]"
)
TONED = rf"(?:{PICTOGRAPH}\p{{Emoji_Modifier}}?|\p{{Emoji_Modifier}})"
TOKEN = regex.compile(
    rf"(?V1)(?P<unspaced>(?P<unit>{UNSPACED}\p{{M}}*)+)"
    rf"|[[\p{{L}}\p{{M}}\p{{N}}_]--{UNSPACED}]+"
    rf"|{TONED}(?:\u200d{TONED})*|\p{{Regional_Indicator}}{{1,2}}"
)


def plain_tokens(text):
    """The default tokenizer's definition."""
    joins_emoji = rf"(?<={EMOJI_START}\ufe0f?)\u200d(?={PICTOGRAPH})"
    text = regex.sub(rf"(?V1)({joins_emoji})|{INVISIBLE}", r"\1", text)
    text = regex.sub(f"[{properties.OPTIONAL_MARKS}]", "", normalize("NFKC", text))
    text = normalize("NFKC", regex.sub("i\u0307+", "i", text.casefold()))
    tokens = []
    for found in TOKEN.finditer(text):
        units = found.captures("unit")
        tokens += units + [a + b for a, b in pairwise(units)] if units else [found[0]]
    return tokens


def tokens_of(documents, **options):
    spans, bounds = tw.TermVectorizer(**options).build_analyzer().terms(documents, None)
    strings = spans.strings()
    return [strings[start:stop] for start, stop in pairwise(bounds)]


def awkward_documents(count):
    draw = random.Random(0)
    return ["".join(draw.choices(AWKWARD, k=draw.randrange(12))) for _ in range(count)]


@pytest.mark.parametrize("few_characters", [0, 10**9], ids=["spliced", "folded whole"])
@settings(max_examples=150)
@given(documents=collections)
def test_generated_text_follows_the_definition(few_characters, documents):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanning, "FEW_CHARACTERS", few_characters)
        assert tokens_of(documents) == [plain_tokens(each) for each in documents]


def test_many_awkward_neighbours_follow_the_definition():
    documents = awkward_documents(20_000)
    assert tokens_of(documents) == [plain_tokens(each) for each in documents]


def test_every_character_follows_the_definition():
    kept = ("Cn", "Co", "Cs")
    characters = [
        each for each in map(chr, range(0x20000)) if unicodedata.category(each) not in kept
    ]
    sample = [each for each in characters if not "\u3400" <= each < "\ud7a4" or ord(each) % 97 == 0]
    documents = [f"a{each}" for each in sample]
    assert tokens_of(documents) == [plain_tokens(each) for each in documents]


@pytest.mark.parametrize("rules", ["unicode", "sklearn"])
@pytest.mark.parametrize("lowercase", [True, False])
@pytest.mark.parametrize(
    ("strip_accents", "language"),
    [
        ("unicode", None),
        ("ascii", "turkish"),
        (None, "turkish"),
        (None, "arabic"),
        (None, "persian"),
    ],
)
def test_the_table_folds_as_whole_documents_do(rules, lowercase, strip_accents, language):
    documents = [each for each in awkward_documents(3000) if "Σ" not in each]
    options = {"lowercase": lowercase, "strip_accents": strip_accents, "language": language}
    folding = Folding(rules, **options)
    assert tokens_of(documents, tokenizer=rules, token_pattern=r"\S+", **options) == [
        folding(each).split() for each in documents
    ]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (properties.PICTOGRAPHS, PICTOGRAPH),
        (properties.SKIN_TONES, r"\p{Emoji_Modifier}"),
        (properties.FLAG_LETTERS, r"\p{Regional_Indicator}"),
        (properties.INVISIBLES, INVISIBLE),
    ],
    ids=["pictographs", "skin tones", "flag letters", "invisibles"],
)
def test_ranges_match_the_unicode_database(ours, theirs):
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    differing = set(regex.findall(f"[{ours}]", everything)) ^ set(
        regex.findall(f"(?V1){theirs}", everything)
    )
    assert not [each for each in differing if unicodedata.category(each) != "Cn"]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("किताब पढ़ना", {}, "किताब पढ़ना"),
        ("தமிழ் மொழி", {}, "தமிழ் மொழி"),
        ("كَتَبَ الوَلَدُ كتـــاب", {}, "كتب الولد كتاب"),
        ("שָׁלוֹם", {}, "שלום"),
        ("أحمد احمد", {}, "أحمد احمد"),
        ("أحمد احمد", {"language": "arabic"}, "احمد احمد"),
        ("علي كتاب می\u200cروم", {"language": "persian"}, "علی کتاب میروم"),
        ("ISPARTA İzmir", {"language": "turkish"}, "ısparta izmir"),
        ("我喜欢猫", {}, "我 喜 欢 猫 我喜 喜欢 欢猫"),
        ("买iPhone15吧", {}, "买 iphone15 吧"),
        ("น้ดี", {}, "น้ ดี น้ดี"),
        ("한국어 단어", {}, "한국어 단어"),
        ("résumé re\u0301sume\u0301", {}, "résumé résumé"),
        ("Straße STRASSE İstanbul istanbul", {}, "strasse strasse istanbul istanbul"),
        ("ΟΔΟΣ οδος", {}, "οδοσ οδοσ"),
        ("vitamin D 👍", {}, "vitamin d 👍"),
        ("👍🏽👍❤\ufe0f🇫🇷🇩🇪👨\u200d👩👍\u200d", {}, "👍🏽 👍 ❤ 🇫🇷 🇩🇪 👨\u200d👩 👍"),
        ("co\xadop\u200berate \ufeffＡＢ", {}, "cooperate ab"),
        ("мой мои за\u0301мок café άλφα", {"strip_accents": "unicode"}, "мой мои замок cafe αλφα"),
        ("が か किताब", {"strip_accents": "ascii"}, "が か किताब"),
        ("NASA nasa", {"lowercase": False}, "NASA nasa"),
        ("Don't, ok?!", {"tokenizer": "unicode+punctuation"}, "don ' t , ok ? !"),
        ("Don't,\u3000ok?", {"tokenizer": "whitespace"}, "don't, ok?"),
        ("The cat, DON'T go", {"stop_words": ["THE", "don’t"]}, "cat go"),
        ("I'd say vitamin D, I", {"stop_words": ["i'd", "say so now", "?"]}, "say vitamin d i"),
        ("我们不我", {"stop_words": ["我们", "不过"]}, "不 我 们不 不我"),
        ("猫为什么 什么", {"stop_words": ["为什么"]}, "猫 猫为 什 么 什么"),
        ("é éé ééé 猫", {"min_length": 2}, "éé ééé"),
        ("a bb cc d ee", {"min_length": 2, "ngram_range": (2, 2)}, ["bb cc", "cc ee"]),
        ("Running runs", {"language": "english", "stem": True}, "run run"),
        ("الكتاب \ud800x", {"language": "arabic", "stem": True}, "كتاب x"),
        (
            "this was running",
            {"language": "English", "stem": True, "stop_words": ["was"], "ngram_range": (1, 2)},
            ["this", "run", "this run"],
        ),
        ("ＡB-c", {"token_pattern": r"[a-z-]+"}, "ab-c"),
        ("É  ß", {"analyzer": "char", "ngram_range": (2, 2)}, ["é ", " s", "ss"]),
    ],
)
def test_examples(text, options, expected):
    expected = expected.split() if isinstance(expected, str) else expected
    analyzer = tw.TermVectorizer(**options).build_analyzer()
    assert analyzer(text) == expected
    if options.get("analyzer") != "char":
        assert analyzer(text + " " * scanning.FEW_CHARACTERS) == expected


def test_each_distinct_word_is_stemmed_once(monkeypatch):
    asked = []

    class Recorder:
        def stemWord(self, word):
            asked.append(word)
            return word[0]

    monkeypatch.setattr(stemming, "snowball", lambda language: Recorder())
    monkeypatch.setattr(counting, "CHARACTERS_PER_CHUNK", 64)
    vectorizer = tw.TermVectorizer(language="english", stem=True, n_jobs=2)
    vectorizer.fit(["ab ac bd ab"] * 200)
    assert [word for word, _ in groupby(sorted(asked))] == sorted(asked) == ["ab", "ac", "bd"]
    assert list(vectorizer.vocabulary_) == ["a", "b"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tokenizer": "sklearn"},
        {"analyzer": "char_wb"},
        {"ngram_range": (1, 2)},
        {"stop_words": ["so so"]},
    ],
)
def test_long_documents_are_counted_in_pieces_with_the_same_result(monkeypatch, options):
    documents = [
        "",
        " ".join(awkward_documents(300)),
        "so so " * 99,
        "".join(awkward_documents(99)),
    ]
    whole = tw.TermVectorizer("tf|none", **options).fit_transform(documents)
    monkeypatch.setattr(counting, "CHARACTERS_PER_CHUNK", 40)
    monkeypatch.setattr(contexts, "_LONGEST_ENCODED", 7)
    assert (tw.TermVectorizer("tf|none", **options).fit_transform(documents) != whole).nnz == 0
