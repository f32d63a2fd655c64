import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from termweight.evaluation import classifiers

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "word_length.py"


@pytest.mark.parametrize(
    ("words", "stop_words", "perfect_rows"),
    [
        ("كرة بنك", "أخبار", {"baseline", "reweighted"}),
        ("ملعب مصرف", "أخبار", {"baseline", "reweighted", "both"}),
        ("كرة بنك", "كرة\nبنك", set()),
    ],
)
def test_discarding_words_loses_a_class_that_only_they_show(
    words, stop_words, perfect_rows, tmp_path, monkeypatch, capsys
):
    draw, corpus = np.random.default_rng(0), tmp_path / "news.jsonl"
    topics = dict(zip(("sport", "money"), words.split(), strict=True))
    filler = ["اليوم", "الجديد", "المدينة"]
    records = [
        {"text": f"{word} {draw.choice(filler)} 12 و", "label": label}
        for label, word in list(topics.items()) * 120
    ]
    corpus.write_text("\n".join(map(json.dumps, records)))
    stop_list = tmp_path / "stop.txt"
    stop_list.write_text(stop_words, encoding="utf-8")
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), str(corpus), "--stop-words", str(stop_list)])
    main = runpy.run_path(str(EXAMPLE))["main"]
    main.__globals__["SWEEP"] = classifiers.RankSweep([5, 10])
    main()
    rows = {line[:24].strip(): line for line in capsys.readouterr().out.splitlines()[1:]}
    perfect = {name: line.count("100.00%") for name, line in rows.items()}
    names = ("baseline", "reweighted", "short words discarded", "both")
    assert perfect == {name: 2 * (name in perfect_rows) for name in names}
