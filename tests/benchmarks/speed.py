"""Time termweight beside its peers: python tests/benchmarks/speed.py CORPORA [--only REGEX]."""

import speed_commands
import speed_counts
import speed_models
import speed_saving
import speed_text
from timing import start

if __name__ == "__main__":
    bench, corpus = start(__doc__)
    for jobs in (speed_text, speed_counts, speed_models, speed_saving, speed_commands):
        jobs.run(bench, corpus)
