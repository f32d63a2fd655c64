"""Timing one of our jobs beside a peer's, and printing the ratio."""

import argparse
import gc
import re
import statistics
import time
import warnings
from functools import partial
from pathlib import Path

from corpus_folder import read


def start(description):
    """Read the command line. Gives a bench, and a function from a name to that corpus."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="a folder of NAME.jsonl.gz")
    parser.add_argument("--only", default="", help="run the jobs whose titles match")
    parser.add_argument("--seconds", type=float, default=4, help="about how long to time each")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    return Bench(arguments.only, arguments.seconds), partial(read, arguments.corpora)


class Bench:
    """Runs the jobs whose titles match `only`, and prints a Markdown table as it goes."""

    def __init__(self, only="", seconds=4.0):
        self._only = re.compile(only)
        self._seconds = seconds
        print("| job | ours | peer | ratio |\n|---|---|---|---|", flush=True)

    def wants(self, title):
        return bool(self._only.search(title))

    def row(self, title, ours, peer="", ratio=""):
        print(f"| {title} | {ours} | {peer} | {ratio} |", flush=True)

    def race(self, title, make_jobs, calls=1):
        """`make_jobs()` gives our function and the peer's. Each makes `calls` calls."""
        if self.wants(title):
            ours, peer = self.medians(*make_jobs())
            self.row(title, duration(ours / calls), duration(peer / calls), f"{peer / ours:.1f}x")

    def medians(self, ours, *peers):
        """The jobs take turns, so that a noisy spell slows them all. Ours is warmed first."""
        ours()
        jobs = (ours, *peers)
        times = [[] for _ in jobs]
        share = self._seconds / len(jobs)
        for turn in range(1, 4):
            for job, seen in zip(jobs, times, strict=True):
                gc.collect()
                while not seen or sum(seen) < share * turn / 3 or len(seen) < turn <= 10 / seen[0]:
                    seen.append(timed(job))
        return [statistics.median(seen) for seen in times]


def timed(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f} µs"
