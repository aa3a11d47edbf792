import errno
import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from alviz.labeling._fingerprint import fingerprint
from alviz.labeling._journal import Journal, JournalError, peek

HEADER = {"format": "alviz-journal", "version": 3, "kind": "example", "settings": {"p": 5}}
RECORDS = [{"word": "café", "label": "pos"}, {"word": "a\nb\u2028", "label": None}, {"undo": 1}]
FIXTURE = Path(__file__).parents[1] / "fixtures" / "journal-format-1.jsonl"
CHILD = f"""
import itertools, sys
from alviz.labeling._journal import Journal
journal = Journal(sys.argv[1], {HEADER})
"""


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "labels.jsonl"
    with Journal(path, HEADER) as journal:
        for record in RECORDS:
            journal.append(record)
    return path


def resumed(path):
    with Journal(path, HEADER) as journal:
        return journal.lines[1:]


def assert_refused(path, message, **options):
    before = path.read_bytes()
    with pytest.raises(JournalError, match=message):
        Journal(path, HEADER, **options)
    assert path.read_bytes() == before


def fail(code):
    def call(*args, **kwargs):
        raise OSError(code, os.strerror(code))

    return call


def test_resuming_keeps_records_and_stored_settings(path):
    with Journal(path, HEADER | {"settings": {"p": 1}}) as journal:
        assert journal.lines == [HEADER, *RECORDS]
        journal.append({"label": np.int64(3), "rows": (1, 2), "text": "\ud800"})
        assert journal.lines[-1] == {"label": 3, "rows": [1, 2], "text": "\ud800"}
        assert peek(path) == journal.lines
    assert journal.closed
    with pytest.raises(JournalError, match="closed"):
        journal.append({"a": 1})


def test_version_1_opens_for_good(tmp_path):
    assert resumed(shutil.copy(FIXTURE, tmp_path)) == RECORDS


def test_a_file_cut_at_any_byte_keeps_its_whole_lines(path):
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size] + b"\0" * (size % 3))
        kept = RECORDS[: max(0, whole[: size + 1].count(b"\n") - 1)]
        with Journal(path, HEADER) as journal:
            assert journal.lines[1:] == kept
            journal.append({"next": 1})
        assert peek(path)[1:] == [*kept, {"next": 1}]


def test_any_changed_byte_is_refused(path):
    whole = path.read_bytes()
    for position in range(len(whole)):
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 1]) + whole[position + 1 :])
        assert_refused(path, "damaged|newer format")


@pytest.mark.parametrize("order", [(0, 1, 3), (0, 1, 3, 2), (0, 1, 1, 2, 3)])
def test_lost_moved_or_repeated_lines_are_refused(path, order):
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[number] for number in order))
    assert_refused(path, "damaged at line 3")


def test_a_windows_editor_does_no_harm(path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    with Journal(path, HEADER) as journal:
        journal.append({"next": 1})
    assert resumed(path) == [*RECORDS, {"next": 1}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": "alviz-journal", "version": 4}\n', r"newer format \(version 4\)"),
        ('{"text": "my data"}\n', "not an alviz journal"),
        ("my notes", "not an alviz journal"),
    ],
)
def test_other_files_are_refused(path, content, message):
    path.write_text(content)
    assert_refused(path, message)


def test_takeover_in_one_process(path):
    old, stops = Journal(path, HEADER), []
    old.on_stop = lambda: stops.append(old.closed)
    assert_refused(path, "Not saved", opening=[{"a": np.nan}])
    old.append({"still": "mine"})
    with Journal(path.parent / ".." / path.parent.name / path.name, HEADER) as new:
        assert stops == [True]
        with pytest.raises(JournalError, match="taken over"):
            old.append({"too": "late"})
        old.close()
        new.append({"now": "mine"})
    assert resumed(path)[3:] == [{"still": "mine"}, {"now": "mine"}]


def test_a_forgotten_journal_lets_go(path):
    Journal(path, HEADER)
    gc.collect()
    subprocess.run([sys.executable, "-c", CHILD, path], check=True)


def test_second_process_is_refused_and_a_kill_loses_nothing(path):
    script = CHILD + "for n in itertools.count(): journal.append({'n': n}); print(n, flush=True)"
    with subprocess.Popen([sys.executable, "-c", script, path], stdout=subprocess.PIPE) as child:
        try:
            acknowledged = [child.stdout.readline() for _ in range(20)]
            with pytest.raises(JournalError, match="another process"):
                Journal(path, HEADER)
        finally:
            child.kill()
        acknowledged += child.stdout.readlines()
    assert resumed(path)[3:][: len(acknowledged)] == [{"n": int(n)} for n in acknowledged]


def test_append_syncs_what_it_wrote(path, monkeypatch):
    synced = []
    with Journal(path, HEADER) as journal:
        monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(peek(path)[-1]))
        journal.append({"a": 1})
    assert synced == [{"a": 1}]


@pytest.mark.parametrize("failure", ["half written", "not synced", "read-only"])
def test_a_failed_append_changes_nothing(path, monkeypatch, failure):
    before, write = path.read_bytes(), os.write

    def fill_disk(descriptor, data):
        return write(descriptor, data[:9]) if data.startswith(b"{") else fail(errno.ENOSPC)()

    patches = {
        "half written": (os, "write", fill_disk),
        "not synced": (os, "fsync", fail(errno.ENOSPC)),
        "read-only": (Path, "open", fail(errno.EROFS)),
    }
    with Journal(path, HEADER) as journal:
        with monkeypatch.context() as patch:
            patch.setattr(*patches[failure])
            with pytest.raises(JournalError, match=r"Not saved.*(No space|Read-only)"):
                journal.append({"lost": "answer"})
        assert (journal.lines[1:], path.read_bytes()) == (RECORDS, before)
        journal.append({"a": 1})
    assert resumed(path) == [*RECORDS, {"a": 1}]


def test_a_journal_that_cannot_be_created_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", fail(errno.ENOSPC))
    with pytest.raises(JournalError, match="No space"):
        Journal(tmp_path / "new.jsonl", HEADER)
    assert not (tmp_path / "new.jsonl").exists()
    monkeypatch.setattr(os, "open", fail(errno.EROFS))
    with pytest.raises(JournalError, match="Read-only"):
        Journal(tmp_path / "other.jsonl", HEADER)


def test_another_journal_of_the_same_size_is_not_written_to(path):
    other = path.with_name("other.jsonl")
    Journal(other, HEADER | {"kind": "exampel"}, opening=RECORDS).close()
    assert other.stat().st_size == path.stat().st_size
    with Journal(path, HEADER) as journal:
        shutil.copy(other, path)
        with pytest.raises(JournalError, match="something else has changed"):
            journal.append({"a": 1})
    assert path.read_bytes() == other.read_bytes()


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_drive_without_locks_takes_answers_but_only_from_one_writer(path, monkeypatch, code):
    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", fail(code))
    with Journal(path, HEADER) as journal:
        journal.append({"a": 1})
        assert "no file locks" in journal.notices[0]
        subprocess.run([sys.executable, "-c", CHILD + "journal.append({'b': 2})", path], check=True)
        with pytest.raises(JournalError, match="something else has changed"):
            journal.append({"c": 3})
    assert resumed(path)[3:] == [{"a": 1}, {"b": 2}]


def test_a_deleted_or_replaced_file_is_noticed(path):
    with Journal(path, HEADER) as journal:
        path.write_text("")
        with pytest.raises(JournalError, match="something else has changed"):
            journal.append({"a": 1})
        path.unlink()
        with pytest.raises(JournalError, match="moved or deleted"):
            journal.append({"a": 1})


@pytest.mark.parametrize("record", [{"a": np.nan}, {"a": object()}, {}, {"crc": 1}])
def test_what_json_cannot_hold_is_refused(path, record):
    with Journal(path, HEADER) as journal, pytest.raises(JournalError, match="Not saved"):
        journal.append(record)
    assert resumed(path) == RECORDS


def test_fingerprint_follows_values_only():
    X = np.array([[0.1, 0], [2, 3]])
    assert (
        fingerprint(["a", "b"])
        == fingerprint(np.array(["a", "b"]))
        == fingerprint(pd.Series(["a", "b"]))
    )
    assert fingerprint(X) == fingerprint(np.asfortranarray(X) * (1 + 1e-15) - 1e-17)
    assert fingerprint(sparse.csc_matrix(X)) == fingerprint(sparse.coo_array(X))
    different = [["ab", "c"], ["a", "bc"], ["c", "ab"], X, X.T, X.ravel(), [2**40], [2**40 + 1]]
    assert len(set(map(fingerprint, different))) == len(different)


def test_fingerprint_never_changes():
    assert fingerprint(["a"], None, np.eye(2), 3) == "7354961e6a7ce408287829f6e6f002e1"
