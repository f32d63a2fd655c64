"""Each command as a whole process, beside a scikit-learn script that does the same job."""

import csv
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from timing import duration, timed

READ = """
import csv, sys
csv.field_size_limit(10**8)
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    texts, labels = zip(*list(csv.reader(file))[1:])
"""
DICT_READER = """
import csv, sys
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    texts, labels = zip(*((row["text"], row["label"]) for row in csv.DictReader(file)))
"""
OUR_READER = "from termweight.io.corpus import read_corpus; read_corpus('data.csv')"
SPLIT_LINES = """
with open("data.txt", encoding="utf-8") as file:
    labels, texts = zip(*(line.removeprefix("__label__").rstrip().split(" ", 1) for line in file))
"""
VECTORIZER = "from sklearn.feature_extraction.text import TfidfVectorizer\n"
PIPELINE = f"""{VECTORIZER}
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
"""
WEIGH = f"""{READ}{VECTORIZER}
vectorizer = TfidfVectorizer(sublinear_tf=True)
weights = vectorizer.fit_transform(texts)
with open("peer.csv", "w", encoding="utf-8") as file:
    csv.writer(file).writerows([*enumerate(vectorizer.get_feature_names_out()), *enumerate(labels)])
"""
TO_NPZ = f"""{WEIGH}
import scipy.sparse
scipy.sparse.save_npz("peer.npz", weights)
"""
TO_SVM = f"""{WEIGH}
import numpy, sklearn.datasets
numbers = numpy.unique(labels, return_inverse=True)[1]
sklearn.datasets.dump_svmlight_file(weights, numbers, "peer.svm")
"""
TRAIN = f"""{READ}{PIPELINE}
import pathlib, pickle
pathlib.Path("peer.pickle").write_bytes(pickle.dumps(pipeline.fit(texts, labels)))
"""
LOAD = """
import pathlib, pickle
pipeline = pickle.loads(pathlib.Path("peer.pickle").read_bytes())
"""
PREDICT = f"""{READ}{LOAD}
print("\\n".join(pipeline.predict(texts)))
"""
EXPLAIN = f"""{LOAD}
row, terms = pipeline[0].transform(["the car is new"]), pipeline[0].get_feature_names_out()
coefficients = pipeline[1].coef_[pipeline[1].decision_function(row).argmax()]
print(sorted(zip(row.data * coefficients[row.indices], terms[row.indices])))
"""
EVALUATE = f"""{READ}{LOAD}
from sklearn.metrics import classification_report, confusion_matrix
predicted = pipeline.predict(texts)
print(classification_report(labels, predicted), confusion_matrix(labels, predicted))
"""
COMPARE = f"""{READ}{PIPELINE}
from sklearn.model_selection import GridSearchCV
grid = {{"tfidfvectorizer__sublinear_tf": [False, True]}}
print(GridSearchCV(pipeline, grid, refit=False).fit(texts, labels).best_score_)
"""
SCHEME = "--scheme sublinear_tf*smooth_idf"
TRAINING = f"train data.csv {SCHEME} --output model"
JOBS = {
    "`weigh` to .npz": ("weigh data.csv --output ours.npz", TO_NPZ),
    "`weigh` to .svm": ("weigh data.csv --output ours.svm", TO_SVM),
    "`train`, one scheme": (TRAINING, TRAIN),
    "`train`, auto": ("train data.csv --output auto.model", TRAIN),
    "`predict`": ("predict model data.csv", PREDICT),
    "`predict`, auto": ("predict auto.model data.csv", PREDICT),
    "`evaluate`": ("evaluate model data.csv", EVALUATE),
    "`explain`": ("explain model 'the car is new'", EXPLAIN),
    "`compare`, two schemes": (f"compare data.csv {SCHEME}", COMPARE),
}
COMMANDS = (
    "",
    "demo",
    "compare",
    "weigh",
    "train",
    "predict",
    "evaluate",
    "explain",
    "list",
    "check",
)


def run(bench, corpus):
    with tempfile.TemporaryDirectory() as folder:

        def python(*arguments):
            command = [sys.executable, *arguments]
            return partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)

        def ours(line):
            return python("-m", "termweight", *shlex.split(line))

        def peer(script):
            return python("-c", script, "data.csv")

        def write(rows):
            with Path(folder, "data.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows)

        def prepare(name, step):
            rows = zip(corpus(name).texts[::step], corpus(name).labels[::step], strict=True)
            write([("text", "label"), *rows])

        for command in COMMANDS:
            line = f"{command} --help".strip()
            jobs = ours(line), peer("import sklearn")
            bench.race(f"command `{line}`, beside `import sklearn`", lambda jobs=jobs: jobs)
        for size, name, step in (("107 sentences", "mr", 100), ("20ng", "20ng", 1)):
            titles = {f"command {job}, {size}": pair for job, pair in JOBS.items()}
            if any(map(bench.wants, titles)):
                prepare(name, step)
                ours(TRAINING)(), ours(JOBS["`train`, auto"][0])(), peer(TRAIN)()
            for title, (line, script) in titles.items():
                jobs = ours(line), peer(script)
                bench.race(title, lambda jobs=jobs: jobs)
        if bench.wants(title := "command `compare` with defaults, r8"):
            prepare("r8", 1)
            bench.row(title, duration(timed(ours("compare data.csv"))))
        if bench.wants(title := "reading a CSV file of a million rows, beside `csv.DictReader`"):
            rows = zip(corpus("banking77").texts, corpus("banking77").labels, strict=True)
            write([("text", "label"), *islice(cycle(rows), 1_000_000)])
            jobs = peer(OUR_READER), peer(DICT_READER)
            bench.race(title, lambda: jobs)
        if bench.wants(title := "reading a million fastText lines, beside `str.split`"):
            rows = zip(corpus("banking77").texts, corpus("banking77").labels, strict=True)
            lines = [f"__label__{label} {' '.join(text.split())}\n" for text, label in rows]
            Path(folder, "data.txt").write_text("".join(islice(cycle(lines), 1_000_000)), "utf-8")
            jobs = peer(OUR_READER.replace("data.csv", "data.txt")), peer(SPLIT_LINES)
            bench.race(title, lambda: jobs)
        if bench.wants(title := "command `demo`"):
            bench.row(title, duration(timed(ours("demo"))))
