"""A label never lands on another row, and harmless changes hide no answer."""

import numpy as np
import pandas as pd
import pytest

from alviz import BatchSession, LabelingSession, load_corpus, load_table
from alviz.labeling._journal import OtherDataError
from alviz.labeling._session import open_session

CLASSES = ["a", "b"]
FOOTER = " ".join(f"This message {word} is confidential." for word in "abcdefghijklmnopqrstuvwx")
_LETTERS = np.random.default_rng(0).choice(list("abdefghiklmnoprstu"), (400, 6))
WORDS = np.array(["".join(letters) for letters in _LETTERS])
ZIPF = 1 / np.arange(1, 401) / np.sum(1 / np.arange(1, 401))


def export(n_rows, seed, footer=""):
    """Return rows that serve as texts or as a table. The index is the truth, and is not loaded."""
    rng = np.random.default_rng(seed)
    texts = [" ".join(rng.choice(WORDS, rng.integers(6, 15), p=ZIPF)) for _ in range(n_rows)]
    frame = pd.DataFrame(rng.normal(size=(n_rows, 4)).round(3), columns=list("wxyz"))
    frame = frame.assign(line=rng.choice(["north", "south", "east"], n_rows))
    frame = frame.assign(text=[f"{text} {footer}" for text in texts], id=numbered(n_rows))
    return frame.set_axis(seed * 1000 + np.arange(n_rows))


def numbered(count):
    return [f"T{n + 1}" for n in range(count)]


def sit(kind, frame, path):
    frame = frame.reset_index(drop=True)
    if kind == "texts":
        data = load_corpus(frame.drop(columns=list("wxyz"), errors="ignore"), text="text")
    else:
        data = load_table(frame.drop(columns="text", errors="ignore"), label=False)
    return open_session(BatchSession, data, {"classes": CLASSES, "encoder": None}, journal=path)


def answered(kind, frame, path, rows):
    """Answer some rows, and return which they truly are, in the order of the answers."""
    with sit(kind, frame, path) as session:
        for row in rows:
            session.volunteer(int(row), CLASSES[row % 2])
    return frame.index[list(rows)].tolist()


def found(session, frame):
    """Return the true row that each answer is now on, by the answer's number."""
    return {entry.number: frame.index[entry.row] for entry in session.log.entries}


def with_typo(frame, names):
    frame = frame.copy()
    frame.loc[names, "text"] = [f"{text[:8]}q{text[9:]}" for text in frame.loc[names, "text"]]
    frame.loc[names, "x"] += 1
    return frame


both_kinds = pytest.mark.parametrize("kind", ["texts", "table"])


@both_kinds
def test_next_months_export_with_the_same_ids_and_footer_takes_no_answer(kind, path):
    answered(kind, export(120, 1, FOOTER), path, range(0, 120, 2))
    with pytest.raises(OtherDataError):
        sit(kind, export(120, 2, FOOTER), path)


@both_kinds
@pytest.mark.parametrize("footer", ["", FOOTER], ids=["plain", "footer"])
def test_rows_that_reuse_ids_take_no_answer_and_typos_keep_theirs(kind, footer, path):
    frame = export(120, 1, footer)
    truth = answered(kind, frame, path, range(0, 120, 2))
    later = pd.concat([frame[:100], export(20, 2, footer)]).assign(id=numbered(120))
    later = with_typo(later, truth[:20])
    later.loc[[truth[30], 1001], "id"] = None
    session = sit(kind, later, path)
    assert found(session, later) == dict(enumerate(truth[:50]))
    assert [(each.name, each.match) for each in session.set_aside] == [
        (f"T{row + 1}", None) for row in range(100, 120, 2)
    ]


HARMLESS = {
    "sorted": lambda frame: frame.sort_values("x"),
    "sorted and renumbered": lambda frame: frame.sort_values("x").assign(id=numbered(len(frame))),
    "a column added": lambda frame: frame.assign(note=["seen", "new"] * (len(frame) // 2)),
    "a column dropped": lambda frame: frame.drop(columns="w"),
    "headers respelt": lambda frame: frame.rename(columns={"w": "zeta", "x": "X ", "id": "ID No"}),
    "zeros lost": lambda frame: frame.assign(id=frame["id"].astype(int)),
    "ids dropped": lambda frame: frame.drop(columns="id"),
}


@both_kinds
@pytest.mark.parametrize("change", HARMLESS)
def test_a_harmless_change_hides_no_answer(kind, change, path):
    frame = export(60, 1).assign(id=[f"{n * 7 + 3:05}" for n in range(60)])
    truth = answered(kind, frame, path, range(0, 60, 3))
    later = HARMLESS[change](frame)
    for _ in range(2):
        assert found(sit(kind, later, path), later) == dict(enumerate(truth))


@both_kinds
@pytest.mark.parametrize("title", ["Ticket No", "part"])
def test_any_column_whose_values_all_differ_serves_as_the_identifier(kind, title, path):
    frame = export(60, 1).rename(columns={"id": title})
    truth = answered(kind, frame, path, range(10))
    later = with_typo(frame, truth[:3])[::-1]
    assert found(sit(kind, later, path), later) == dict(enumerate(truth))


def test_a_running_number_that_is_sorted_away_hides_no_answer(path):
    frame = export(60, 1).drop(columns="id").assign(sample=range(1, 61))
    truth = answered("table", frame, path, range(10))
    later = frame.sort_values("x")
    session = sit("table", later, path)
    assert found(session, later) == dict(enumerate(truth))
    assert "sample" not in session.data.feature_names


def test_rows_with_equal_features_keep_their_answers_by_their_part(path):
    sizes = np.random.default_rng(0).integers(2, size=(60, 2)) + 0.5
    frame = pd.DataFrame(sizes, columns=["w", "x"]).assign(part=numbered(60))
    truth = answered("table", frame, path, range(0, 60, 2))
    assert found(sit("table", frame[::-1], path), frame[::-1]) == dict(enumerate(truth))
    later = frame[40:]  # most answered parts are gone, and others have their features
    assert found(sit("table", later, path), later) == {n: truth[n] for n in range(20, 30)}


def claims(seed):
    """Return a table of categories, in which half of the rows have a look-alike."""
    rng, sizes = np.random.default_rng(seed), {"w": 4, "x": 4, "y": 3, "z": 3, "plan": 3}
    frame = pd.DataFrame({t: rng.choice(list("pqrs")[:n], 300) for t, n in sizes.items()})
    names = seed * 1000 + np.arange(300)
    return frame.assign(id=numbered(300 * seed)[-300:]).set_axis(names)


LOOK_ALIKES = {
    "next month": lambda frame: claims(2),
    "a tenth stays": lambda frame: pd.concat([frame[-30:], claims(2)]),
    "a third corrected": lambda frame: frame.assign(
        w=np.r_[claims(2)["w"][:100], frame["w"][100:]]
    ),
    "a column recoded": lambda frame: frame.replace({"plan": {"p": "q", "q": "r", "r": "s"}}),
}


@pytest.mark.parametrize("change", LOOK_ALIKES)
def test_a_look_alike_with_another_id_takes_no_answer(change, path):
    frame = claims(1)
    truth = answered("table", frame, path, range(0, 300, 5))
    later = LOOK_ALIKES[change](frame)
    same = frame.eq(later.reindex_like(frame)).all(axis=1)
    expected = {number: name for number, name in enumerate(truth) if same[name]}
    assert found(sit("table", later, path), later) == expected


def test_a_new_column_does_not_make_look_alikes_seem_rare(path):
    answered("table", claims(1), path, range(0, 300, 5))
    with pytest.raises(OtherDataError):
        sit("table", claims(2).assign(cost=np.linspace(0, 1, 300)), path)


def test_a_renumbered_table_of_categories_keeps_its_answers(path):
    frame = claims(1)
    truth = answered("table", frame, path, range(5, 300, 5))
    later = frame[1:].assign(id=numbered(299))
    assert found(sit("table", later, path), later) == dict(enumerate(truth))


@pytest.mark.parametrize("session_type", [LabelingSession, BatchSession])
def test_a_fully_labelled_file_that_gains_rows_is_asked_about_those(session_type, path):
    frame = export(44, 1)[["text"]].assign(label=CLASSES * 20 + [None] * 4)
    kind = "document" if session_type is LabelingSession else None
    with session_type(load_corpus(frame[:40]), journal=path) as practice:
        practice.tell(practice.ask(kind), "a")
    for _ in range(2):
        session = open_session(session_type, load_corpus(frame), {}, journal=path)
        assert session.ask(kind).row >= 40
        assert session.learner.predictions()["label"].notna().sum() == 40


@both_kinds
def test_a_likely_match_is_confirmed_or_dismissed_and_both_can_be_undone(kind, path):
    frame = export(60, 1).drop(columns="id")
    truth = answered(kind, frame, path, [4, 7, 9, 11])
    later = with_typo(frame, truth[:2]).drop(index=truth[2])
    session = sit(kind, later, path)
    first, second, gone = session.set_aside
    assert (first.match.row, first.label, second.match.row, gone.match) == (4, "a", 7, None)
    session.confirm(first)
    session.dismiss(second)
    for answer in (first, second, gone):
        with pytest.raises(ValueError, match="has a match"):
            session.confirm(answer)
    session = sit(kind, later, path)
    assert found(session, later) == {0: truth[0], 3: truth[3]}
    assert [each.match for each in session.set_aside] == [None, None]
    assert [session.undo().label, session.undo().label] == ["b", "a"]
    assert session.set_aside == (first, second, gone)
    session.redo()
    assert found(session, later) == {0: truth[0], 3: truth[3]}


def changed_at_random(frame, rng, seed):
    """Return the next version of a file, and the rows that were edited."""
    some = frame.index[rng.random(len(frame)) < 0.15]
    match rng.choice(["sort", "edit", "insert", "delete", "replace", "renumber"]):
        case "sort":
            return frame.iloc[rng.permutation(len(frame))], []
        case "edit":
            return with_typo(frame, some), some
        case "insert":
            new = export(8, seed).assign(id=[f"T{seed}-{n}" for n in range(8)])
            return pd.concat([frame[:20], new, frame[20:]]), []
        case "delete":
            return frame.drop(index=some), []
        case "replace":
            new = export(len(some), seed).assign(id=frame.loc[some, "id"].to_numpy())
            return pd.concat([frame.drop(index=some), new]), []
    return frame.assign(id=numbered(len(frame))), []


@both_kinds
@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_random_changes_never_put_a_label_on_another_row(kind, has_ids, seed, path):
    rng, frame, truth, edited = np.random.default_rng(seed), export(80, seed), [], set()
    for sitting in range(5):
        session = sit(kind, frame if has_ids else frame.drop(columns="id"), path)
        now = found(session, frame)
        assert now == {number: truth[number] for number in now}
        assert {name for name in truth if name in frame.index} - edited <= set(now.values())
        for each in session.set_aside:
            assert each.match is None or frame.index[each.match.row] == truth[each.number]
        for row in rng.choice(np.flatnonzero(~frame.index.isin(truth)), 8, replace=False):
            session.volunteer(int(row), "a")
            truth.append(frame.index[row])
        for step in range(2):
            frame, names = changed_at_random(frame, rng, 100 + 2 * sitting + step)
            edited.update(names)


def test_the_journal_grows_with_the_answers_and_not_with_the_data(tmp_path):
    sizes = []
    for n_rows in (1000, 3000):  # from 1,000 rows on, the same number is held out
        frame, path = export(n_rows, 1), tmp_path / f"{n_rows}.jsonl"
        answered("texts", frame, path, range(20))
        for day in range(1, 6):
            sit("texts", frame[:-day], path).close()
        sizes.append(path.stat().st_size)
    assert sizes[1] < 1.05 * sizes[0]  # chance decides how many lots the first draw passed over
