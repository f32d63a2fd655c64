"""What holds for every command: start-up, errors, outputs that are refused, and signals."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import termweight as tw
from termweight.cli import main

COMMANDS = ["demo", "compare", "weigh", "train", "evaluate", "predict", "explain"]
COMMANDS += ["search", "list", "check"]


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from termweight.cli import main\n"
        f"for command in [[], *([name] for name in {COMMANDS})]:\n"
        "    assert main([*command, '--help']) == 0\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.count("Usage: termweight") == len(COMMANDS) + 1
    assert not {"sklearn", "numba", "numpy", "scipy"} & set(done.stderr.split())


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "termweight", "list", "--json"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def test_an_interrupt_is_quiet(run, monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("termweight.io.models.load_model", interrupted)
    assert run("explain model") == (130, "", "")


@pytest.mark.parametrize(
    "line", ["weigh a.csv", "train a.csv", "train -o model", "compare", "predict model", "explain"]
)
def test_a_missing_argument_is_named(run, line):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert "Error: Missing" in err


def test_version(run):
    assert run("--version") == (0, f"termweight {tw.__version__}\n", "")


def test_demo(run):
    shown = run("demo --json").json
    assert shown["comparison"]["n_documents"] > 900
    assert shown["comparison"]["results"][0]["accuracy"] > 0.8
    for classes in shown["heaviest_terms"].values():
        assert len(classes) == 8
        assert "spline" in classes["interpolate"]


def test_demo_fits_80_columns(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    status, out, err = run("demo")
    assert (status, err) == (0, "")
    assert "spline" in out
    assert "baseline" in out
    assert max(map(len, out.splitlines())) <= 80


@pytest.mark.parametrize("command", ["weigh -o a.npz", "train -o model", "compare"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "absent.csv: No such file"),
        ("pets.csv --text body", "The columns are: 1 'text'"),
        ("pets.csv --encoding ascii", "--encoding"),
        ("pets.csv --format xml", "csv, tsv, jsonl, fasttext, lines, parquet, folder"),
        ("pets.csv --min-df half", "--min-df takes"),
        ("pets.csv --min-df 99 -s tf", "min_df=99"),
        ("pets.csv --stop-words french", "french: No such file"),
    ],
)
def test_a_mistake_is_one_message(run, pets, command, arguments, message):
    status, out, err = run(f"{command} {arguments}")
    assert (status, out) == (1, "")
    assert err.splitlines()[-1].startswith("Error: ")
    assert message in err.splitlines()[-1]
    assert os.listdir() == ["pets.csv"]


@pytest.mark.parametrize("command", ["weigh -o a.npz", "train -o model", "compare"])
def test_a_bad_scheme_keeps_its_caret_and_comes_before_reading(run, command):
    with pytest.raises(tw.SchemeError) as raised:
        tw.parse("tf*idff")
    assert run(f"{command} absent.csv -s tf*idff") == (1, "", f"Error: {raised.value}\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train pets.csv -o ./pets.csv", "it is an input"),
        ("train pets.csv -o link.csv", "it is an input"),
        ("compare absent.csv --test pets.csv -o pets.csv", "it is an input"),
        ("weigh a.npz.labels.csv -o a.npz", "it is an input"),
        ("train classes -o classes/cat/1.txt", "it is an input"),
        ("train pets.csv -o words.csv --stop-words words.csv", "it is an input"),
        ("train absent.csv -o nowhere/model", "its folder does not exist"),
        ("train absent.csv -o classes", "it is not a file"),
        ("train absent.csv -o -", "it is not a file"),
        ("weigh absent.csv -o a.mtx", ".npz or .svm"),
        ("compare absent.csv -o a.doc", ".tex"),
        ("compare absent.csv --plot a.csv", ".png"),
    ],
)
def test_outputs_are_checked_first(run, pets, line, message):
    before = Path("pets.csv").read_bytes()
    Path("classes/cat").mkdir(parents=True)
    for name in ("classes/cat/1.txt", "a.npz.labels.csv", "words.csv"):
        Path(name).write_bytes(before)
    Path("link.csv").symlink_to("pets.csv")
    status, _, err = run(line)
    assert status == 1
    assert message in err
    assert {path.read_bytes() for path in Path().rglob("*") if path.is_file()} == {before}


def test_a_warning_is_one_line(run, pets):
    status, _, err = run("weigh pets.csv -o a.npz --analyzer char --min-length 2")
    assert status == 0
    assert err.splitlines()[0].startswith("Warning: The parameter 'min_length' will not be used")


def test_messages_carry_no_terminal_escapes(run):
    assert "\\x1b[31m" in run("compare", "\x1b[31m.csv").err


def test_progress_shows_on_a_terminal_only(run, pets, monkeypatch):
    Path("pets.csv").rename("[red]pets.csv")
    line = "compare [red]pets.csv -s tf --json"
    assert len(run(line).err.splitlines()) == 1
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    outcome = run(line)
    assert "100%" in outcome.err
    assert "[red]pets " in outcome.err
    assert outcome.json["n_documents"] == 18


def test_the_manual_s_commands_run(run, pets):
    for name in ("reviews.csv", "later.csv"):
        shutil.copy("pets.csv", name)
    page = (Path(__file__).parents[2] / "docs/command-line.md").read_text("utf-8")
    lines = re.findall(r"^termweight (.*)", page, re.MULTILINE)
    assert len(lines) == 13
    for line in lines:
        status, out, err = run("", *shlex.split(line))
        assert (status, bool(out or "Wrote" in err)) == (0, True), err


def test_an_option_given_twice_is_refused(run):
    status, _, err = run("train a.csv -o one --output two")
    assert (status, err.splitlines()[-1]) == (2, "Error: Give --output only once.")


def test_a_scheme_is_not_expanded_into_file_names_on_windows(monkeypatch, capsys):
    Path("tfidf").touch()
    monkeypatch.setattr(sys, "argv", ["termweight", "list", "tf*idf"])
    monkeypatch.setattr("typer.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    main()
    assert "tf*idf" in "".join(capsys.readouterr())


def test_the_everyday_commands_start_without_scikit_learn(pets):
    lines = [
        "train pets.csv -o model --stop-words english --max-size 1MB",
        "predict model pets.csv -p",
        "evaluate model pets.csv",
        "explain model",
        "explain model barks",
        "weigh pets.csv -o a.svm --stop-words english",
        "weigh pets.csv -o a.npz -s tf*rf_max",
        "keywords pets.csv --ngram-range 1 2",
    ]
    script = (
        "import sys; from termweight.cli import main\n"
        f"assert not any(main(line.split()) for line in {lines})\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "termweight.models.classifier.fit" in loaded
    assert not {"sklearn", "pandas", "matplotlib", "scipy.stats", "scipy.optimize"} & set(loaded)
