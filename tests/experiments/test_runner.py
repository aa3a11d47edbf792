import functools
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from pandas.testing import assert_frame_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_info, threadpool_limits

from alviz.experiments._results_file import describe
from alviz.experiments._runner import derive_seed, run_tasks

TASKS = [{"name": name, "repeat": repeat} for name in "ab" for repeat in range(3)]
SETTINGS = {"data": "toy", "steps": 2}
run = functools.partial(run_tasks, tasks=TASKS, settings=SETTINGS, progress=False)


def draws(name, repeat):
    rng = np.random.default_rng(derive_seed(0, name, repeat))
    for step in np.arange(2):
        yield {"step": step, "value": rng.random()}


def never(**task):
    raise AssertionError(f"{task} was run")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "results.jsonl"


def test_the_table_is_tidy_and_in_the_order_of_the_tasks():
    table = run(draws)
    assert list(table) == ["name", "repeat", "step", "value"]
    assert table.to_dict("records") == [task | row for task in TASKS for row in draws(**task)]
    assert table["value"].is_unique


def test_a_seed_never_changes():
    # printf '[0, "a", 1]' | sha256sum, its first four bytes read little-endian
    assert derive_seed(0, "a", 1) == derive_seed(np.int64(0), "a", np.int32(1)) == 3731526036


@pytest.mark.slow
@pytest.mark.parametrize(
    "backend",
    [
        {"backend": "threading"},
        {"backend": "loky", "inner_max_num_threads": 2},
        {"backend": "multiprocessing"},
    ],
)
def test_two_jobs_give_the_same_table_on_one_blas_thread_each(backend):
    def probe(name, repeat):
        threads = max((pool["num_threads"] for pool in threadpool_info()), default=1)
        yield {"threads": threads, "seed": derive_seed(0, name, repeat)}

    with threadpool_limits(2), parallel_config(**backend):
        table = run(probe, n_jobs=2)
    assert_frame_equal(table, run(probe))
    assert set(table["threads"]) == {1}


def test_an_interrupted_run_resumes_without_repeating_work(path):
    calls = []

    def interrupted_once(name, repeat):
        calls.append((name, repeat))
        if len(calls) == 4:
            raise KeyboardInterrupt
        return draws(name, repeat)

    with pytest.raises(KeyboardInterrupt):
        run(interrupted_once, results_file=path)
    assert_frame_equal(run(interrupted_once, results_file=path), run(draws), check_exact=True)
    assert calls[4:] == [("a", 0), ("b", 0), ("b", 1), ("b", 2)]  # the first is the check


def test_a_killed_run_keeps_its_finished_tasks_and_holds_no_lock(path):
    script = f"""
import os
from alviz.experiments._runner import run_tasks
def task(name, repeat):
    if name == "b":
        os._exit(9)
    return [{{"step": 0, "value": -1.0}}]
run_tasks(task, {TASKS}, settings={SETTINGS}, results_file={str(path)!r}, progress=False)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9

    def mended(name, repeat):
        return [{"step": 0, "value": -1.0}] if (name, repeat) == ("a", 0) else draws(name, repeat)

    table = run(mended, results_file=path)
    assert table.loc[table["value"] == -1, "name"].tolist() == ["a"] * 3
    assert len(table) == 3 + 6


def test_a_file_cut_anywhere_resumes_to_the_same_table(path):
    expected = run(draws, results_file=path)
    whole = path.read_bytes()
    for length in [*range(0, len(whole), 37), whole.index(b"\n"), len(whole) - 1]:
        path.write_bytes(whole[:length])
        assert_frame_equal(run(draws, results_file=path), expected, check_exact=True)
        assert path.read_bytes() == whole


def test_more_repeats_add_to_a_file_and_fewer_read_from_it(path):
    few = run(draws, tasks=TASKS[:2], results_file=path)
    assert_frame_equal(run(draws, results_file=path), run(draws))

    def only_the_check(name, repeat):
        return never(repeat=repeat) if repeat else draws(name, repeat)

    assert_frame_equal(run(only_the_check, tasks=TASKS[:2], results_file=path), few)


def test_a_series_that_now_gives_other_rows_starts_again_and_its_old_rows_are_kept(path):
    def edited(name, repeat):
        if (name, repeat) == interrupt_at:
            raise KeyboardInterrupt
        return draws(name.replace("b", "c"), repeat)

    run(draws, results_file=path)
    before, interrupt_at = path.read_bytes().splitlines(), ("b", 1)
    with pytest.warns(UserWarning, match="no longer gives"), pytest.raises(KeyboardInterrupt):
        run(edited, tasks=TASKS[:5], results_file=path)
    interrupt_at = None
    assert_frame_equal(run(edited, results_file=path), run(edited))
    assert path.read_bytes().splitlines()[:4] == before[:4]
    assert Path(f"{path}.stale").read_bytes().splitlines() == before[:1] + before[4:]


def test_a_version_1_file_still_opens(path):
    shutil.copy(Path(__file__).parent / "fixtures" / "results-v1.jsonl", path)

    def stored(name, repeat):
        values = {"a": [0.5, 0.75], "b": [0.25, np.nan]}[name]
        return [{"step": step, "value": value} for step, value in enumerate(values)]

    table = run(stored, tasks=[TASKS[0], TASKS[3]], results_file=path)  # a difference would warn
    np.testing.assert_array_equal(table["value"], [0.5, 0.75, 0.25, np.nan])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"steps": 2', b'"steps": 3', r"other settings \(steps\)"),
        (b'"version": 1', b'"version": 2', "version 2"),
        (b'"repeat": 1}', b"\xff\x00", "damaged at line 3"),
        (b'{"format"', b"name,score", "not an alviz results file"),
    ],
)
def test_a_foreign_or_damaged_file_is_refused_and_left_alone(path, old, new, message):
    run(draws, results_file=path)
    content = path.read_bytes().replace(old, new, 1) + b"torn"
    path.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        run(never, results_file=path)
    assert path.read_bytes() == content


def test_a_second_run_on_the_same_file_is_refused(path):
    with pytest.raises(ValueError, match="in use by another run"):
        run(lambda **_: run(never, results_file=path), results_file=path)


def test_bad_arguments_are_named(tmp_path):
    with pytest.raises(ValueError, match="n_jobs"):
        run(never, n_jobs=0)
    with pytest.raises(ValueError, match="same task twice"):
        run(never, tasks=TASKS * 2)
    with pytest.raises(ValueError, match="cannot be written"):
        run(never, results_file=tmp_path)


def test_the_progress_bar_counts_resumed_tasks(path, capsys):
    run(draws, tasks=TASKS[:2], results_file=path)
    assert not capsys.readouterr().err
    run(draws, results_file=path, progress="toy")
    shown = capsys.readouterr().err
    assert all(text in shown for text in ("toy", "2/6", "6/6"))


@pytest.mark.parametrize(
    "make",
    [
        lambda k: np.arange(4.0) * k,
        lambda k: sparse.csr_array(np.eye(2) * k),
        lambda k: pd.DataFrame({"colour": ["red", None, "x" * k]}),
        lambda k: LogisticRegression(max_iter=100 * k),
        lambda k: functools.partial(draws, repeat=k),
        lambda k: lambda x: x * k,
        lambda k: eval(f"lambda x: [x * {k} for _ in x]"),
    ],
)
def test_a_description_changes_exactly_when_its_subject_does(make):
    assert describe(make(2)) == describe(make(2)) != describe(make(3))
