import numpy as np
import pandas as pd
import pytest

import alviz
from alviz._export import to_csv
from alviz.datasets._load_data import load_data
from alviz.labeling._batch_session import BatchSession
from alviz.labeling._journal import OtherDataError
from alviz.labeling._session import open_session
from tests.labeling.tickets import (
    CLASSES,
    KINDS,
    answer_rows,
    labels_by,
    opened,
    session_type,
    sheet,
)

NEW_ROW = {"text": "refund my broken login", "amount": 777, "age": 3.5, "ticket_id": "T-new"}


def begun(kind, frame, path, count=6, **given):
    session = opened(kind, frame, path, **given)
    rows = answer_rows(session, frame, count)
    session.close()
    return session, rows


def with_typo(frame, row):
    edited = frame.copy()
    edited.loc[row, ["text", "age"]] = frame.loc[row, "text"] + " plaese", 99.5
    return edited


@pytest.mark.parametrize("with_id", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_answers_test_rows_and_the_batch_follow_added_removed_and_sorted_rows(kind, with_id, path):
    frame = sheet(with_id)
    first, rows = begun(kind, frame, path, test_size=8)
    waiting = [] if kind == "words" else first.learner.waiting
    spare = [row for row in range(40) if row not in {*rows, *first.log.test_rows, *waiting}]
    added = pd.DataFrame([NEW_ROW])[frame.columns]
    edited = pd.concat([added, frame.drop(index=spare[:2])[::-1]], ignore_index=True)

    session = opened(kind, edited, path)
    assert labels_by(session, edited) == labels_by(first, frame)
    assert set(edited["amount"][session.log.test_rows]) == set(frame["amount"][first.log.test_rows])
    assert "changed, from 40 rows to 39" in " ".join(session.notices)
    if kind != "words":
        assert (
            edited["amount"][session.learner.waiting].tolist()
            == frame["amount"][waiting].tolist()
            != []
        )
    answer_rows(session, edited, 2)
    again = opened(kind, edited, path)
    assert again.answers == session.answers
    assert not any("changed" in notice for notice in again.notices)
    assert not any(word in path.read_text() for word in ("refund", "crash", "invoice"))


@pytest.mark.parametrize("kind", KINDS)
def test_an_edited_row_keeps_its_answer_only_by_its_identifier(kind, tmp_path):
    for with_id in (True, False):
        frame, path = sheet(with_id), tmp_path / f"{with_id}.jsonl"
        first, rows = begun(kind, frame, path)
        edited = with_typo(frame, rows[0])
        if not with_id:  # beside texts, amounts that all differ would serve as identifiers
            edited.loc[rows[0], "amount"] = 999
        session = opened(kind, edited, path)
        assert [a.row for a in session.answers] == (rows if with_id else rows[1:])
        assert len(session.set_aside) == (not with_id)
        assert "The data has changed" in " ".join(session.notices)
        assert opened(kind, frame, path).answers == first.answers


@pytest.mark.parametrize("with_id", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_an_answer_whose_row_is_gone_is_beyond_undo_and_returns(kind, with_id, path):
    frame = sheet(with_id)
    first, rows = begun(kind, frame, path)
    shorter = frame.drop(index=rows[-1])
    session = opened(kind, shorter, path)
    assert (len(session.answers), len(session.set_aside)) == (5, 1)
    assert "returns with its row" in session.cautions[0]
    assert shorter.index[session.undo().row] == rows[-2]
    session.change(-1, None)
    expected = labels_by(session, shorter) | {frame["amount"][rows[-1]]: first.answers[-1].label}
    assert labels_by(opened(kind, frame, path), frame) == expected


def test_a_script_is_warned_of_answers_that_are_set_aside(path):
    _, rows = begun("texts", sheet(), path)
    with pytest.warns(UserWarning, match="1 of the answers is about a row"):
        BatchSession(sheet()["text"].drop(rows[0]), journal=path).close()


@pytest.mark.parametrize("kind", KINDS)
def test_an_identifier_that_came_later_carries_answers_through_an_edit(kind, path):
    first, rows = begun(kind, sheet(), path)
    opened(kind, sheet(with_id=True), path).close()
    session = opened(kind, with_typo(sheet(with_id=True), rows[0]), path)
    assert labels_by(session, sheet()) == labels_by(first, sheet())


@pytest.mark.parametrize("kind", ["words", "texts"])
def test_identifiers_carry_answers_through_an_edit_of_every_row(kind, path):
    frame = sheet(with_id=True)
    first, _ = begun(kind, frame, path)
    session = opened(kind, frame.assign(text=frame["text"].str.upper() + "!"), path)
    assert labels_by(session, frame) == labels_by(first, frame)


@pytest.mark.parametrize("kind", KINDS)
def test_an_id_that_only_counts_the_rows_does_not_move_answers_to_other_rows(kind, path):
    frame = sheet().assign(id=range(1, 41))
    first, rows = begun(kind, frame, path)
    gone = min(rows)
    renumbered = frame.drop(index=gone).assign(id=range(1, 40))
    expected = labels_by(first, frame)
    del expected[frame["amount"][gone]]
    for _ in range(2):
        assert labels_by(opened(kind, renumbered, path), renumbered) == expected


@pytest.mark.parametrize("with_id", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_unrelated_data_is_refused_even_with_the_same_identifiers(kind, with_id, path):
    frame = sheet(with_id)
    begun(kind, frame, path)
    texts = [f"parcel {'x' * (n + 2)} late" for n in range(40)]
    other = frame.assign(text=texts, amount=np.arange(40) + 500, age=np.arange(40) + 20.5)
    other.loc[0, ["text", "amount", "age"]] = frame.loc[0, ["text", "amount", "age"]]
    before = path.read_bytes()
    with pytest.raises(OtherDataError, match="other data"):
        opened(kind, other, path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("kind", KINDS)
def test_copies_of_a_row_keep_their_own_answers(kind, path):
    frame = pd.concat([sheet(), sheet().iloc[[0, 0]]], ignore_index=True)
    session = opened(kind, frame, path)
    session.volunteer(41, "bug")
    assert [a.row for a in opened(kind, frame, path).answers] == [41]
    assert [a.row for a in opened(kind, sheet(), path).answers] == [0]  # the copies were dropped
    session = opened(kind, frame, path)
    session.volunteer(0, "billing")
    session = opened(kind, sheet(), path)
    assert (
        [(a.row, a.label) for a in session.answers],
        len(session.set_aside),
    ) == ([(0, "billing")], 1)
    assert [a.row for a in opened(kind, frame, path).answers] == [41, 0]


def test_a_new_category_moves_no_answer(path):
    frame = sheet()[["amount"]].assign(colour=["red", "green"] * 20)
    session = BatchSession(frame, classes=CLASSES, journal=path)
    session.volunteer(3, "bug")
    longer = pd.concat([pd.DataFrame({"amount": [5000], "colour": ["blue"]}), frame])
    with BatchSession(longer.reset_index(drop=True), journal=path) as resumed:
        assert [(a.row, a.label) for a in resumed.answers] == [(4, "bug")]


@pytest.mark.parametrize("kind", KINDS)
def test_downloads_carry_the_users_lines_and_cells_and_load_again(kind, path, tmp_path):
    frame = sheet().assign(postcode=[f"0{8900 + n}" for n in range(40)])
    header, *lines = frame.to_csv(index=False).splitlines()
    (file := tmp_path / "tickets.csv").write_text("\n".join([header, lines[0], "", *lines[1:]]))
    options = {"features": ["amount", "age"]} if kind == "table" else {"text": "text"}
    session = open_session(
        session_type(kind), load_data(file, **options)[0], {"classes": CLASSES}, journal=path
    )
    if kind == "words":
        session.volunteer("refund", "billing")
    session.volunteer(5, "bug")
    session.volunteer(0, "billing")
    for name in ("labels", "predictions"):
        to_csv(session.learner.downloads()[name](), tmp_path / f"{name}.csv")
    labels = pd.read_csv(tmp_path / "labels.csv", dtype=str).tail(2)
    assert labels[["line", "postcode", "label"]].to_numpy().tolist() == [
        ["8", "08905", "bug"],
        ["2", "08900", "billing"],
    ]
    assert session.log.search("8") == [5, *range(5), *range(6, 20)][: 20 if kind == "table" else 1]

    reloaded = load_data(tmp_path / "predictions.csv", **options)[0]
    resumed = open_session(session_type(kind), reloaded, {}, journal=path)
    assert [(a.row, a.label) for a in resumed.answers] == [
        (a.row, a.label) for a in session.answers
    ]
    assert list(resumed.learner.downloads()["predictions"]()) == list(
        session.learner.downloads()["predictions"]()
    )


def test_searching_does_not_give_hidden_labels_away():
    table = alviz.load_table(sheet(with_id=True).drop(columns="text").assign(label=CLASSES * 20))
    session = open_session(BatchSession, table, {})
    assert (session.log.search("t-39"), session.log.search("bug"), session.log.search(" ")) == (
        [39],
        [],
        [],
    )
