"""The panels of `RoundingView`, in matplotlib."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from alviz.partition._trace import RelaxationTrace, problem_of
from alviz.plots import _partition as parts
from alviz.plots._solver_steps import Run, rounded_matrix, rows_at
from alviz.plots._style import FOCUS, RIVALS, say
from alviz.widgets.kit.figure import whole_panel


@dataclass(frozen=True)
class Rounding:
    """The rounding of M at one state of a run, after ``count`` picks."""

    run: Run
    trace: RelaxationTrace
    state: int
    count: int
    is_covered: bool

    @property
    def picks(self) -> list[tuple[int, int]]:
        """The picks so far, each as its row of M_b and the place of its column."""
        made = self.trace.picks[self.state][: self.count]
        return [(pick.row, int(self.run.columns.places[pick.column])) for pick in made]

    @property
    def denied(self) -> list[tuple[int, int]]:
        """The largest entry of each row of M_b whose column another row has picked by now."""
        picks, places = self.trace.picks[self.state], self.run.columns.places
        M_b = self.trace.matrix(self.state)[-len(picks) :]
        taken = [pick.column for pick in picks[: self.count]]
        wishes = [(row, int(M_b[row].argmax()), value) for row, _, value in picks]
        return [
            (row, int(places[j]))
            for row, j, value in wishes
            if j in taken and M_b[row, j] > value + 1e-6
        ]


def if_rounded(draw: Callable[[Axes, Rounding], None]) -> Callable[[Axes, Rounding | None], None]:
    """Have a panel say so when the stepper that it follows shows greedy or swap."""

    def draw_or_say(ax: Axes, view: Rounding | None) -> None:
        if view is None:
            say(ax, "The solvers greedy and swap have no matrix to round.")
        else:
            draw(ax, view)

    return draw_or_say


@if_rounded
def draw_matrices(ax: Axes, view: Rounding) -> None:
    """Draw M beside the permutation to which it rounds."""
    before, after = whole_panel(ax).subplots(1, 2)
    columns, b = view.run.columns, len(view.run.batch.indices)
    P, u = rounded_matrix(view.trace, view.state), len(columns.rows)
    picks, denied = ([(u - b + row, j) for row, j in each] for each in (view.picks, view.denied))
    if view.is_covered and view.count < b:
        P[np.setdiff1d(np.arange(u), [row for row, _ in picks])] = 0
    before.set_title(f"Before: M at iteration {view.state}")
    after.set_title("After rounding")
    parts.draw_matrix(before, view.trace.matrix(view.state), b, columns)
    parts.draw_matrix(after, P, b, columns)
    parts.strike_out(before, picks, range(u - b, u))
    parts.outline(after, picks)
    parts.outline(before, denied, RIVALS[1])


@if_rounded
def draw_picks(ax: Axes, view: Rounding) -> None:
    """Draw M_b alone, with what the picks strike out."""
    b = len(view.run.batch.indices)
    parts.draw_batch_rows(ax, view.trace.matrix(view.state)[-b:], view.run.columns)
    parts.strike_out(ax, view.picks, range(b))
    parts.outline(ax, view.denied, RIVALS[1])


@if_rounded
def draw_pool(ax: Axes, view: Rounding) -> None:
    """Draw the points, with the picks so far."""
    picked = rows_at(view.run.batch, view.state)[: view.count]
    parts.draw_pool(ax, view.run, view.state, picked, "picked")


@if_rounded
def draw_quality(ax: Axes, view: Rounding) -> None:
    """Draw f of the batch at each state."""
    parts.draw_quality(ax, view.run.batch, view.state)


@if_rounded
def draw_blocks(ax: Axes, view: Rounding) -> None:
    """Draw Σ, cut into the batch and the rest."""
    batch = view.run.batch
    parts.draw_blocks(ax, problem_of(batch), view.run.columns, rows_at(batch, view.state))


@if_rounded
def draw_change(ax: Axes, view: Rounding) -> None:
    """Draw the objective before and after rounding."""
    values = view.trace.objectives[view.state], view.trace.rounded_objectives[view.state]
    ax.plot([f"before: {values[0]:.1f}", f"after: {values[1]:.1f}"], values, "o-", color=FOCUS)
    parts.draw_references(ax, view.run.batch)
    ax.set(xlabel="rounding", ylabel="objective")
    ax.margins(0.3, 0.1)
    ax.legend(fontsize="small")
