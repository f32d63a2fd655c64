"""The word-length paper's protocol, on any labelled Arabic corpus.

    python docs/examples/word_length.py CORPUS [--stop-words FILE]

The paper discards short words, multiplies TF-IDF by (ln length)^3, or does both, and then takes
the nearest training document after LSI. It reports the rank that is best on the test set. This
also reports the rank that is best on a fifth of the training set, which is the fair figure.
"""

import argparse
from pathlib import Path

from sklearn.model_selection import ShuffleSplit, train_test_split

import termweight as tw
from termweight.evaluation.classifiers import RankSweep
from termweight.io.corpus import read_corpus

SWEEP = RankSweep(range(10, 101))
# For each shortest word that is kept, the schemes and what the treatment is called.
# The limits are the paper's best: 4 letters for discarding alone, and 3 with reweighting.
# The paper describes no normalising of rows before LSI.
TREATMENTS = {
    2: {"tf*idf|none": "baseline", "tf*idf*wordlen|none": "reweighted"},
    5: {"tf*idf|none": "short words discarded"},
    4: {"tf*idf*wordlen|none": "both"},
}


def fold_alef(text):
    """The paper folds these two forms and leaves آ, which `language="arabic"` would fold too."""
    return text.replace("أ", "ا").replace("إ", "ا")


def protocol(train_texts, test_texts, train_labels, test_labels, stop_words=()):
    """For each treatment, the test result at the rank chosen on test, and on validation."""
    train_texts, test_texts = (list(map(fold_alef, texts)) for texts in (train_texts, test_texts))
    for min_length, treatments in TREATMENTS.items():
        vectorizer = tw.TermVectorizer(
            token_pattern=r"[^\W\d_]+",  # letters only
            stop_words=list(map(fold_alef, stop_words)) or None,
            min_length=min_length,
            min_df=25,
        )
        options = {"vectorizer": vectorizer, "baseline": next(iter(treatments))}
        tested, validated = (
            tw.compare(train_texts, train_labels, treatments, SWEEP, **options, **split)
            for split in (
                {"test": (test_texts, test_labels), "confidence": 0.9},
                {"cv": ShuffleSplit(1, test_size=0.2, random_state=0)},
            )
        )
        for scheme, name in treatments.items():
            chosen = best_rank(validated, scheme).classifier
            yield name, best_rank(tested, scheme), tested.result(scheme, chosen)


def best_rank(comparison, scheme):
    results = (each for each in comparison.results if each.scheme == scheme)
    return max(results, key=lambda each: each.accuracy)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", help="a file or folder in any format that termweight reads")
    parser.add_argument("--stop-words", type=Path, help="a UTF-8 file of words to leave out")
    arguments = parser.parse_args()
    stop_words = arguments.stop_words.read_text("utf-8-sig").split() if arguments.stop_words else ()
    texts, labels = read_corpus(arguments.corpus)
    split = train_test_split(texts, labels, test_size=0.3, random_state=0, stratify=labels)
    print(f"{'':24}{'rank chosen on test':26}rank chosen on validation")
    for name, *results in protocol(*split, stop_words):
        cells = (f"{each.accuracy:.2%} {each.classifier}".ljust(26) for each in results)
        print(f"{name:24}{''.join(cells)}".rstrip())


if __name__ == "__main__":
    main()
