"""Where in a run the stepper stands. `momentOf` is the same in the browser."""

from dataclasses import dataclass
from typing import Self

from alviz.partition._trace import Batch, RelaxationTrace
from alviz.plots._solver_steps import last_state

PHASES = ("gradient", "vertex", "search", "update")


@dataclass(frozen=True)
class Moment:
    """One frame of a run. Iteration 0 is the start, and counts as an update."""

    iteration: int
    phase: str

    @classmethod
    def within(cls, batch: Batch, iteration: int, phase: str) -> Self:
        """Return the nearest frame that the run has. Greedy and swap have only updates."""
        iteration = min(iteration, last_state(batch))
        has_phases = iteration > 0 and isinstance(batch.trace, RelaxationTrace)
        return cls(iteration, phase if has_phases else "update")

    @property
    def state(self) -> int:
        """How many updates have been made."""
        return self.iteration - (self.phase != "update")

    @property
    def step(self) -> int:
        """The position in the trace of the iteration on show, or at the start of the first."""
        return max(self.iteration - 1, 0)

    def has_reached(self, phase: str) -> bool:
        """Return whether the iteration on show has come as far as a phase."""
        return self.iteration > 0 and PHASES.index(self.phase) >= PHASES.index(phase)
