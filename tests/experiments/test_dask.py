"""A study on a cluster of worker processes on the loopback interface."""

import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import LocalCluster
from pandas.testing import assert_frame_equal

from alviz.cli import _reproduce, main
from alviz.experiments import compare_strategies

Y = np.arange(90) % 2
X = np.random.default_rng(0).normal(size=(90, 4)) + Y[:, None]


@pytest.mark.slow
def test_a_cluster_gives_the_serial_results_even_when_a_worker_dies(tmp_path, monkeypatch):
    parent, folder = os.getpid(), str(tmp_path)

    def fatal_once(candidates, rng):
        if os.getpid() != parent:
            try:
                os.mkdir(f"{folder}/died")  # noqa: PTH102
            except FileExistsError:
                pass
            else:
                os._exit(1)
        return rng.random(len(candidates))

    def study(**options):
        strategies = ["matrix", "uncertainty", fatal_once]
        return compare_strategies(
            (X, Y), strategies, n_queries=20, n_repeats=3, progress=False, **options
        )

    results = []

    def reproduce(folder, *, quick, n_jobs):
        results.append(study(n_jobs=n_jobs, results_file=folder / "runs.jsonl"))
        return ""

    monkeypatch.setitem(sys.modules, "toy_study", SimpleNamespace(reproduce=reproduce))
    monkeypatch.setitem(_reproduce.STUDIES, "toy", ("toy_study", "a toy"))
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",  # None would still serve HTTP, on a fixed port
        scheduler_kwargs={"dashboard": False},
        local_directory=folder,
    ) as cluster:
        command = ["reproduce", "toy", "--output", folder, "--scheduler", cluster.scheduler_address]
        assert main(command) == 0
    assert (tmp_path / "died").exists()
    assert_frame_equal(results[0], study(), check_exact=True)
    assert len((tmp_path / "runs.jsonl").read_text().splitlines()) == 1 + 9


@pytest.mark.parametrize(
    ("hidden", "message"), [(True, "pip install distributed"), (False, "could not be reached")]
)
def test_the_scheduler_option_explains_its_failures(hidden, message, tmp_path, monkeypatch, capsys):
    def refuse(address):
        raise OSError("timed out")

    monkeypatch.setitem(
        sys.modules, "distributed", None if hidden else SimpleNamespace(Client=refuse)
    )
    assert main(["reproduce", "guo", "--output", str(tmp_path), "--scheduler", "somewhere"]) != 0
    assert message in capsys.readouterr().err
