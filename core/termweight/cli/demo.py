"""`termweight demo`."""

import typer

import termweight as tw
from termweight.cli.options import AsJson
from termweight.cli.printing import print_json, print_table, progress
from termweight.reports.tables import Table

_SHOWN = ("tf*idf", "sqrt_tf*igm")
_COMPARED = ("tf", "sublinear_tf*smooth_idf", "tf*chi2_max", "logtf*rf_max", *_SHOWN)
_TERMS_A_CLASS = 6


def demo(as_json: AsJson = False) -> None:
    """Weigh and classify SciPy's docstrings, under a few schemes."""
    with progress("Comparing") as advance:
        from termweight.io.docstrings import scipy_docstrings

        texts, labels = scipy_docstrings()
        heaviest = {scheme: _heaviest_terms(scheme, texts, labels) for scheme in _SHOWN}
        comparison = tw.compare(texts, labels, _COMPARED, progress=advance)
    if as_json:
        print_json({"heaviest_terms": heaviest, "comparison": comparison.to_dict()})
        return
    typer.echo(f"The opening paragraphs of {len(texts):,} SciPy docstrings, by subpackage.\n")
    for scheme, classes in heaviest.items():
        rows = [(label, ", ".join(terms)) for label, terms in classes.items()]
        print_table(Table(("class", f"heaviest terms under {scheme}"), rows, "<<"))
        typer.echo()
    print_table(comparison.tables()[0])
    typer.echo("\nNext, on your own documents: termweight compare FILE")


def _heaviest_terms(scheme: str, texts: list[str], labels: list[str]) -> dict[str, list[str]]:
    """The terms with the most weight in all of each class's documents, stop words aside."""
    import numpy as np

    vectorizer = tw.TermVectorizer(scheme, stop_words="english", min_length=2)
    weights, terms = vectorizer.fit_transform(texts, labels), vectorizer.get_feature_names_out()
    totals = {label: np.equal(labels, label) @ weights for label in dict.fromkeys(labels)}
    return {
        label: terms[np.argsort(-total, kind="stable")[:_TERMS_A_CLASS]].tolist()
        for label, total in totals.items()
    }
