"""Measure the schemes on a folder of corpora, and write the results pages' tables and images.

python tests/benchmarks/results.py CORPORA [--part NAME] [--cache FOLDER]
"""

import argparse
import pickle
import re
import runpy
import statistics
from functools import partial
from pathlib import Path

import attrs
from corpus_folder import read
from PIL import Image

import termweight as tw
from termweight.evaluation.significance import holm
from termweight.reports.report import p_text, percent, points
from termweight.reports.tables import Table, as_markdown

DOCS = Path(__file__).parents[2] / "docs"
CORPORA = """
    20ng r8 r52 reuters90 webkb sanad_khaleej_7k ant_arabic polarity2 mr sms_spam trec banking77
    clinc150
""".split()  # noqa: SIM905
ARABIC = ("sanad_khaleej_7k", "ant_arabic")
SURVEY = """
    tf tf*idf tf*pidf tf*widf tf*midf mtf mtf*idf tf*missing_idf mtf*missing_idf tf*chi2 ntf*cc
    tf*ig tf*or tf*gr tf*bns tf*rf tf*mi tf*miusv tf*delta_idf tf*igm sqrt_tf*igm tf*icf
    tf*icf_based tf*ite tf*idfec tf*idfec_based sw_tf*sw sublinear_tf*trr ntf*prob logtf*rf_max
""".split()  # noqa: SIM905
OTHERS = """
    sublinear_tf*smooth_idf bm25_tf*bm25_idf binary*nb sublinear_tf*rf sublinear_tf*bdc
    sqrt_tf*igm_imp sqrt_tf*mono binary*idf(base=2)*qf*smooth_icf
    sublinear_tf*smooth_idf^0.5*igm^0.5
""".split()  # noqa: SIM905
# A comparison of their own, with three schemes of the first to measure them by.
FURTHER = """
    tf*idf sublinear_tf*smooth_idf tf*icf tf*smooth_icf tf*idf(plus=1)*icf(plus=1) tf*iadf
    tf*idf*cred tf*fightin_words tf*ctfidf tf*fisher tf*signed_ig tf*eccd tf*vrf sqrt_tf*idfc_rf
    logtf*conf_max
""".split()  # noqa: SIM905
FURTHER_CLAIMS = [
    ("survey", "tf*smooth_icf", "tf*idf"),
    ("control", "tf*smooth_icf", "tf*icf"),
    ("Ren and Sohrab", "tf*idf(plus=1)*icf(plus=1)", "tf*idf"),
    ("Kim and Zhang", "tf*idf*cred", "tf*idf"),
]
# Who reports that the first scheme beats the second. The last rows hold the local factor still.
CLAIMS = [
    ("Lan", "tf*rf", "tf*chi2"),
    ("Lan", "tf*rf", "tf*ig"),
    ("Chen", "tf*igm", "tf*idf"),
    ("Chen", "tf*igm", "tf*rf"),
    ("Chen", "sqrt_tf*igm", "tf*idf"),
    ("Chen", "sqrt_tf*igm", "tf*rf"),
    ("Xuan and Quang", "logtf*rf_max", "tf*rf"),
    ("Ko", "sublinear_tf*trr", "tf*rf"),
    ("Ko", "sublinear_tf*trr", "tf*delta_idf"),
    ("survey", "tf*icf", "tf*idf"),
    ("survey", "tf*idfec", "tf*idf"),
    ("survey", "tf*idfec_based", "tf*idf"),
    ("control", "sublinear_tf*rf", "tf*rf"),
    ("control", "sublinear_tf*trr", "sublinear_tf*rf"),
]


def for_classifier(scheme, classifier):
    """The SVM has one model per class, as in the papers. kNN has one space, so scores pool."""
    parsed = tw.parse(scheme)
    if classifier == "knn":
        parts = [
            attrs.evolve(part, pooling="max") if part.stays_per_class else part
            for part in parsed.global_parts
        ]
        parsed = attrs.evolve(parsed, global_parts=parts)
    return str(parsed)


def cached(folder, name, compute):
    if folder is None:
        return compute()
    path = folder / f"{name}.pickle"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())


def on_standard_split(corpus, **options):
    train_texts, test_texts, train_labels, test_labels = corpus().split()
    test = test_texts, test_labels
    return tw.compare(train_texts, train_labels, test=test, n_jobs=1, **options)


def measure(corpus, classifier, schemes, claims):
    """The comparison of all the schemes, and the result that tests each claim."""
    spell = partial(for_classifier, classifier=classifier)
    comparison = on_standard_split(corpus, schemes=map(spell, schemes), classifiers=classifier)
    against = {loser: comparison.against(spell(loser)) for loser in {c[2] for c in claims}}
    return comparison, [against[loser].result(spell(winner)) for _, winner, loser in claims]


def claims_table(claims, tests):
    """`tests` has, for each classifier and corpus, a result for each claim."""
    rows = [[f"{winner} > {loser}", source] for source, winner, loser in claims]
    header = ["claim", "by"]
    for classifier, by_corpus in tests.items():
        header += [f"{classifier}: median gain", "ahead / behind", "significantly"]
        for row, results in zip(rows, zip(*by_corpus, strict=True), strict=True):
            gains = [each.difference for each in results]
            p_values = holm([each.p_value for each in results])
            proven = [gain for gain, p in zip(gains, p_values, strict=True) if p < 0.05]
            row += [points(statistics.median(gains)), tally(gains), tally(proven)]
    return as_markdown(Table(header, rows, "<<", is_code=True))


def tally(gains):
    return f"{sum(gain > 0 for gain in gains)} / {sum(gain < 0 for gain in gains)}"


def word_length_table(outcomes):
    header = ["scheme", "corpus", "treatment", "rank on test", "accuracy"]
    header += ["rank on validation", "accuracy", "90% CI"]
    rows = []
    for corpus, treatments in outcomes.items():
        for name, *results in treatments:
            row = [results[0].scheme, corpus, name]
            for result in results:
                row += [re.search(r"\d+", result.classifier)[0], percent(result.accuracy)]
            rows.append([*row, f"[{', '.join(map(percent, results[1].accuracy_interval))}]"])
    return as_markdown(Table(header, rows, "<<<", is_code=True))


def ranks_table(ranking, part, classifier):
    """Without the ranking's notes on each warning."""
    (test,) = ranking.friedman.values()
    grid = ranking.to_markdown().split("\n\n")[1]
    if classifier == "knn":
        grid = without_scores(grid, has_heat_map=part == "survey")
    return f"{grid}\n\nFriedman's test: χ² = {test.statistic:.1f}, p {p_text(test.p_value)}.\n"


def without_scores(grid, *, has_heat_map):
    """The ranks alone, after the baseline's scores if a heat map prints the gains over them."""
    rows = [line.strip("| ").split(" | ") for line in grid.splitlines()]
    baseline = [*rows[:2], *(row for row in rows if row[0] == "`tf*idf`")]
    tables = [[row[:1] + row[4:] for row in baseline]] if has_heat_map else []
    tables.append([row[:4] for row in rows])
    return "\n\n".join("\n".join(f"| {' | '.join(row)} |" for row in each) for each in tables)


def save_small(report, name):
    path = DOCS / "images" / name
    report.write(path)
    Image.open(path).convert("RGB").quantize(256).save(path)


def fill_in(tables):
    """Put each table between its marks, on whichever page has them."""
    for page in (DOCS / "results.md", DOCS / "result-tables.md"):
        text = page.read_text(encoding="utf-8")
        for name, table in tables.items():
            before, start, rest = text.partition(f"<!-- {name} -->\n")
            if start:
                text = f"{before}{start}\n{table}\n{rest[rest.index('<!-- end -->') :]}"
        page.write_text(text, encoding="utf-8")


def rank_schemes(part, schemes, claims, corpora, remember):
    """Write the part's tables, and return its ranking with each classifier."""
    rankings, tests = {}, {}
    for classifier in ("svm", "knn"):
        measured = {}
        for name, corpus in corpora.items():
            print(part, classifier, name, flush=True)
            compute = partial(measure, corpus, classifier, schemes, claims)
            measured[name] = remember(f"{part}-{classifier}-{name}", compute)
        rankings[classifier] = tw.Ranking({name: found[0] for name, found in measured.items()})
        tests[classifier] = [results for _, results in measured.values()]
    fill_in({f"{part} {name}": ranks_table(each, part, name) for name, each in rankings.items()})
    fill_in({f"{part} claims": claims_table(claims, tests)})
    return rankings


def survey(corpora, remember):
    rankings = rank_schemes("survey", SURVEY + OTHERS, CLAIMS, corpora, remember)
    for classifier, ranking in rankings.items():
        save_small(ranking, f"heat-map-{classifier}.png")
    save_small(remember("defaults", partial(on_standard_split, corpora["20ng"])), "differences.png")


def word_length(corpora, remember):
    protocol = runpy.run_path(str(DOCS / "examples" / "word_length.py"))["protocol"]

    def treat(name):
        print("word length", name, flush=True)
        return list(protocol(*corpora[name]().split()))

    outcomes = {name: remember(f"word-length-{name}", partial(treat, name)) for name in ARABIC}
    fill_in({"word length": word_length_table(outcomes)})


PARTS = {
    "survey": survey,
    "further": partial(rank_schemes, "further", FURTHER, FURTHER_CLAIMS),
    "word-length": word_length,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path, help="a folder of NAME.jsonl.gz")
    parser.add_argument("--part", choices=PARTS, action="append", help="by default, all of them")
    parser.add_argument("--cache", type=Path, help="a folder of your own, to resume a run from")
    arguments = parser.parse_args()
    corpora = {name: partial(read, arguments.corpora, name) for name in CORPORA}
    for part in arguments.part or PARTS:
        PARTS[part](corpora, partial(cached, arguments.cache))


if __name__ == "__main__":
    main()
