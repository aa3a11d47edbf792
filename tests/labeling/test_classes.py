import numpy as np
import pytest

import alviz
from alviz._labels import ClassesNeededError
from alviz.labeling import BatchSession, LabelingSession
from alviz.labeling._classes import ClassInUseError
from alviz.labeling._session import open_session
from tests.labeling.tickets import CLASSES, KINDS, loaded, opened, session_type, sheet

pytestmark = pytest.mark.parametrize("kind", KINDS)


def labels(session):
    return [answer.label for answer in session.answers]


def test_a_misspelt_class_is_renamed_everywhere_and_stays_so(kind, path):
    session = opened(kind, sheet(), path, classes=["billing", "ugb"])
    session.volunteer(0, "billing")
    session.volunteer(1, "ugb")
    session.change(1, "billing")
    session.rename_class("ugb", " a bug ")
    assert session.undo().label == "billing"
    assert session.learner.predictions()["predicted"][:2].tolist() == ["billing", "a bug"]
    for call in (["billing", "ugb"], None, list(session.classes), ["billing", "ugb"]):
        session = opened(kind, sheet(), path, classes=call)
        assert (set(session.classes), labels(session)) == (
            {"billing", "a bug"},
            ["billing", "a bug"],
        )
    with pytest.raises(ValueError, match="already"):
        session.rename_class("a bug", "billing")
    afresh = path.with_name("afresh.jsonl")
    open_session(session_type(kind), session.data, {}, like=session, journal=afresh).volunteer(
        1, "a bug"
    )
    assert labels(opened(kind, sheet(), afresh, classes=["billing", "ugb"])) == ["a bug"]


def test_a_class_is_added_and_dropped_only_while_unused(kind, path):
    session = opened(kind, sheet(), path, classes=["billing", "spcae"])
    session.volunteer(0, "billing")
    session = opened(kind, sheet(), path, classes=["billing", "space"])
    session.add_class("access")
    assert set(session.classes) == {"access", "billing", "space"}
    session.volunteer(1, "access")
    assert session.log.used_classes == {"access", "billing"}
    for drop in (lambda: session.drop_class("access"), lambda: opened(kind, sheet(), path)):
        with pytest.raises(ClassInUseError, match=r"lacks \['access'\]"):
            drop()
    session.change(1, "space")
    session.drop_class("access")
    session.undo()
    assert labels(session) == labels(opened(kind, sheet(), path, classes=None)) == ["billing", None]
    with pytest.raises(ClassesNeededError):
        opened(kind, sheet(), classes=["one", "one"])


def test_a_class_that_only_an_absent_row_uses_is_not_dropped(kind, path):
    opened(kind, sheet(), path, classes=[*CLASSES, "rare"]).volunteer(0, "rare")
    with pytest.raises(ClassInUseError):
        opened(kind, sheet()[1:], path)


@pytest.mark.parametrize("known", [[1, 2], [1.0, 2.0], ["1", "2"]])
def test_typed_classes_match_the_numbers_in_the_data(kind, known, path):
    frame = sheet().assign(label=[*known, *[None] * 38])
    session = opened(kind, frame, path, classes=["1", "2", "3"])
    assert [str(label) for label in session.classes] == ["1", "2", "3"]
    session.volunteer(2, "3")
    session.add_class("other")
    for each in (session, opened(kind, frame, path, classes=["1", "2", "3"])):
        assert each.classes == ("1", "2", "3", "other")
        assert each.learner.predictions()["label"][:3].tolist() == ["1", "2", "3"]


def test_the_datas_own_class_can_be_renamed_and_a_fresh_start_keeps_that(kind, path, tmp_path):
    frame = sheet().assign(label=CLASSES * 20)
    given = {"classes": CLASSES} | ({"n_starting_words": 2} if kind == "words" else {})
    session = opened(kind, frame, path, **given)
    # With fewer answers a test row lies at even odds, and rounding decides its class.
    for row in np.setdiff1d(range(40), session.log.test_rows)[:8].tolist():
        session.volunteer(row, CLASSES[row % 2])
    before = session.progress().recall
    session.rename_class("billing", "money")
    assert session.progress().recall == {"money": before["billing"], "bug": before["bug"]}
    with pytest.raises(ClassInUseError, match="data's own labels"):
        session.configure(classes=["bug", "other"])
    options = {"journal": tmp_path / "afresh.jsonl"}
    for like in (session, None):  # the second time, the unchanged cell is run again
        fresh = open_session(session_type(kind), loaded(kind, frame), given, like=like, **options)
        assert (fresh.classes, fresh.answers) == (session.classes, ())
        assert fresh.log.truth.tolist() == session.log.truth.tolist()
        assert kind != "words" or fresh.learner.loop.start == session.learner.loop.start != {}


def test_a_label_that_the_data_gains_becomes_a_class(kind, path):
    opened(kind, sheet(), path).volunteer(0, "billing")
    session = opened(kind, sheet().assign(label=[None, "access"] + [None] * 38), path, classes=None)
    assert set(session.classes) == {"access", *CLASSES}


def test_a_continuous_target_is_refused(kind):
    with pytest.raises(ValueError, match="continuous"):
        opened(kind, sheet().assign(label=np.linspace(0, 1, 40)), classes=None)


def test_the_public_sessions_correct_classes_alike(kind):
    options = {"model": alviz.GRADS(class_prior=[0.9, 0.1])} if kind == "words" else {}
    make = LabelingSession if kind == "words" else BatchSession
    session = make(loaded(kind, sheet()), classes=CLASSES, **options)
    session.volunteer(0, "billing")
    session.rename_class("billing", "money")
    assert (session.undo().label, session.redo().label, session.redo()) == ("money", "money", None)
    if kind == "words":
        assert session.log.settings["model"]["class_prior"] == [0.1, 0.9]
        session.configure(model="probit")
    session.configure(classes=["money", "other", "spam"])
    assert session.classes == ("money", "other", "spam")


def test_a_class_keeps_its_key(kind, path):
    def keys(session):
        return dict(zip(session.classes, session.log.class_keys, strict=True))

    session = opened(kind, sheet(), path, classes=["billing", "bug", "spam"])
    session.add_class("access")
    session.rename_class("billing", "money")
    session.drop_class("bug")
    expected = {"money": 0, "spam": 2, "access": 3}
    afresh = open_session(session_type(kind), session.data, {}, like=session)
    assert keys(session) == keys(afresh) == expected
    assert keys(opened(kind, sheet(), path, classes=["a", *expected])) == expected | {"a": 1}
    digits = opened(kind, sheet(), classes=[0, 1, 7])
    digits.add_class("other")
    assert keys(digits) == {"0": 9, "1": 0, "7": 6, "other": 1}
