"""`BatchPlayground`: pick a batch by hand, and see it scored."""

import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import traitlets

from alviz._checks import Ints
from alviz.partition._solve import SolverOptions, solve
from alviz.partition._trace import Batch
from alviz.widgets.batch_playground import figure
from alviz.widgets.batch_playground.model import (
    MAX_BATCH,
    MAX_LABELED,
    MAX_POINTS,
    RANDOM_DRAWS,
    Board,
    Sample,
    check_batch,
    check_picks,
    check_points,
)
from alviz.widgets.kit.data import TableOrTextsWidget, positions_as_names
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import Setting, choice, number, whole
from alviz.widgets.kit.work import Job
from alviz.widgets.partition_kit.base import check_labeled, forget_picture
from alviz.widgets.plane_kit.base import check_marks

_PROOF_SECONDS = 3.0  # for each size of batch
_PATIENCE_SECONDS = 0.3  # after this, the picture is shown without waiting for the proof
# The browser rescores by itself when these change; only the proof waits for Python.
_RESCORED = ("points", "tau_factor", "noise", "batch_size")
# These choose the rows. When they change, the batch and the edits start afresh.
_SAMPLED_BY = ("data", "n_points", "labeled")


@dataclass(frozen=True, eq=False)
class _Game:
    """The points on show, and the best batches that have been found among them."""

    key: list[Any]  # the values of _SAMPLED_BY
    sample: Sample
    rows: Ints  # for each of the board's points
    board: Board
    best: dict[int, Batch] = field(default_factory=dict)  # by size


class BatchPlayground(TableOrTextsWidget):
    """Click a batch together, and see its mutual information (Guo 2010, equation 5).

    It is scored against random batches, greedy's and the optimum, all of its own size. Every
    parameter is also an attribute that can be set later. Undo takes back the last change to the
    batch or the points, including a change of data or n_points, which starts them afresh.
    `to_frame` gives a row for each point.

    Parameters
    ----------
    data : name, path, DataFrame, array, texts, Table or Corpus, default "moons"
        Above two features the points are drawn by PCA and move within that plane; the scores
        use every feature. With one feature they lie on a line, under a curve of the variance left.
        Up to eight points are numbered, and Σ is then a table.
    batch_size : int, default 4
        The most points that the batch holds, up to 12.
    batch : list of rows, optional
        Your batch, oldest pick first. By default a poor one, to improve on.
    n_points : int, optional
        The size of the pool, up to 200; a larger table is sampled. By default 40 for the 2-D sets
        and 100 otherwise.
    labeled : positions or boolean mask, optional
        By default, the rows that have a label if the data is partly labelled. Up to 50 are used.
    tau_factor : float, default 1
        τ as a multiple of what the median rule gives before any point is moved.
    noise : float, default 0.01
        δ in Σ = K + δI.
    points : list of [row, x, y], optional
        All the points, once any has been moved, added or erased. Added ones are numbered after
        the data's rows.
    reveal : {"none", "greedy", "optimum", True, False}, default "none"
        Another batch to mark on the plane; True is the optimum. False also hides the scores of
        greedy and of the optimum, until Reveal is pressed.
    marks : dict, optional
        Letters to write beside rows, such as ``{"A": 12, "B": [3, 7]}``, for a class to vote on.
    tool : {"pick", "paint", "erase"}
        What the pointer does.
    panels, controls, show_controls, presentation
        The panels are "plane", "scores", "sigma" and "entropy". The controls are "tau_factor",
        "reveal", "tool", "batch_size", "noise", "data", "n_points", "clear" and "restore".
    """

    _module = "batch_playground/view"
    _toy_size = 40
    _panels = {
        "plane": Panel("Grey is what your batch leaves unknown", figure.draw_points),
        "scores": Panel("How much a batch tells", figure.draw_scores),
        "sigma": Panel("How alike the points are", figure.draw_sigma),
        "entropy": Panel("Entropies, in nats", figure.draw_entropies),
    }
    _controls = (
        "tau_factor", "reveal", "tool", "batch_size", "noise", "data", "n_points", "clear",
        "restore",
    )  # fmt: skip
    _main_controls = ("tau_factor", "reveal", "tool")
    _off_screen = ("names",)

    batch_size = whole(4, low=1, high=MAX_BATCH)
    batch = Setting[Any](None, check_batch, computes=False)
    n_points = whole(None, low=4, high=MAX_POINTS - MAX_LABELED)
    labeled = Setting[Any](None, check_labeled)
    tau_factor = number(1.0, low=1e-3, high=1e3)
    noise = number(0.01, low=1e-6)
    points = Setting[Any](None, check_points)
    reveal = choice(
        "none", {k: str(k) for k in ("none", "greedy", "optimum", True, False)}, computes=False
    )
    marks = Setting[Any](None, check_marks, computes=False)
    tool = choice(
        "pick",
        {"pick": "picks or moves", "paint": "adds points", "erase": "erases"},
        computes=False,
    )

    _game: _Game | None = None
    _batch_key: list[Any] | None = None  # the values of _SAMPLED_BY when batch was last set

    def __init__(self, data: Any = None, **settings: Any) -> None:
        super().__init__(data, **settings)
        self._rules = self._rules | {k: self._rules[k] | {"computes": False} for k in _RESCORED}

    @property
    def settings(self) -> dict[str, Any]:
        """The settings as plain values. Your own data is left out: pass it again, first."""
        # A smaller b, or an erased point, leaves rows in batch that no longer count.
        batch = None if self.batch is None else self.indices.tolist()
        return super().settings | {"batch": batch}

    @result
    def indices(self) -> Ints:
        """Your batch, as row positions in the data."""
        game = self._current()
        return game.rows[self._places(game)]

    @result
    def mutual_information(self) -> float:
        """Between your batch, with any labelled points, and all the other points, in nats."""
        game = self._current()
        return game.board.information(self._places(game))

    @result
    def tau(self) -> float:
        """The kernel's width τ in use: ``tau_factor`` times what the median rule gives."""
        return self._current().board.tau

    def _current(self) -> _Game:
        """Take in the last edit, without waiting for its proofs."""
        with self._lock:
            if not self._is_current():
                self._advance(until=self._is_current)
            return self._on_show()

    def _is_current(self) -> bool:
        return self._game is not None and self._is_picture_current

    def _on_show(self) -> _Game:
        assert self._game is not None
        return self._game

    def _stand_ins(self) -> Scene:
        return {"names": positions_as_names(self._on_show().sample.rows)}

    def _release(self) -> None:
        self._game = None
        forget_picture(self)

    def _key(self) -> list[Any]:
        return [getattr(self, name) for name in _SAMPLED_BY]

    @traitlets.validate("batch")
    def _validate_batch(self, proposal: Any) -> Any:
        if (game := self._game) is not None and not self._is_settling:
            check_picks(proposal["value"], game.rows[~game.board.is_labeled], self.batch_size)
        self._batch_key = self._key()
        return proposal["value"]

    @traitlets.validate("marks")
    def _validate_marks(self, proposal: Any) -> Any:
        if self._game is not None and not self._is_settling:
            _check_on_show(proposal["value"], self._game)
        return proposal["value"]

    def _capacity(self, game: _Game) -> int:
        return int(min(self.batch_size, len(game.board.problem.pool) - 1))

    def _places(self, game: _Game) -> Ints:
        if self.batch is None:
            return game.board.crowded_batch(self._capacity(game))
        places = {int(game.rows[place]): place for place in game.board.problem.pool}
        kept = [places[row] for row in self.batch if row in places]
        return np.array(kept[: self._capacity(game)], dtype=np.intp)

    def _compute(self) -> Job:
        yield 0.0, "Laying out the points"
        earlier, key = self._game, self._key()
        afresh: dict[str, Any] = {}
        if earlier is not None and earlier.key == key:
            sample = earlier.sample
        else:
            sample = Sample.of(self._source, self.labeled, self.n_points or 100)
            # Edits belong to the earlier rows, unless they came with this change, as in an undo.
            if earlier is not None and self.points == (self._shown_for or {})["points"]:
                afresh["points"] = None
            if earlier is not None and self._batch_key != key:
                afresh["batch"] = None
            if earlier is not None and self.marks:
                afresh["marks"] = None
        edits = afresh.get("points", self.points)
        game = _Game(key, sample, *sample.edited(edits, self.tau_factor, self.noise))
        if earlier is None:
            check_picks(self.batch, game.rows[~game.board.is_labeled], self.batch_size)
            _check_on_show(self.marks, game)
        posed = {name: getattr(self, name) for name in (*_RESCORED, *_SAMPLED_BY)}
        scene = _game_scene(game) | {"posed": posed | {"points": edits}}

        def show() -> None:
            if afresh:  # only now, so that a change that is cancelled loses no edit
                with self._settling():
                    for name in list(afresh):
                        setattr(self, name, afresh.pop(name))
                self._started_for = self._inputs()
            self._game = game
            self._show(scene | {"best": _best_scene(game)})

        largest, started = self._capacity(game), time.monotonic()
        wanted = len(self.batch or ()) or largest
        for size in sorted(range(1, largest + 1), key=lambda size: abs(size - wanted)):
            progress = len(game.best) / largest, f"Proving the best batch of {size}"
            options = SolverOptions(time_limit=_PROOF_SECONDS)
            search = solve(game.board.problem, size, "exact", options, np.random.default_rng(0))
            try:
                while True:
                    next(search)
                    if not self._is_current() and time.monotonic() - started > _PATIENCE_SECONDS:
                        show()
                    yield progress
            except StopIteration as stop:
                game.best[size] = stop.value
            show()
            yield progress

    def _view(self) -> figure.PlayedBatch:
        game = self._on_show()
        batch = self._places(game)
        size = len(batch) or self._capacity(game)
        best = game.best.get(size)
        return figure.PlayedBatch(
            game.board,
            game.sample.axes,
            batch,
            size,
            best,
            self.reveal,
            game.rows,
            self.marks or {},
        )

    def _frame(self) -> pd.DataFrame:
        game = self._on_show()
        board, batch, places = game.board, self._places(game), np.arange(len(game.rows))
        size = len(batch) or self._capacity(game)
        columns = {
            "row": game.rows,
            "x": board.points[:, 0],
            "y": board.points[:, 1],
            "labeled": board.is_labeled,
            "yours": np.isin(places, batch),
            "greedy": np.isin(places, board.greedy_batch(size)),
            "best": np.isin(places, game.best[size].indices),
        }
        names = pd.Index(game.sample.names(game.rows), name="point", tupleize_cols=False)
        return pd.DataFrame(columns, names).iloc[board.order]


def _check_on_show(marks: dict[str, list[int]] | None, game: _Game) -> None:
    pool = game.rows[~game.board.is_labeled]
    if strays := [row for rows in (marks or {}).values() for row in rows if row not in pool]:
        raise ValueError(
            f"marks holds row {strays[0]}, which is not an unlabelled point on show. "
            "to_frame() lists the rows."
        )


def _game_scene(game: _Game) -> Scene:
    sample = game.sample
    return {
        "name": sample.name,
        "total": sample.total,
        "features": sample.n_features,
        "axes": sample.axes,
        "rows": sample.rows,
        "names": [str(label) for label in sample.labels],
        "points": sample.points,
        "labeled": sample.is_labeled,
        "medianTau": sample.median_tau,
        "order": game.rows[game.board.order],
        "crowded": game.rows[game.board.crowded_batch(MAX_BATCH)],
        "randomDraws": list(RANDOM_DRAWS.T),
        "maxPoints": MAX_POINTS,
    }


def _best_scene(game: _Game) -> Scene:
    return {
        str(size): {
            "rows": game.rows[batch.indices],
            "information": batch.mutual_information,
            "proven": batch.proven,
            "bound": batch.mutual_information + (batch.gap or 0) / 2,
        }
        for size, batch in sorted(game.best.items())
    }
