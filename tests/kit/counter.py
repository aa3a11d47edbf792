"""The smallest widget that uses every part of the kit."""

from pathlib import Path

import pandas as pd

from alviz.widgets.kit.base import Widget
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.settings import choice, whole


def draw_values(ax, scene):
    ax.plot(scene["values"])


class Counter(Widget):
    _module = str(Path(__file__).with_suffix(""))
    _panels = {
        "curve": Panel("Curve", draw_values),
        "square": Panel("Square", draw_values),
        "list": Panel("List", draw_values, covered=True),
        "spare": Panel("Spare", draw_values),
    }
    _controls = ("count", "power", "random_state")
    _main_controls = ("count",)

    count = whole(3)
    power = choice(1, {1: "first", 2: "second", 3: "third"})
    random_state = whole(0)
    frame = whole(0, computes=False)

    def __init__(self, each=lambda number: None, leader=None, **settings):
        self.each, self._leader = each, leader
        super().__init__(**settings)
        if leader is not None:
            leader.observe(lambda change: setattr(self, "power", change.new), "power")

    @result
    def values(self):
        return self.wait()._shown["values"]

    @result
    def current(self):
        return self.values[self.frame]

    def _compute(self):
        values = []
        yield 0, "Starting"
        if self.count > 50:
            raise ValueError("That is too many.")
        for number in range(1, self.count + 1):
            self.each(number)
            values = [*values, number**self.power]
            self._show({"values": values, "seed": self.random_state})
            yield number / self.count, f"Number {number}"

    def _frame(self):
        return pd.DataFrame({"value": self.values})
