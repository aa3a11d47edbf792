"""A simulated oracle that keeps a person company, changing its scheme when the person does."""

from collections.abc import Iterator, Sequence

import numpy as np

from alviz._checks import Floats
from alviz.dual._loop import Loop
from alviz.dual._policy import Policy
from alviz.dual._simulate import Oracle, replies


class Rival:
    """The simulated oracle's run on a person's split, with her model and her starting labels."""

    def __init__(self, loop: Loop) -> None:
        self.loop = Loop(loop.split, loop.model, loop.policy, loop.start)
        self.replies = replies(Oracle(), loop.split)
        self.policies: list[Policy] = []  # the one under which each query was made
        self.accuracy = [self.loop.accuracy()]

    def follow(self, policies: Sequence[Policy]) -> Iterator[float]:
        """Make one query under each policy, yielding the share done before each.

        The queries before the first policy that has changed are kept.
        """
        loop = self.loop
        pairs = enumerate(zip(self.policies, policies, strict=False))
        shared = min(len(self.policies), len(policies))
        kept = next((step for step, (old, new) in pairs if old != new), shared)
        del self.policies[kept:], self.accuracy[kept + 1 :]
        loop.answers = loop.answers[:kept]
        for step in range(kept, len(policies)):
            yield step / len(policies)
            loop.policy = policies[step]
            if (node := loop.ask()) is None:
                return
            loop.tell(node, int(self.replies[node]))
            self.policies.append(loop.policy)
            self.accuracy.append(loop.accuracy())

    def costs(self, prices: Policy) -> Floats:
        """Return the cost so far: at the start, then after each query."""
        return np.cumsum([0.0, *(prices.cost(self.loop.kind(n)) for n, _ in self.loop.answers)])
