"""Curves, and tables as papers print them."""

import shutil
import subprocess

import numpy as np
import pytest
from corpora import labelled_texts
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score, matthews_corrcoef
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import termweight as tw
from termweight.evaluation.classifiers import RankSweep

TEXTS, LABELS = labelled_texts()


@pytest.fixture(scope="module")
def by_features():
    classifiers = ["centroid", "naive_bayes"]
    return tw.compare(TEXTS, LABELS, ["tf", "tf*or"], classifiers, 2, n_features=[20, 5, None])


def curves(axes):
    return {line.get_label(): line.get_xydata().T.tolist() for line in axes.lines}


def test_curves_have_a_line_for_each_scheme_and_a_panel_for_each_classifier(by_features):
    panels = by_features.plot().axes
    assert [axes.get_title() for axes in panels] == ["centroid", "naive_bayes"]
    assert list(curves(panels[0])) == ["tf*idf", "tf", "tf*or"]
    xs, ys = curves(panels[1])["tf"]
    assert xs[:2] == [5, 20]
    assert ys == [100 * by_features.result("tf", "naive_bayes", n).score for n in (5, 20, None)]
    assert panels[0].get_xticklabels()[-1].get_text() == "all"
    assert len(by_features.plot(kind="differences").axes) == 6


@pytest.mark.parametrize(
    ("x", "arguments", "values"),
    [
        ("k", {"classifiers": ["knn(k=9)", "knn(k=1)"]}, [1, 9]),
        ("rank", {"classifiers": RankSweep([2, 4, 6])}, [2, 4, 6]),
        ("C", {"classifiers": {"soft": LinearSVC(C=0.1), "usual": LinearSVC()}}, [0.1, 1]),
        ("lam", {"schemes": ["tf*igm(lam=3)", "tf*igm", "tf*igm(lam=9)"]}, [3, 7, 9]),
        ("train_size", {"train_sizes": [10, 30]}, [10, 30]),
    ],
)
def test_what_varies_is_the_default_x(x, arguments, values):
    options = {"schemes": "tf*igm", "classifiers": "centroid", "cv": 2} | arguments
    comparison = tw.compare(TEXTS, LABELS, **options)
    (default,), (named,) = comparison.plot().axes, comparison.plot(x=x).axes
    assert curves(default) == curves(named)
    assert curves(default)["tf*igm"][0] == values
    assert comparison.table().to_dict()["header"] == ["scheme", *map(str, values)]


def test_competitors_keep_their_names_unless_a_curve_is_asked_for():
    competitors = {name: TfidfVectorizer(min_df=n) for name, n in [("few", 9), ("many", 1)]}
    comparison = tw.compare(TEXTS, LABELS, [], "centroid", 2, competitors=competitors)
    assert "few" in [each.get_text() for each in comparison.plot().axes[0].get_yticklabels()]
    assert curves(comparison.plot("min_df").axes[0])["few / many"][0] == [1, 9]


def test_a_wrong_choice_names_the_right_ones(by_features):
    with pytest.raises(ValueError, match="x must be one of n_features"):
        by_features.plot(x="k")
    with pytest.raises(ValueError, match="columns must be one of classifier, class, n_features"):
        by_features.table("corpus")
    with pytest.raises(ValueError, match="label takes"):
        by_features.to_latex(label="a}b")
    with pytest.raises(ValueError, match="these don't"):
        tw.compare(TEXTS, LABELS, [], "centroid", 2).plot(x="n_features")


def test_a_papers_table_has_the_best_of_each_block_in_bold(by_features):
    (table,) = by_features.table(spread=False).tables()
    assert table.header == ["scheme", "classifier", "5", "20", "all"]
    assert table.rows[5] == ["tf*or", "naive_bayes", "n/a", "n/a", "n/a"]
    for classifier in ("centroid", "naive_bayes"):
        best = next(r for r in by_features.results if r.setting == (classifier, 20, None))
        bold = {
            table.rows[r][3] for r, c in table.bold if c == 3 and table.rows[r][1] == classifier
        }
        assert bold == {f"{100 * best.score:.2f}"}
    assert by_features.table("classifier").to_dict()["header"][1:3] == ["features", "centroid"]
    f1 = by_features.result("tf*idf", "centroid", 20).by_class["class 0"].f1
    assert by_features.table("class").to_records()[0]["class 0"] == f"{100 * f1:.2f}"


@pytest.fixture(scope="module")
def ranking():
    texts, labels = ["x x x x y", "x y y y y"] * 20, ["a", "b"] * 20
    comparison = tw.compare(
        texts,
        labels,
        ["tf"],
        test=(texts, labels),
        baseline="binary",
        competitors={"[a_`": "binary"},
    )
    return tw.Ranking({"one": comparison, "two & 50%": comparison})


def test_latex_has_bold_marks_a_caption_and_a_label(ranking):
    latex = ranking.to_latex(caption="F1 & more", label="tab:f1", spread=False)
    assert r"\texttt{tf} & \textbf{100.00}\rlap{$^\uparrow$} &" in latex
    assert r"\texttt{binary} & 50.00 & 50.00 & 2.50 \\" in latex
    assert r"\caption{F1 \& more. The best are in bold. $\uparrow$" in latex
    assert r"\label{tab:f1}" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_paper_tables_compile(by_features, ranking, tmp_path):
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    tables = by_features.to_latex(label="a:b_c"), by_features.to_latex("class"), ranking.to_latex()
    (tmp_path / "paper.tex").write_text("\n".join([start, *tables, r"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_a_ranking_draws_curves_for_each_corpus(by_features):
    panels = tw.Ranking({"a": by_features, "b": by_features}).plot(x="n_features").axes
    assert [axes.get_title() for axes in panels[1:3]] == ["a, naive_bayes", "b, centroid"]


def test_the_heat_maps_colours_reach_its_values(ranking):
    norm = ranking.plot().axes[0].images[0].norm
    assert (norm.vmin, norm.vmax) == (-50, 50)


def test_a_tall_latex_table_goes_on_in_further_floats_between_its_blocks():
    rows = [[f"row{number}"] for number in range(120)]
    table = tw.Table(["name"], rows, title="Scores", rules={15, 30, 45, 60})
    floats = tw.TableReport(table).to_latex(label="tab:a").split(r"\end{table}")[:-1]
    assert [each.count("row") for each in floats] == [30, 30, 32, 28]
    assert [each.count(r"\label") for each in floats] == [1, 0, 0, 0]
    assert [each.count(r"\midrule") for each in floats] == [2, 2, 1, 1]
    assert r"\caption{Scores (continued).}" in floats[1]


def test_a_class_that_no_scheme_finds_has_no_best_score():
    comparison = tw.compare(["a x", "a y", "b z", "b w", "c"], list("aabbc"), "tf", cv=2)
    (table,) = comparison.table("class").tables()
    assert {table.header[column] for _, column in table.bold} == {"a", "b"}


def test_a_panel_says_that_it_has_all_features_where_others_have_fewer(by_features):
    titles = [axes.get_title() for axes in by_features.plot(kind="differences").axes]
    assert all(title.endswith(" features") for title in titles)
    assert titles[-1].endswith(", all features")


def test_scores_have_their_spread_in_tables_and_as_bands(by_features):
    result = by_features.result("tf", "centroid", 5)
    score, spread = 100 * result.score, 100 * np.std(result.fold_scores["accuracy"], ddof=1)
    assert spread > 0
    assert by_features.table().to_records()[1]["5"].split() == [
        f"{score:.2f}",
        "±",
        f"{spread:.2f}",
    ]
    corners = by_features.plot().axes[0].collections[1].get_paths()[0].vertices
    assert sorted({y for x, y in corners if x == 5}) == pytest.approx(
        [score - spread, score + spread]
    )
    assert not by_features.plot(spread=False).axes[0].collections
    assert "±" not in str(by_features.table(spread=False))


def test_one_test_set_has_the_spread_of_a_bootstrap(ranking):
    spread = ranking.comparisons["one"].result("binary").spread("accuracy")
    assert spread == pytest.approx((0.5 * 0.5 / 40) ** 0.5, rel=0.15)


def test_numeric_columns_have_a_spanning_header_that_names_the_selector(by_features):
    vectorizer = tw.TermVectorizer(select="chi2_max")
    chosen = tw.compare(TEXTS, LABELS, [], cv=2, vectorizer=vectorizer, n_features=[5, 20])
    assert r"& \multicolumn{2}{c}{number of features, by chi2\_max} \\" in chosen.to_latex()
    assert chosen.plot().axes[0].get_xlabel() == "number of features, by chi2_max"
    assert 'colspan="3">number of features, by count</th>' in by_features.table().to_html()
    assert str(by_features.table()).splitlines()[1].strip() == "number of features, by count"
    assert "multicolumn" not in by_features.to_latex("classifier")


def test_a_ranking_states_friedmans_test_and_the_critical_difference(ranking):
    difference = ranking.critical_difference["svm", None]
    for text in str(ranking), ranking.to_latex():
        assert "Friedman's test with svm: chi-square 4.00" in text
        assert f"critical difference of mean ranks at 0.05 is {difference:.2f}." in text


def test_tied_ranks_have_separate_lines(ranking):
    (axes,) = ranking.plot("critical_difference").axes
    elbows = [line.get_xdata() for line in axes.lines if len(line.get_xdata()) == 4]
    assert sorted(xs[0] for xs in elbows) == [1, 2.5, 2.5]
    assert len({xs[1] for xs in elbows}) == 3


def test_only_a_formula_in_a_competitors_name_is_maths():
    competitors = {r"$5 \(\chi^2_a\)": "tf*chi2_max", "a_b $x$": "tf"}
    labels = [rf"\({label}\)" for label in LABELS]
    comparison = tw.compare(TEXTS, labels, [], "centroid", 2, competitors=competitors)
    latex = comparison.to_latex("class")
    assert "\n" + r"\$5 \(\chi^2_a\) &" in latex
    assert r"\texttt{a\_b \$x\$} &" in latex
    assert r"\textbackslash{}(class 0" in latex
    figure = comparison.plot()
    figure.canvas.draw()
    names = {t.get_text(): t.get_parse_math() for t in figure.axes[0].get_yticklabels()}
    assert names == {"tf*idf": False, r"\$5 $\chi^2_a$": True, "a_b $x$": False}


def test_a_long_curve_has_few_markers_and_round_ticks():
    schemes = [f"tf*igm(lam={lam})" for lam in range(10, 101)]
    (axes,) = tw.compare(TEXTS, LABELS, schemes, "centroid", 2).plot().axes
    assert [each.get_text() for each in axes.get_xticklabels()] == ["20", "40", "60", "80", "100"]
    assert axes.lines[1].get_markevery()[1] == 13


def test_curves_run_over_an_exponent_and_competitors_keep_their_names():
    competitors = {"mine": "tf*idf^0.5"} | {f"ours ({p})": f"tf*igm^{p}" for p in (1, 3)}
    schemes = ["tf*idf^0.5", "tf*idf^2"]
    comparison = tw.compare(TEXTS, LABELS, schemes, "centroid", 2, competitors=competitors)
    lines = curves(comparison.plot("exponent").axes[0])
    assert list(lines) == ["tf*idf^p", "mine", "ours (...)"]
    assert lines["tf*idf^p"][0] == [0.5, 1, 2]
    assert lines["tf*idf^p"][1][2] == 100 * comparison.result("tf*idf^2").score


@pytest.mark.parametrize(
    ("schemes", "header"),
    [(["tf*idf^0.5"], ["centroid"]), (["tf*idf^0.5", "tf*idf^2"], ["0.5", "1", "2"])],
)
def test_three_exponents_make_a_curve_by_default(schemes, header):
    assert (
        tw.compare(TEXTS, LABELS, schemes, "centroid", 2).table().to_dict()["header"][1:] == header
    )


def test_two_exponents_that_vary_in_one_scheme_are_named_by_their_factors():
    comparison = tw.compare(TEXTS, LABELS, ["tf^0.5*idf", "tf*idf^2"], "centroid", 2)
    with pytest.raises(ValueError, match="one of tf__exponent, idf__exponent"):
        comparison.plot("exponent")


@pytest.mark.parametrize("metric", ["mcc", "weighted_f1"])
@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("cv", [3, [(range(0, len(TEXTS), 2), range(1, len(TEXTS), 2))]])
def test_mcc_and_weighted_f1_equal_scikit_learns(metric, multi_label, cv):
    labels = [each if row % 5 else "other" for row, each in enumerate(LABELS)]
    if multi_label:
        labels = [{each, "more"} if row % 3 else {each} for row, each in enumerate(labels)]
    comparison = tw.compare(TEXTS, labels, "binary*igm", cv=cv, metric=metric)
    result = comparison.result("binary*igm")
    truth, predicted = map(np.concatenate, (result.true_labels, result.predictions))
    if multi_label:
        truth, predicted = map(MultiLabelBinarizer().fit(labels).transform, (truth, predicted))
    assert result.mcc == pytest.approx(matthews_corrcoef(truth.ravel(), predicted.ravel()))
    assert result.weighted_f1 == pytest.approx(f1_score(truth, predicted, average="weighted"))
    assert 0 < result.score == getattr(result, metric) < 1
    assert result.difference_interval.low <= result.difference <= result.difference_interval.high
