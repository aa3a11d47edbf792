"""What the base class does for every widget, tried on a toy."""

import weakref

import pytest
import traitlets

import alviz
from tests.kit.counter import Counter


def test_observers_hear_each_finished_result_once_and_never_a_partial_one():
    counter, heard = Counter().wait(), []
    counter.observe(lambda change: heard.append((change.old, change.new)), "values")
    counter.frame = 1
    counter.power = 2
    counter.random_state = 5
    assert heard == [([1, 2, 3], [1, 4, 9])]


def test_a_result_can_be_linked_but_not_set():
    source, target = Counter(power=2), Counter()
    traitlets.dlink((source, "current"), (target, "random_state"))
    source.frame = 2
    assert target.random_state == 9
    with pytest.raises(traitlets.TraitError, match="read-only"):
        source.values = []


def test_after_a_refused_change_the_pictures_own_work_goes_on_where_it_stopped():
    computed = []
    counter = Counter(computed.append, count=4)
    with pytest.raises(ValueError, match="too many"):
        counter.count = 99
    assert (counter.count, counter._status["paused"]) == (4, True)
    assert counter.values == computed == [1, 2, 3, 4]


def test_after_a_cancelled_change_too(ask, monkeypatch):
    monkeypatch.setattr("alviz.widgets.kit.work._SLICE_SECONDS", -1)  # one step a slice
    counter = Counter(count=4)
    counter.set_state({"power": 2})
    ask(counter, "cancel")
    assert (counter.power, counter._status["paused"]) == (1, True)
    assert counter.values == [1, 2, 3, 4]


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_work_that_was_cut_short_says_so_and_is_finished_later(error):
    faults = [error]

    def fail_once(number):
        if number == 3 and faults:
            raise faults.pop()

    counter = Counter(fail_once, count=4)
    with pytest.raises(error):
        counter.wait()
    assert counter._shown["values"] == [1, 2]
    assert counter._status["paused"]
    assert "Unfinished" in counter._status["note"]
    assert counter.to_frame().value.tolist() == [1, 2, 3, 4]


def test_an_error_in_a_users_function_names_the_function_and_the_line():
    def my_rule(number):
        return 1 / (number - 4)

    counter = Counter(my_rule).wait()
    counter.set_state({"count": 5})
    line = my_rule.__code__.co_firstlineno + 1
    assert counter._status["error"] == (
        "ZeroDivisionError: division by zero\n"
        f"It happened in your function my_rule, at line {line}: return 1 / (number - 4)"
    )
    with pytest.raises(ZeroDivisionError):
        _ = counter.values


def test_a_widget_that_nothing_holds_or_shows_is_let_go_and_the_others_are_not():
    dropped, held, shown = weakref.ref(Counter()), Counter(), Counter()
    shown._repr_mimebundle_()
    shown = weakref.ref(shown)
    Counter()
    assert dropped() is None
    assert shown().values == held.values == [1, 2, 3]
    type(held).close_all()
    assert held.comm is None


def test_the_figure_shows_the_chosen_panels_and_keeps_the_cover():
    def titles(**settings):
        return [ax.get_title() for ax in Counter(**settings).figure().axes if ax.lines]

    assert titles() == ["Curve", "Square", "List"]
    assert titles(reveal=False) == ["Curve", "Square"]
    assert titles(panels=["spare"]) == ["Spare"]


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"panels": ["curv"]}, "names from 'curve', 'square'"),
        ({"panels": []}, "1 to 3"),
        ({"panels": ["curve", "square", "list", "spare"]}, "1 to 3"),
        ({"controls": 3}, "names from 'count'"),
    ],
)
def test_a_wrong_choice_of_parts_is_explained(settings, advice):
    with pytest.raises(ValueError, match=advice):
        Counter(**settings)


def test_an_uploads_error_names_a_box_and_that_box_mends_it(ask):
    rows = "".join(f"{i},{i * i % 7},{i % 2},{i % 3}\n" for i in range(20))
    file, widget = f"x,y,label,class\n{rows}".encode(), alviz.OptimizerStepper()
    ask(widget, "upload", file, name="mine.csv", size=len(file), offset=0)
    ask(widget, "read_upload")
    assert "type “none” in the box “label column”" in widget._status["error"]
    assert "=" not in widget._status["error"]
    ask(widget, "read_upload", **{"label column": "none"})
    assert (widget._status["error"], widget.data) == ("", "your mine.csv")
