import gzip
import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora_folder():
    folder = os.environ.get("TERMWEIGHT_CORPORA")
    if not folder:
        pytest.skip("TERMWEIGHT_CORPORA does not name a folder of corpora")
    return Path(folder)


@pytest.fixture(scope="session")
def corpus(corpora_folder):
    """`corpus(name)` gives the records of NAME.jsonl.gz, as dicts."""

    @cache
    def records(name):
        with gzip.open(corpora_folder / f"{name}.jsonl.gz", "rb") as lines:
            return [json.loads(line) for line in lines]

    return records


@pytest.fixture(scope="module")
def client():
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    cluster = LocalCluster(n_workers=2, processes=True, **options)
    with Client(cluster, set_as_default=False) as client:
        yield client
        # Closing a cluster can hang while it is replacing a stopped worker.
        client.wait_for_workers(2, timeout=60)
    with suppress(TimeoutError):
        cluster.close(timeout=30)
