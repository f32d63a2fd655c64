import random
import re
import sys
import unicodedata
from itertools import groupby, pairwise, permutations
from pathlib import Path
from unicodedata import normalize

import pytest
import regex
import Stemmer
from generated_text import AWKWARD, collections
from hypothesis import given, settings
from sklearn.feature_extraction.text import CountVectorizer

import termweight as tw
from termweight.statistics.sparse import SparseRows
from termweight.text import (
    counting,
    folding,
    properties,
    scanning,
    stemming,
)
from termweight.text.alphabet import as_runs
from termweight.text.extractor import FeatureExtractor
from termweight.text.folding import Folding
from termweight.text.options import TextOptions
from termweight.text.vocabulary import Vocabulary

PICTOGRAPH = r"[\p{Extended_Pictographic}&&\p{NFKC_QC=Y}]"
EMOJI_START = rf"[{PICTOGRAPH}\p{{Emoji_Modifier}}]"
INVISIBLE = r"[[\p{Default_Ignorable_Code_Point}\p{Cf}]--\p{Prepended_Concatenation_Mark}]"
UNSPACED = (
    r"[[\p{L}\p{Nl}]&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}"
    r"\p{sc=Hangul}\p{sc=Bopomofo}\p{sc=Yi}\p{sc=Tangut}\p{sc=Nushu}\p{sc=Javanese}\p{sc=Balinese}]]"
)
TONED = rf"(?:{PICTOGRAPH}\p{{Emoji_Modifier}}?|\p{{Emoji_Modifier}})"
DIGITS = r"\d", properties.SUPERSCRIPT_DIGITS, properties.SUBSCRIPT_DIGITS
KEYCAP = r"[#*0-9]\u20e3"
REGION = r"[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,7}\U000e007f"
TOKEN = regex.compile(
    rf"(?V1)(?P<unspaced>(?P<unit>{UNSPACED}\p{{M}}*)+)"
    rf"|{KEYCAP}|(?:(?!{KEYCAP})[[\p{{L}}\p{{M}}\p{{N}}_]--{UNSPACED}])+"
    rf"|🏴{REGION}|{TONED}(?:\u200d{TONED})*|\p{{Regional_Indicator}}{{1,2}}"
)
ENGLAND, SCOTLAND = (
    "🏴" + "".join(chr(0xE0000 + ord(each)) for each in f"{region}\x7f")
    for region in ("gbeng", "gbsct")
)
PERSIAN_STEMS = {"language": "persian", "stem": True}


def plain_tokens(text):
    """The default tokenizer's definition."""
    joins_emoji = rf"(?<={EMOJI_START}\ufe0f?)\u200d(?={PICTOGRAPH})"
    text = text.replace("\u200b", " ")
    text = regex.sub(rf"(?V1)({joins_emoji}|(?<=🏴){REGION})|{INVISIBLE}", r"\1", text)
    text = regex.sub(f"[{properties.SPACING_ACCENTS}]", " ", text)
    text = regex.sub(
        f"[{properties.SPELLED_OUT}]|[{properties.ENCLOSED_LETTERS}]+", r" \g<0> ", text
    )
    for one, other in permutations(map("[{}]".format, DIGITS), 2):
        text = regex.sub(f"(?<={one})(?={other})", " ", text)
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
    """Without NUL, which would send them all past the table."""
    draw, characters = random.Random(0), AWKWARD.replace("\0", "")
    return ["".join(draw.choices(characters, k=draw.randrange(12))) for _ in range(count)]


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
    fold = Folding(rules, **options)
    assert tokens_of(documents, tokenizer=rules, token_pattern=r"\S+", **options) == [
        fold(each).split() for each in documents
    ]


@pytest.mark.parametrize("analyzer", ["char", "char_wb"])
@pytest.mark.parametrize("last", ["", "a\0 \0"])
def test_character_ngrams_are_those_of_the_folded_text(analyzer, last):
    documents, options = (
        [*awkward_documents(2000), last],
        {"analyzer": analyzer, "ngram_range": (1, 4)},
    )
    plain = CountVectorizer(preprocessor=Folding("unicode", True), **options).build_analyzer()
    assert tokens_of(documents, **options) == list(map(plain, documents))


@pytest.mark.parametrize(
    ("pattern", "is_scanned"),
    [
        *((each, True) for each in (r"[a-z]{3,}", r"(?u)\b\w\w+\b", r"[\w'-]+", r"\d\d*", r"\S+")),
        *((each, True) for each in (r"\b[a-z][a-z]+\b", r"\b[^\W\d_]{2,}\b", r"(?i)\b[A-Zé]+\b")),
        *((each, True) for each in (r"(?a)\b\w+\b", r"(?a)\b[\d]+\b", r"[^\s\].]+", r"\b\d+\b")),
        *((each, False) for each in (r"\b[\w']+\b", r"\b[a-z]+", r"[^.]+", r"\w*", r"\w{2,3}")),
        *((each, False) for each in (r"[a-z]\w+", r"\w+?", r"\b\S+\b", r"\w{0,}", r"(\w)\w+")),
    ],
)
def test_a_token_pattern_finds_what_re_finds(pattern, is_scanned):
    draw, fold = random.Random(0), Folding("unicode", True)
    documents = awkward_documents(500)
    documents += ["".join(draw.choices("abé1 _'.]ß…\xad", k=30)) for _ in range(500)]
    assert (as_runs(re.compile(pattern)) is not None) == is_scanned
    assert tokens_of(documents, token_pattern=pattern) == [
        re.findall(pattern, fold(each)) for each in documents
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
        ("학교 학교에서", {}, "학 교 학교 학 교 에 서 학교 교에 에서"),
        (normalize("NFD", "TV를 봐요"), {}, "tv 를 봐 요 봐요"),
        ("그리고 학교", {"stop_words": ["그리고"]}, "학 교 학교"),
        ("학교 학교에서", {"tokenizer": "sklearn"}, "학교 학교에서"),
        ("résumé re\u0301sume\u0301", {}, "résumé résumé"),
        ("Straße STRASSE İstanbul istanbul", {}, "strasse strasse istanbul istanbul"),
        ("ΟΔΟΣ οδος", {}, "οδοσ οδοσ"),
        ("vitamin D 👍", {}, "vitamin d 👍"),
        ("👍🏽👍❤\ufe0f🇫🇷🇩🇪👨\u200d👩👍\u200d", {}, "👍🏽 👍 ❤ 🇫🇷 🇩🇪 👨\u200d👩 👍"),
        ("co\xadop\u200berate \ufeffＡＢ", {}, "coop erate ab"),
        ("Acme™ Acme℠x №5 25℃ 5㎏ ℹ\ufe0fInfo", {}, "acme tm acme sm x no 5 25 c 5 kg i info"),
        ("1½ ①② 10²³ ¹2020 m² H₂O", {}, "1 1 2 1 2 10 23 1 2020 m2 h2o"),
        ("ⓗⓘ Ⓜ\ufe0fMetro ⼈人", {}, "hi m metro 人 人 人人"),
        ("محمدﷺ", {}, "محمد صلى الله عليه وسلم"),
        ("don´t a¨b ¯x", {}, "don t a b x"),
        ("don´t (½)", {"tokenizer": "whitespace"}, "don't (1⁄2)"),
        ("#\ufe0f\u20e3a1\ufe0f\u20e32\u20e33 １", {}, "#\u20e3 a 1\u20e3 2\u20e3 3 1"),
        ("#*\ufe0f\u20e3", {"tokenizer": "unicode+punctuation"}, "# *\u20e3"),
        (f"{ENGLAND}{SCOTLAND}🏴 a{ENGLAND[1:]}b", {}, [ENGLAND, SCOTLAND, "🏴", "ab"]),
        ("price\u200blist", {"analyzer": "char_wb", "ngram_range": (7, 7)}, [" price ", " list "]),
        ("می\u200cخواهم مي\u200c\u200cخواهم\u200c \u200c", PERSIAN_STEMS, "خواه خواه"),
        ("می\u200cخواهم", {**PERSIAN_STEMS, "tokenizer": str.split}, "خواه"),
        ("می\u200cشود آنها", {**PERSIAN_STEMS, "stop_words": ["میشود", "آن\u200cها"]}, ""),
        ("lichamelijk", {"language": "dutch_porter", "stem": True}, "licham"),
        ("٢٠٢٤ ۲۰۲۴ 2024", {"language": "arabic"}, "2024 2024 2024"),
        ("٢٠٢٤ ۲۰۲۴ 2024", {"language": "persian", "tokenizer": "sklearn"}, "2024 2024 2024"),
        ("२०२४", {"language": "hindi"}, "2024"),
        ("мой мои за\u0301мок café άλφα", {"strip_accents": "unicode"}, "мой мои замок cafe αλφα"),
        ("Łódź Đà Tromsø œuvre", {"strip_accents": "unicode"}, "lodz da tromso oeuvre"),
        ("Ħamrun Þórður ǣ ǿ ılık Ɗan", {"strip_accents": "ascii"}, "hamrun thordur ae o ilik dan"),
        ("ŁÓDŹ Æß", {"strip_accents": "unicode", "lowercase": False}, "LODZ AEss"),
        ("Łódź œuvre", {"strip_accents": "unicode", "tokenizer": "sklearn"}, "łodz œuvre"),
        ("Łódź œuvre", {}, "łódź œuvre"),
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


def test_no_sign_joins_the_words_beside_it():
    radicals = range(0x2E80, 0x2FE0)
    signs = [
        each
        for each in map(chr, range(0x80, 0x20000))
        if unicodedata.category(each)[0] in "SP" or unicodedata.category(each) == "No"
        if normalize("NFKC", each) not in (each, "_") and ord(each) not in radicals
    ]
    assert len(signs) > 1000
    for sign, tokens in zip(signs, tokens_of([f"a1{each}2b" for each in signs]), strict=True):
        assert (tokens[0], tokens[-1][-2:]) == ("a1", "2b"), sign


def test_the_first_revision_keeps_its_rules():
    text = f"Acme™ 1½ don´t #\ufe0f\u20e3 {ENGLAND} price\u200blist ٢ می\u200cخواهم"
    analyzer = TextOptions(language="persian").build_analyzer(revision=1)
    expected = "acmetm 11 2 don \u0301t \u20e3 🏴 pricelist ٢ میخواهم"
    assert " ".join(analyzer(text)) == " ".join(analyzer(text + " " * 2000)) == expected
    with pytest.raises(ValueError, match="revision"):
        TextOptions().build_analyzer(revision=folding.REVISION + 1)


@pytest.mark.parametrize("revision", [1, 2])
def test_earlier_revisions_keep_letters_with_strokes(revision):
    analyzer = TextOptions(strip_accents="unicode").build_analyzer(revision)
    assert analyzer("Łódź œuvre") == ["łodz", "œuvre"]


@pytest.mark.parametrize("version", ["1", "2"])
def test_earlier_models_read_korean_words_whole_until_they_are_fitted_anew(version, tmp_path):
    model = tw.load(Path(__file__).parents[1] / "io" / "saved" / version / "vectorizer.tw")
    for word in ("학교에서", "도서관에"):
        tw.save(model, tmp_path / "again.tw")
        model = tw.load(tmp_path / "again.tw").partial_fit([word], ["cat"])
        assert word in model.vocabulary_
        assert model.build_analyzer()(word) == [word]
    assert "학교" in model.fit(["학교에서", "cat"], [0, 1]).vocabulary_


@pytest.mark.parametrize(
    "marks", ["\u0301\u0316", "\u0301\uff9e", "\u0f73\u0344\u0316", "\u0301\xad\u0316"]
)
@pytest.mark.parametrize("rules", ["unicode", "sklearn"])
def test_long_runs_of_marks_reach_unicodedata_in_order(monkeypatch, marks, rules):
    """It sorts by insertion, so each mark out of place would cost the run's length."""
    text, fold = "й" + marks * 150 + "b", Folding(rules, True, "unicode")
    with monkeypatch.context() as patch:
        patch.setattr(folding, "_normalize", normalize)
        expected = fold(text)

    def checked(form, text):
        classes = [unicodedata.combining(part) for c in text for part in normalize("NFKD", c)]
        assert sum(a > b > 0 for a, b in pairwise(classes)) <= 1
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", checked)
    assert fold(text) == expected


@pytest.mark.parametrize("language", Stemmer.algorithms())
def test_every_installed_stemmer_is_a_language(monkeypatch, language):
    """Even one that came out after our list of languages."""
    monkeypatch.setattr("termweight.text.options.LANGUAGES", frozenset())
    words = ["running", "книгами", "maisons"]
    analyzer = tw.TermVectorizer(language=language, stem=True).build_analyzer()
    assert analyzer(" ".join(words)) == Stemmer.Stemmer(language).stemWords(words)


def test_each_distinct_word_is_stemmed_once(monkeypatch):
    asked = []

    class Recorder:
        def stemWord(self, word):
            asked.append(word)
            return word[0]

    monkeypatch.setattr(stemming, "snowball", lambda language: Recorder())
    monkeypatch.setattr(stemming, "FEW_WORDS", 0)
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
    monkeypatch.setattr(scanning, "_LONGEST_ENCODED", 7)
    assert (tw.TermVectorizer("tf|none", **options).fit_transform(documents) != whole).nnz == 0


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tokenizer": "unicode+punctuation", "ngram_range": (1, 2)},
        {"tokenizer": "sklearn", "token_pattern": r"\w+", "ngram_range": (2, 3)},
        {"analyzer": "char"},
        {"analyzer": "char_wb", "ngram_range": (1, 16)},
    ],
)
@pytest.mark.parametrize("opening", [None, 9])
def test_one_document_is_counted_as_in_a_batch(options, opening):
    most = counting.MOST_CHARACTERS
    documents = [*awkward_documents(400), "a\0b", "ΟΔΟΣ ΟΣΟ", "ab " * 4000]
    documents += [unit * (most + extra) for unit in "猫." for extra in (-4, -2, 0)]
    extractor = FeatureExtractor.from_options(TextOptions(**options), opening)
    terms = tw.TermVectorizer(**options).fit(documents[::2]).get_feature_names_out()
    terms = Vocabulary.from_strings(terms.tolist())
    together = extractor.count(documents, terms)
    alone = SparseRows.stack([extractor.count([each], terms) for each in documents], len(terms))
    assert len(together.data) > 20
    for name in ("indptr", "indices", "data"):
        assert getattr(alone, name).tolist() == getattr(together, name).tolist()
