import pytest

from tests.course.lessons.playground import expect_said, press


def claims(simulated, questions, is_right, confusion, missed, by_confidence):
    assert (len(questions), is_right.sum()) == (797, 637)
    assert confusion.loc["card arrival"].tolist() == [48, 43, 21, 4, 37, 0]
    assert len(missed) == 6
    assert by_confidence.iloc[0] < 50 < 99 < by_confidence.iloc[-1]

    runs = simulated.to_frame().fillna({"error_rate": 0})
    means = 100 * runs.pivot_table("accuracy", ["oracle", "error_rate", "price"], "share")
    assert means.loc[("random", 0.2, 0.05), [0, 1]].tolist() == pytest.approx([91, 83], abs=0.6)
    wins = means[0] > means[1]
    assert wins["random", :, 0.05].tolist() == 4 * [True] + 3 * [False]  # up to 30% errors
    assert wins["random", 0.2].tolist() == 3 * [True] + 2 * [False]  # up to a price of 0.2
    recorded, checked = means.loc["recorded", 0, 0.05], means.loc["checked", 0, 0.05]
    assert recorded[0] == pytest.approx(81, abs=0.6)
    assert recorded.max() < 86
    assert checked.index[checked > 91].tolist() == [0.8, 0.9]
    assert checked[0.4] - checked[0] < 1
    assert means.loc["checked", 0, 1].idxmax() == 1


def drag(widget, control, notches):
    slider = widget.locator(f"[data-control={control}] input")
    for _ in range(abs(notches)):
        slider.press("ArrowRight" if notches > 0 else "ArrowLeft")


def tries(simulated, real, checked):
    press(simulated, "Reveal")
    expect_said(simulated, "The first give 91% and the second 83%")
    drag(simulated, "error_rate", 2)
    expect_said(simulated, "The first give 76%")
    drag(simulated, "error_rate", -2)
    drag(simulated, "price", 3)
    expect_said(simulated, "40 cheap labels, or 20 from a person. The first give 78%")
    yield

    press(real, "Reveal")
    expect_said(real, "The first give 81%")
    yield

    expect_said(checked, "A mix gives 92%: 40 cheap labels, 18 by the person")
    drag(checked, "price", 4)
    expect_said(checked, "The first give 74% and the second 83%")
    yield
