"""`termweight train`."""

from typing import Annotated

import termweight as tw
from termweight.cli.files import check_outputs, open_reported
from termweight.cli.options import (
    FILE_HELP,
    AsJson,
    Keywords,
    Seed,
    argument,
    file_options,
    given,
    option,
    with_options,
)
from termweight.cli.printing import echo, print_json, progress
from termweight.cli.vectorizing import make_vectorizer, vectorizer_options, word_files


@with_options(reading=file_options, options=vectorizer_options)
def train(
    file: Annotated[str, argument(FILE_HELP, "FILE")],
    *,
    output: Annotated[str, option("Where to save the model.", "MODEL", "--output", "-o")],
    schemes: Annotated[
        list[str] | None,
        option("Repeat it to combine several. Default: auto.", "SCHEME", "--scheme", "-s"),
    ] = None,
    seed: Seed = None,
    as_json: AsJson = False,
    reading: Keywords,
    options: Keywords,
) -> None:
    """Train a classifier, and save it."""
    check_outputs([output], [file, *word_files(options).values()])
    is_auto = not schemes or [each.strip().lower() for each in schemes] == ["auto"]
    parsed = None if is_auto else [tw.parse(each) for each in schemes or ()]
    corpus = open_reported(file, reading)
    with progress("Training"):
        texts, labels = corpus.read()
        settings = given(scheme=parsed, random_state=seed)
        classifier = tw.TermClassifier(vectorizer=make_vectorizer(options), **settings)
        tw.save(classifier.fit(texts, labels), output)
    classes = classifier.classes_.tolist()
    if as_json:
        fields = ("terms", "scheme", "weight")
        members = [dict(zip(fields, each, strict=True)) for each in classifier.members_]
        print_json(
            {"n_documents": len(texts), "classes": classes, "members": members, "file": output}
        )
    else:
        echo(f"Trained on {len(texts):,} documents in {len(classes):,} classes. Wrote {output}")
