"""Time termweight beside its peers: python tests/benchmarks/speed.py CORPORA [--only REGEX]."""

import speed_commands
import speed_compare
import speed_counts
import speed_models
import speed_prediction
import speed_saving
import speed_search
import speed_text
from timing import start

if __name__ == "__main__":
    bench, corpus = start(__doc__)
    in_python = speed_text, speed_counts, speed_models, speed_prediction, speed_compare
    for jobs in (*in_python, speed_search, speed_saving, speed_commands):
        jobs.run(bench, corpus)
