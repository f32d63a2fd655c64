"""The vectoriser's options as flags."""

from pathlib import Path
from typing import Annotated

import termweight as tw
from termweight.cli.options import Keywords, given, option
from termweight.text.stop_words import STOP_LISTS


def vectorizer_options(
    analyzer: Annotated[str | None, option("word (default), char or char_wb.", "NAME")] = None,
    tokenizer: Annotated[
        str | None, option("unicode (default), unicode+punctuation, sklearn or whitespace.", "NAME")
    ] = None,
    ngram_range: Annotated[
        tuple[int, int] | None, option("1 2 takes words and pairs of words.", "LOW HIGH")
    ] = None,
    token_pattern: Annotated[str | None, option("What a word looks like.", "REGEX")] = None,
    lowercase: Annotated[
        bool | None, option("Fold letter case (default).", None, "--lowercase/--no-lowercase")
    ] = None,
    strip_accents: Annotated[str | None, option("unicode or ascii.", "NAME")] = None,
    stop_words: Annotated[
        str | None, option("function_words, english, or a UTF-8 file of one word a line.", "FILE")
    ] = None,
    language: Annotated[
        str | None, option("Merges its letter forms, and chooses the stemmer.", "NAME")
    ] = None,
    stem: Annotated[bool, option("Stem words. Needs --language.", None, "--stem")] = False,
    min_length: Annotated[int | None, option("Drop shorter words.", "N")] = None,
    min_df: Annotated[
        str | None, option("Drop terms in fewer documents: a number, or a share like 0.01.", "N")
    ] = None,
    max_df: Annotated[
        str | None, option("Drop terms in more documents: a number, or a share like 0.9.", "N")
    ] = None,
    max_features: Annotated[int | None, option("Keep only this many terms.", "N")] = None,
    select: Annotated[
        str | None, option("Ranks the terms to keep, like chi2_max. Default: count.", "FACTOR")
    ] = None,
    vocabulary: Annotated[
        Path | None, option("Fixed columns: a UTF-8 file of one term a line.", "FILE")
    ] = None,
    pos_label: Annotated[
        str | None, option("The class whose scores a per-class factor takes.", "LABEL")
    ] = None,
    dtype: Annotated[str | None, option("float64 (default) or float32.", "NAME")] = None,
    n_jobs: Annotated[int | None, option("How many cores to use.", "N")] = None,
) -> Keywords:
    """Keywords for `vectorizer_parameters`."""
    return given(
        analyzer=analyzer,
        tokenizer=tokenizer,
        ngram_range=ngram_range,
        token_pattern=token_pattern,
        lowercase=lowercase,
        strip_accents=strip_accents,
        stop_words=stop_words
        if stop_words is None or stop_words in STOP_LISTS
        else Path(stop_words),
        language=language,
        stem=stem or None,
        min_length=min_length,
        min_df=_count_or_share(min_df, "--min-df"),
        max_df=_count_or_share(max_df, "--max-df"),
        max_features=max_features,
        select=select,
        vocabulary=vocabulary,
        pos_label=pos_label,
        dtype=dtype,
        n_jobs=n_jobs,
    )


def word_files(options: Keywords) -> dict[str, Path]:
    return {name: value for name, value in options.items() if isinstance(value, Path)}


def vectorizer_parameters(options: Keywords) -> Keywords:
    """The options, with each file of words read."""
    return options | {name: _word_list(path) for name, path in word_files(options).items()}


def make_vectorizer(options: Keywords) -> tw.TermVectorizer:
    return tw.TermVectorizer(**vectorizer_parameters(options))


def _word_list(path: Path) -> list[str]:
    try:
        with open(path, encoding="utf-8-sig") as lines:
            return [line.strip() for line in lines if line.strip()]
    except UnicodeDecodeError:
        raise ValueError(f"{path}: this is not UTF-8 text. Save the list as UTF-8.") from None


def _count_or_share(value: str | None, flag: str) -> float | None:
    if value is None:
        return None
    try:
        return int(value) if value.isdecimal() else float(value)
    except ValueError:
        raise ValueError(
            f"{flag} takes a number of documents, or a share such as 0.5, not {value!r}."
        ) from None
