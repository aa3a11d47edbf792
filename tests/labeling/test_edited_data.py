import numpy as np
import pandas as pd
import pytest

import alviz
from alviz._export import to_csv
from alviz.datasets._load_data import load_data
from alviz.labeling import BatchSession
from alviz.labeling._rows.engine import RowEngine
from alviz.labeling._storage.journal import OtherDataError
from tests.labeling.tickets import (
    CLASSES,
    KINDS,
    answer_rows,
    engine_type,
    labels_by,
    opened,
    sheet,
)

NEW_ROW = {"text": "refund my broken login", "amount": 777, "age": 3.5, "ticket_id": "T-new"}


def begun(kind, frame, path, count=6, **given):
    engine = opened(kind, frame, path, **given)
    rows = answer_rows(engine, frame, count)
    engine.close()
    return engine, rows


def with_typo(frame, row):
    edited = frame.copy()
    edited.loc[row, ["text", "age"]] = frame.loc[row, "text"] + " plaese", 99.5
    return edited


@pytest.mark.parametrize("with_id", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_answers_test_rows_and_the_batch_follow_added_removed_and_sorted_rows(kind, with_id, path):
    frame = sheet(with_id)
    first, rows = begun(kind, frame, path, test_size=8)
    waiting = [] if kind == "words" else first.waiting
    spare = [row for row in range(40) if row not in {*rows, *first.test_rows, *waiting}]
    added = pd.DataFrame([NEW_ROW])[frame.columns]
    edited = pd.concat([added, frame.drop(index=spare[:2])[::-1]], ignore_index=True)

    engine = opened(kind, edited, path)
    assert labels_by(engine, edited) == labels_by(first, frame)
    assert set(edited["amount"][engine.test_rows]) == set(frame["amount"][first.test_rows])
    assert "1 row added, 2 rows removed, the order is different" in " ".join(engine.notices)
    if kind != "words":
        assert edited["amount"][engine.waiting].tolist() == frame["amount"][waiting].tolist() != []
    answer_rows(engine, edited, 2)
    again = opened(kind, edited, path)
    assert again.answers == engine.answers
    assert not any("changed" in notice for notice in again.notices)
    assert not any(word in path.read_text() for word in ("refund", "crash", "invoice"))


@pytest.mark.parametrize("kind", KINDS)
def test_an_edited_row_keeps_its_answer_only_by_its_identifier(kind, tmp_path):
    for with_id in (True, False):
        frame, path = sheet(with_id), tmp_path / f"{with_id}.jsonl"
        first, rows = begun(kind, frame, path)
        engine = opened(kind, with_typo(frame, rows[0]), path)
        assert [a.row for a in engine.answers] == (rows if with_id else rows[1:])
        assert engine.n_set_aside == (not with_id)
        told = "1 row edited" if with_id else "an edited row is new"
        assert told in " ".join(engine.notices)
        assert opened(kind, frame, path).answers == first.answers


@pytest.mark.parametrize("with_id", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_an_answer_whose_row_is_gone_is_beyond_undo_and_returns(kind, with_id, path):
    frame = sheet(with_id)
    first, rows = begun(kind, frame, path)
    shorter = frame.drop(index=rows[-1])
    engine = opened(kind, shorter, path)
    assert (len(engine.answers), engine.n_set_aside) == (5, 1)
    assert "returns with its row" in engine.cautions[0]
    assert shorter.index[engine.undo().row] == rows[-2]
    engine.change(-1, None)
    expected = labels_by(engine, shorter) | {frame["amount"][rows[-1]]: first.answers[-1].label}
    assert labels_by(opened(kind, frame, path), frame) == expected


def test_a_script_is_warned_of_answers_that_are_set_aside(path):
    _, rows = begun("texts", sheet(), path)
    with pytest.warns(UserWarning, match="1 of the answers is about a row"):
        BatchSession(sheet()["text"].drop(rows[0]), journal=path).close()


@pytest.mark.parametrize("kind", KINDS)
def test_an_identifier_that_came_later_carries_answers_through_an_edit(kind, path):
    first, rows = begun(kind, sheet(), path)
    opened(kind, sheet(with_id=True), path).close()
    engine = opened(kind, with_typo(sheet(with_id=True), rows[0]), path)
    assert labels_by(engine, sheet()) == labels_by(first, sheet())


@pytest.mark.parametrize("kind", ["words", "texts"])
def test_identifiers_carry_answers_through_an_edit_of_every_row(kind, path):
    frame = sheet(with_id=True)
    first, _ = begun(kind, frame, path)
    engine = opened(kind, frame.assign(text=frame["text"].str.upper() + "!"), path)
    assert labels_by(engine, frame) == labels_by(first, frame)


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
    engine = opened(kind, frame, path)
    engine.volunteer(41, "bug")
    assert [a.row for a in opened(kind, frame, path).answers] == [41]
    assert [a.row for a in opened(kind, sheet(), path).answers] == [0]  # the copies were dropped
    engine = opened(kind, frame, path)
    engine.volunteer(0, "billing")
    engine = opened(kind, sheet(), path)
    assert ([(a.row, a.label) for a in engine.answers], engine.n_set_aside) == ([(0, "billing")], 1)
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
    engine = engine_type(kind)(load_data(file, **options)[0], {"classes": CLASSES}, journal=path)
    if kind == "words":
        engine.volunteer("refund", "billing")
    engine.volunteer(5, "bug")
    engine.volunteer(0, "billing")
    for name in ("labels", "predictions"):
        to_csv(engine.downloads()[name](), tmp_path / f"{name}.csv")
    labels = pd.read_csv(tmp_path / "labels.csv", dtype=str).tail(2)
    assert labels[["line", "postcode", "label"]].to_numpy().tolist() == [
        ["8", "08905", "bug"],
        ["2", "08900", "billing"],
    ]
    assert engine.search("8") == [5, *range(5), *range(6, 20)][: 20 if kind == "table" else 1]

    reloaded = load_data(tmp_path / "predictions.csv", **options)[0]
    resumed = engine_type(kind)(reloaded, {}, journal=path)
    assert [(a.row, a.label) for a in resumed.answers] == [(a.row, a.label) for a in engine.answers]
    assert list(resumed.downloads()["predictions"]()) == list(engine.downloads()["predictions"]())


def test_searching_does_not_give_hidden_labels_away():
    table = alviz.load_table(sheet(with_id=True).drop(columns="text").assign(label=CLASSES * 20))
    engine = RowEngine(table, {})
    assert (engine.search("t-39"), engine.search("bug"), engine.search(" ")) == ([39], [], [])
