import errno
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import filelock
import psutil
import pytest

from alviz import Corpus
from alviz.labeling._batch_session import BatchSession
from alviz.labeling._journal import JournalError, OtherDataError
from alviz.labeling._journal_folder import JournalFolder
from alviz.labeling._labeling_session import LabelingSession
from tests.labeling.test_formats import FOLDER, TICKETS
from tests.labeling.tickets import CLASSES, loaded, sheet

DATA = loaded("table", sheet())


class Kernel:
    """Opens journals as a widget in a notebook's cell does."""

    def __init__(self, monkeypatch):
        self.monkeypatch, self.sessions, self.n_runs = monkeypatch, [], 0

    def run(self, notebook="lesson.ipynb", cell="a"):
        self.n_runs += 1
        Path(notebook).touch()
        request = {"metadata": {"cellId": cell}, "header": {"msg_id": str(self.n_runs)}}
        shell = SimpleNamespace(parent_header=request)
        self.monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
        self.monkeypatch.setenv("JPY_SESSION_NAME", str(Path(notebook).resolve()))
        return self

    def widget(self, data=DATA, journal=True, labels=(), visitor="", **call):
        self.folder, self.given = JournalFolder(call, visitor=visitor), {"classes": CLASSES} | call
        return self.open(data, journal, labels)

    def open(self, data=DATA, journal=True, labels=(), **options):
        self.sessions.append(self.folder.open(BatchSession, data, journal, self.given, **options))
        for row in labels:
            self.sessions[-1].volunteer(row, "bug")
        return self.sessions[-1]

    def restart(self):
        for session in self.sessions:
            session.close()
        return self


@pytest.fixture
def kernel(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ALVIZ_CACHE", str(tmp_path / "cache"))
    kernel = Kernel(monkeypatch).run()
    yield kernel
    kernel.restart()


def rows(session):
    return [answer.row for answer in session.answers]


def test_each_notebook_gets_its_own_answers_back(kernel):
    kernel.widget(labels=[1, 2])
    tour = kernel.run("tour.ipynb").widget()
    assert (rows(tour), tour.notices[0]) == ([], "One other session on this data can be reopened.")
    tour.volunteer(3, "bug")
    assert rows(kernel.restart().run("lesson.ipynb").widget()) == [1, 2]
    assert rows(kernel.restart().run("tour.ipynb").widget()) == [3]
    Path("lesson.ipynb").unlink()
    assert rows(kernel.restart().run("renamed.ipynb").widget()) == [1, 2]


@pytest.mark.parametrize("cells", ["ab", "aa", ("", "")])
def test_two_widgets_with_different_settings_keep_their_own(kernel, cells):
    def run_both():
        first = kernel.run(cell=cells[0]).widget(batch_size=3)
        return first, (kernel if cells == "aa" else kernel.run(cell=cells[1])).widget(batch_size=4)

    run_both()[1].volunteer(2, "bug")
    kernel.restart()
    first, second = run_both()
    assert (rows(first), rows(second)) == ([], [2])
    first.volunteer(1, "bug")
    assert list(map(rows, run_both())) == [[1], [2]]


def test_an_edited_or_moved_call_keeps_its_answers(kernel):
    old = kernel.widget(labels=[1], batch_size=3)
    assert rows(kernel.run().widget(batch_size=4)) == [1]
    assert old.journal.closed
    assert rows(kernel.restart().run().widget(batch_size=5)) == [1]
    assert rows(kernel.restart().run(cell="moved").widget(batch_size=5)) == [1]
    assert rows(kernel.restart().run(cell="other").widget(batch_size=6)) == []


@pytest.mark.parametrize("journal", [True, "mine.jsonl"])
def test_the_journal_last_turned_to_is_resumed_unless_it_is_empty(kernel, journal):
    first = kernel.widget(journal=journal, labels=[1]).journal.path
    kernel.open(journal=journal, afresh=True)
    assert rows(kernel.restart().run().widget(journal=journal)) == [1]
    kernel.open(journal=journal, afresh=True, labels=[2, 3])
    session = kernel.restart().run().widget(journal=journal)
    assert rows(session) == [2, 3]
    assert [
        (s.path, s.n_answers, s.notebook, s.is_busy) for s in kernel.folder.others(session)
    ] == [(first, 1, "lesson.ipynb", False)]
    assert rows(kernel.open(journal=journal, reopen=first)) == [1]
    assert rows(kernel.restart().run().widget(journal=journal)) == [1]


def test_sessions_are_found_after_an_edit_and_after_other_data(kernel):
    kernel.widget(labels=[1])
    kernel.open(afresh=True, labels=[2])
    other = loaded("table", sheet().assign(age=range(40), amount=range(500, 540)))
    assert kernel.folder.others(kernel.open(other, labels=[3])) == []
    session = kernel.open(loaded("table", sheet()[1:]))
    assert rows(session) == [1]
    (earlier,) = kernel.folder.others(session)
    assert rows(kernel.open(session.data, reopen=earlier.path)) == [0]


def test_a_new_session_on_the_next_export_names_the_latest_until_it_has_answers(kernel):
    def export(month):
        return loaded("table", sheet().assign(age=range(40), amount=range(month, month + 40)))

    kernel.widget(labels=[1])
    latest = kernel.restart().run().widget(export(500), labels=[1, 2]).journal.path
    for labels in ([], [3]):
        session = kernel.restart().run().widget(export(900), labels=labels)
        assert rows(session) == labels
        assert f"{latest.name} with 2 answers" in " ".join(session.notices)
    assert latest.name not in " ".join(kernel.restart().run().widget(export(900)).notices)
    assert [each.n_answers for each in kernel.folder.namesakes] == [2, 1]


def test_a_failed_upload_or_start_displaces_nothing(kernel, monkeypatch):
    def fill_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    upload = Path(shutil.copy(kernel.widget(labels=[1]).journal.path, "upload.jsonl"))
    session = kernel.open(afresh=True, labels=[2])
    files = sorted(Path("alviz-labels").glob("*.jsonl*[!k]"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_disk)
        for options in ({"upload": upload}, {"afresh": True}):
            with pytest.raises(JournalError, match="No space"):
                kernel.open(**options)
    with pytest.raises(OtherDataError, match=r"journal upload\.jsonl was made for other"):
        kernel.open(loaded("texts", sheet()), upload=upload)
    assert sorted(Path("alviz-labels").glob("*.jsonl*[!k]")) == files
    session.volunteer(3, "bug")
    assert rows(kernel.restart().run().widget()) == [2, 3]
    assert rows(kernel.open(upload=upload)) == rows(kernel.restart().run().widget()) == [1]


def test_a_journal_that_another_kernel_holds_is_left_to_it(kernel):
    path = kernel.widget(labels=[1]).journal.path
    kernel.restart().run()
    with filelock.FileLock(path.with_name(f".{path.name}.lock")):
        session = kernel.widget()
        assert "another kernel" in session.notices[0]
        assert [each.is_busy for each in kernel.folder.others(session)] == [True]
    assert rows(kernel.restart().run().widget()) == [1]


def test_visitors_of_a_served_page_get_their_own_answers_and_no_others(kernel):
    first = kernel.widget(labels=[1], visitor="her secret").journal.path
    assert "secret" not in str(first)
    for visitor in ("his secret", ""):
        session = kernel.restart().widget(visitor=visitor)
        assert (rows(session), session.notices, kernel.folder.others(session)) == ([], [], [])
        with pytest.raises(JournalError, match="not a journal of this data"):
            kernel.open(reopen=first)
    with filelock.FileLock(first.with_name(f".{first.name}.lock")):  # her last kernel lingers
        assert rows(kernel.widget(labels=[2], visitor="her secret")) == [1, 2]
    assert rows(kernel.restart().widget(visitor="her secret")) == [1, 2]


@pytest.mark.parametrize("journal", [True, "mine.jsonl"])
def test_a_moved_notebook_is_told_where_its_answers_are(kernel, monkeypatch, journal):
    old = kernel.widget(journal=journal, labels=[1]).journal.path
    content = old.read_bytes()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    session = kernel.restart().run().widget(journal=journal)
    assert f"answers on this data in {old.parent}." in session.notices[0]
    assert [each.path for each in kernel.folder.others(session)] == [old]
    kernel.open(journal=journal, reopen=old, labels=[2])
    session = kernel.restart().run().widget(journal=journal)
    assert (rows(session), kernel.folder.others(session), old.read_bytes()) == ([1, 2], [], content)


@pytest.mark.parametrize("journal", [True, "mine.jsonl"])
@pytest.mark.parametrize(
    "mark", [" (conflicted copy 2026-03-01)", " 2", "-LAPTOP", ".sync-conflict-20260301-101500-A7"]
)
def test_a_sync_tools_copy_is_listed_and_not_resumed(kernel, journal, mark):
    path = kernel.widget(journal=journal, labels=[1]).journal.path
    content = path.read_bytes()
    kernel.restart().run(cell="moved").widget(journal=journal, labels=[2])  # on another machine
    kernel.restart()
    copy = path.rename(path.with_stem(path.stem + mark))
    path.write_bytes(content)
    session = kernel.run().widget(journal=journal)
    assert (session.journal.path, rows(session)) == (path, [1])
    assert copy.name in " ".join(session.notices)
    assert [each.path for each in kernel.folder.others(session)] == [copy]
    kernel.open(journal=journal, reopen=copy)
    assert rows(kernel.restart().run().widget(journal=journal)) == [1, 2]


def test_a_named_journal_never_resumes_one_with_a_similar_name(kernel):
    kernel.widget(journal="labels-Anna.jsonl", labels=[1])
    assert rows(kernel.restart().run().widget(journal="labels.jsonl")) == []


def test_format_1_is_named_while_it_cannot_be_matched_and_resumed_once_it_can(kernel):
    Path("alviz-labels").mkdir()
    shutil.copy(FOLDER / "journal-words-1.jsonl", "alviz-labels/corpus-words-547b0d70.jsonl")
    Path("alviz-labels/corpus-words-547b0d70.restart-1.jsonl").touch()
    Path("alviz-labels/corpus-words-damaged.jsonl").write_text("my notes")

    def widget(texts):
        kernel.restart().run()
        kernel.sessions.append(
            JournalFolder({}).open(LabelingSession, Corpus(texts), True, {"classes": CLASSES})
        )
        return kernel.sessions[-1]

    notices = " ".join(widget(TICKETS[::-1]).notices)
    assert "corpus-words-547b0d70.jsonl holds 6 answers" in notices
    assert "If you have not, the earlier alviz read your file differently" in notices
    assert "corpus-words-damaged.jsonl is not an alviz journal" in notices
    assert len(widget(TICKETS).answers) == len(widget(TICKETS[::-1]).answers) == 6


def test_a_temporary_folder_that_was_never_closed_goes_without_a_warning():
    folder = JournalFolder({}, temporary=True)
    place = folder._folder
    del folder
    assert not place.exists()


def test_a_temporary_folder_holds_nothing_open_since_windows_could_not_delete_it():
    folder = JournalFolder({}, temporary=True)
    session = folder.open(BatchSession, DATA, True, {"classes": CLASSES})
    session.volunteer(1, "bug")
    place = session.journal.path.parent
    assert not [file for file in psutil.Process().open_files() if str(place) in file.path]
    folder.close()
    assert not place.exists()
