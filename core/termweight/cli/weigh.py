"""`termweight weigh`."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from termweight.cli.files import check_outputs, open_reported, open_test_set
from termweight.cli.options import (
    FILE_HELP,
    AsJson,
    Keywords,
    argument,
    file_options,
    given,
    option,
    term_options,
    vectorizer_parameters,
    with_options,
    word_files,
)
from termweight.cli.printing import echo, note, print_json, progress


@with_options(reading=file_options, options=term_options)
def weigh(
    file: Annotated[str, argument(FILE_HELP, "FILE")],
    *,
    output: Annotated[str, option("Ends in .npz or .svm.", "FILE", "--output", "-o")],
    scheme: Annotated[
        str | None, option("Default: sublinear_tf*smooth_idf.", "SCHEME", "--scheme", "-s")
    ] = None,
    fit_on: Annotated[
        str | None, option("Take terms and statistics from this training set instead.", "FILE")
    ] = None,
    as_json: AsJson = False,
    reading: Keywords,
    options: Keywords,
) -> None:
    """Write the matrix of weights, with its terms and labels beside it.

    To .svm it reads FILE twice and holds one batch at a time, so FILE may be larger than memory.
    """
    from termweight.fitting.config import VectorizerConfig
    from termweight.fitting.state import VectorizerState
    from termweight.io.matrices import output_paths, write_weights
    from termweight.io.readers.labels import class_names

    paths = output_paths(output)
    check_outputs(paths, [file, fit_on, *word_files(options).values()])
    config = VectorizerConfig.from_parameters(vectorizer_parameters(options) | given(scheme=scheme))
    supervised = any(each.needs_labels for each in config.requirements().schemes)
    training = open_reported(fit_on or file, reading, supervised or "optional")
    corpus = open_test_set(file, training, reading, "optional") if fit_on else training
    n_empty = 0

    def counting_empty_rows(blocks: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
        nonlocal n_empty
        for weights, labels in blocks:
            n_empty += int((weights.indptr[1:] == weights.indptr[:-1]).sum())
            yield weights, labels

    with progress("Weighing"):
        classes: set[str] = set()
        state = VectorizerState.empty(config)
        for texts, labels in training.batches():
            state = state.partial_fit(texts, labels)
            classes.update(class_names(set(labels or ())))
        if fit_on and output.lower().endswith(".svm"):
            unseen = set(class_names({y for _, y in corpus if y is not None})) - classes
            if unseen and classes:
                note(
                    f"Warning: the training set lacks the class {min(unseen)!r}, so the classes' "
                    "numbers may differ from those in its own .svm file. See the table of classes."
                )
            classes |= unseen
        blocks = ((state.transform(texts, config.n_jobs), y) for texts, y in corpus.batches())
        terms = list(state.terms)
        n_rows, n_terms = write_weights(output, counting_empty_rows(blocks), terms, classes)
    files = list(map(str, paths))
    if as_json:
        sizes = {"n_documents": n_rows, "n_terms": n_terms, "n_empty_rows": n_empty}
        print_json({"scheme": str(config.scheme), **sizes, "files": files})
        return
    empty = f" Empty rows: {n_empty:,}." if n_empty else ""
    echo(f"{n_rows:,} documents by {n_terms:,} terms, under {config.scheme}.{empty}")
    for each in files:
        echo(f"Wrote {each}")
