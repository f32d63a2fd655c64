import csv
import html
import json
import shutil
import subprocess
import sys
from importlib import import_module
from unittest import mock
from xml.etree import ElementTree

import matplotlib
import pytest
from corpora import labelled_texts
from markdown_it import MarkdownIt

import termweight as tw
from termweight.reports.tables import latex_text

AWKWARD = [
    "=1+1",
    "a_b%",
    "<b>",
    "[red]",
    "$x$",
    r"$\nosuch$",
    "*a* _b_ `c` [d](e)",
    "x\\|y&amp;#~",
]
SCHEME = "sublinear_tf*idf^0.5|l1"


@pytest.fixture(scope="module")
def comparison():
    return tw.compare(*labelled_texts(), [SCHEME, "tf*or"], {"=$nb$": "naive_bayes"}, 3)


@pytest.fixture(scope="module")
def ranking(comparison):
    return tw.Ranking(dict.fromkeys(AWKWARD, comparison))


def test_the_table_gives_scores_in_percent(comparison):
    result = comparison.result(SCHEME)
    (line,) = (line for line in str(comparison).splitlines() if line.startswith(SCHEME))
    for cell in (f"{100 * result.accuracy:.2f}", f"{100 * result.difference:+.2f}"):
        assert cell in line.split()


def test_json_and_csv_hold_the_unrounded_results(comparison):
    rows = list(csv.DictReader(comparison.to_csv().splitlines()))
    objects = json.loads(comparison.to_json())["results"]
    for result, row, loaded in zip(comparison.results[:2], rows, objects, strict=False):
        assert float(row["accuracy"]) == loaded["accuracy"] == result.accuracy
        assert float(row["accuracy_low"]) == loaded["accuracy_interval"][0]
    assert (rows[2]["accuracy"], objects[2]["accuracy"]) == ("", None)


def test_names_stay_text_in_csv_json_and_the_terminal(ranking):
    rows = list(csv.DictReader(ranking.to_csv().splitlines()))
    assert (rows[0]["corpus"], rows[0]["classifier"]) == ("'=1+1", "'=$nb$")
    assert list(json.loads(ranking.to_json())["corpora"]) == AWKWARD
    assert all(name in str(ranking) for name in AWKWARD)


def test_names_stay_text_in_markdown_and_html(ranking):
    markdown = MarkdownIt().enable("table").render(ranking.to_markdown())
    for page in (markdown, ranking.to_html()):
        assert all(f">{html.escape(name)}</th>" in page for name in AWKWARD)
    assert f"<code>{SCHEME}</code>" in markdown
    assert r"\$x\$" in ranking.to_markdown()


def test_latex_escapes():
    assert latex_text("a_b% $x$ --") == r"a\_b\% \$x\$ -{}-"
    assert latex_text("<\\|^") == r"\textless{}\textbackslash{}\textbar{}\textasciicircum{}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles(comparison, ranking, tmp_path):
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    source = "\n".join([start, comparison.to_latex(), ranking.to_latex(), r"\end{document}"])
    (tmp_path / "paper.tex").write_text(source)
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_names_stay_text_in_plots(comparison, ranking, tmp_path):
    for report, names in [(comparison, [SCHEME, "=$nb$"]), (ranking, AWKWARD)]:
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            report.write(tmp_path / "plot.svg")
        assert set(names) <= set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())


def test_the_plot_draws_each_interval(comparison):
    drawn = [list(line.get_xdata()) for line in comparison.plot().axes[0].lines]
    assert [100 * bound for bound in comparison.result(SCHEME).difference_interval] in drawn


def test_only_plots_need_matplotlib(monkeypatch):
    monkeypatch.setattr(tw, "evaluation", sys.modules["termweight.evaluation"])
    with mock.patch.dict(sys.modules):
        for name in list(sys.modules):
            if name.startswith(("matplotlib", "termweight.evaluation", "termweight.reports")):
                del sys.modules[name]
        sys.modules["matplotlib"] = None
        compare = import_module("termweight.evaluation.compare").compare
        comparison = compare(*labelled_texts(), [], "centroid", 2)
        assert "tf*idf" in comparison.to_latex()
        with pytest.raises(ImportError, match="plot extra"):
            comparison.plot()


def test_plots_do_without_pyplot(comparison, ranking, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    assert [each.plot().canvas.manager for each in (comparison, ranking)] == [None, None]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.txt", b"120 documents"),
        ("a.CSV", b"scheme,"),
        ("a.json", b"{"),
        ("a.md", b"120 documents"),
        ("a.tex", b"% Needs"),
        ("a.html", b"<div"),
        ("a.png", b"\x89PNG"),
        ("a.pdf", b"%PDF"),
    ],
)
def test_the_suffix_chooses_the_format(comparison, tmp_path, name, start):
    comparison.write(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_failed_write_leaves_the_old_file(comparison, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "termweight.reports.figures", None)
    for name, error in [("old.xlsx", ValueError), ("old.png", ImportError)]:
        (tmp_path / name).write_text("old")
        with pytest.raises(error):
            comparison.write(tmp_path / name)
        assert (tmp_path / name).read_text() == "old"


def test_a_row_is_found_by_any_spelling_or_the_choices_are_named(comparison):
    assert comparison.result("IDF · TF").is_baseline
    with pytest.raises(ValueError, match="was not compared"):
        comparison.result("binary")
    with pytest.raises(ValueError, match=r"among: =\$nb\$"):
        comparison.result(SCHEME, "svm")
