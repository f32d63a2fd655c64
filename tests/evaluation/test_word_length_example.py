import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from termweight.evaluation import classifiers

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "word_length.py"


@pytest.mark.parametrize(("stop_words", "kept"), [("أخبار", 2), ("كرة\nبنك", 0)])
def test_discarding_words_loses_a_class_that_only_they_show(
    stop_words, kept, tmp_path, monkeypatch, capsys
):
    draw, corpus = np.random.default_rng(0), tmp_path / "news.jsonl"
    topics, filler = {"sport": "كرة", "money": "بنك"}, ["اليوم", "الجديد", "المدينة"]
    records = [
        {"text": f"{word} {draw.choice(filler)} 12 و", "label": label}
        for label, word in list(topics.items()) * 120
    ]
    corpus.write_text("\n".join(map(json.dumps, records)))
    stop_list = tmp_path / "stop.txt"
    stop_list.write_text(stop_words, encoding="utf-8")
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), str(corpus), "--stop-words", str(stop_list)])
    short_sweep = classifiers.RankSweep([5, 10])
    monkeypatch.setattr(classifiers, "RankSweep", lambda ranks: short_sweep)
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    rows = {line[:24].strip(): line for line in capsys.readouterr().out.splitlines()[1:]}
    perfect = {name: line.count("100.00%") for name, line in rows.items()}
    assert perfect == {"baseline": kept, "reweighted": kept, "short words discarded": 0, "both": 0}
