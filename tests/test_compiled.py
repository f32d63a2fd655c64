"""Kernels, their cache, and each of numba's internals that they rely on."""

import gc
import importlib
import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from termweight._support.compiled import LANES, kernel, load8, mix, prefetch, store8, sum_rows

KERNELS = """
from termweight._support.compiled import kernel
from scaled import constants
from scaled.constants import FACTOR, TABLE

@kernel
def scale(x):
    return x * FACTOR + TABLE[1] + constants.OFFSET
"""


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Imports a package anew. Gives its kernel's result, and whether that had to be compiled."""
    package = tmp_path / "scaled"
    package.mkdir()
    (package / "kernels.py").write_text(KERNELS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))

    def run(factor=2, item=0, offset=0):
        (package / "constants.py").write_text(
            f"import numpy\nFACTOR, TABLE, OFFSET = {factor}, numpy.array([0, {item}]), {offset}"
        )
        importlib.invalidate_caches()
        scale = importlib.import_module("scaled.kernels").scale
        result = scale(10)
        for name in ("scaled", "scaled.kernels", "scaled.constants"):
            del sys.modules[name]
        return result, bool(scale.stats.cache_misses)

    return run


def test_the_cache_follows_constants_in_other_files(fresh):
    assert [fresh(), fresh()] == [(20, True), (20, False)]
    assert [fresh(3), fresh(3, 1), fresh(3, 1, 1)] == [(30, True), (31, True), (32, True)]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-99], lambda data: data[:999] + b"?" * 99 + data[1098:]],
    ids=["empty", "truncated", "overwritten"],
)
def test_a_damaged_file_is_replaced(fresh, tmp_path, damage):
    fresh()
    (file,) = tmp_path.rglob("*.nbc")
    stored = file.read_bytes()
    file.write_bytes(damage(stored))
    assert [fresh(), fresh()] == [(20, True), (20, False)]


def test_a_cache_that_cannot_be_written_is_still_read(fresh, tmp_path, monkeypatch):
    def full(path, data):
        path.touch()
        raise OSError("No space left on device")

    fresh()
    monkeypatch.setattr(Path, "write_bytes", full)
    assert [fresh(), fresh(3), fresh(3)] == [(20, False), (30, True), (30, True)]
    assert not list(tmp_path.rglob("*.tmp"))


def test_a_file_in_place_of_the_folder(fresh, tmp_path):
    (tmp_path / "cache").touch()
    assert fresh() == (20, True)


def test_garbage_collection_is_left_as_it_was(fresh):
    fresh()
    assert gc.isenabled()
    gc.disable()
    try:
        fresh(3)
        assert not gc.isenabled()
    finally:
        gc.enable()


def test_kernels_cannot_allocate():
    with pytest.raises(Exception, match=r"NRT required|Only accept returning of array"):
        kernel(lambda size: np.empty(size)[0])(3)


def test_the_intrinsics():
    @kernel
    def copy(source, target):
        prefetch(source, 1 << 40)
        store8(target, 1, load8(source, 3))
        return mix(3, 5, 2**62 + 1)

    target = np.zeros(10, np.uint8)
    first = 3 * (2**62 + 1) ^ 5
    low, high = first * (2**62 + 1) % 2**64, first * (2**62 + 1) >> 64
    assert copy(np.arange(12, dtype=np.uint8), target) % 2**64 == low ^ high
    assert target.tolist() == [0, *range(3, 11), 0]


@pytest.mark.parametrize("dtype", [np.int8, np.float32, np.float64])
def test_summing_rows(dtype):
    add = kernel(lambda values, starts, weights, out: sum_rows(values, starts, weights, 2, 1, out))
    values, out = np.arange(-20, 40, dtype=dtype), np.zeros(LANES + 2)
    add(values, np.array([7, 0, 9]), np.array([0.5, 3, 9]), out)
    assert out.tolist() == [0, *(0.5 * values[8 : 8 + LANES] + 3 * values[1 : 1 + LANES]), 0]


@pytest.mark.skipif(sys.version_info < (3, 15), reason="Lazy imports came with Python 3.15.")
def test_kernels_compile_when_every_import_is_lazy(tmp_path):
    program = (
        "import termweight as tw\n"
        "model = tw.TermClassifier('tf*rf').fit(['cat', 'a cat', 'dog', 'a dog'], [0, 0, 1, 1])\n"
        "assert model.predict(['dog', 'cat']).tolist() == [1, 0]"
    )
    command = [sys.executable, "-X", "lazy_imports=all", "-c", program]
    subprocess.run(command, check=True, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)})
