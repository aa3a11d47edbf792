import asyncio
import gc
import itertools
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import alviz
from alviz import OptimizerStepper, RoundingView


def test_stepper_opens_on_a_rejected_step_and_a_change_of_vertex_and_says_it_was_picked():
    stepper = OptimizerStepper()
    first, second = stepper._solved.batch.trace.iterations[:2]
    assert [size for size, _ in first.trials] == [0.7, 0.35]
    assert set(first.vertex[-4:]) != set(second.vertex[-4:])
    assert stepper._shown["u"] == 12
    assert "rejected step" in stepper._shown["pickedFor"]
    stepper.random_state = 1
    assert not stepper._shown["pickedFor"]


@pytest.mark.parametrize("follows", [False, True])
def test_rounding_opens_on_two_rows_that_want_the_column_of_the_first_pick(follows):
    view = RoundingView(OptimizerStepper()) if follows else RoundingView()
    M_b = view.to_frame().loc["before"].tail(4)
    wishes = M_b.idxmax(axis=1).tolist()
    assert wishes.count(view.batch[0]) == 2
    assert len(set(view.batch)) == 4
    assert view._shown["pickedFor"]


@pytest.mark.parametrize("kind", [OptimizerStepper, RoundingView])
def test_only_the_opening_is_small_so_earlier_settings_and_calls_keep_their_pool(kind):
    X = alviz.load_table("moons", n_samples=30).X
    expected = alviz.select_batch(X, 4, method="paper", step=0.7, armijo=0.3, random_state=46)
    assert kind(n_points=None, random_state=46).indices.tolist() == expected.indices.tolist()
    assert kind(X).indices.tolist() == expected.indices.tolist()
    assert kind(batch_size=12)._shown["u"] == 30
    assert kind(labeled=[20])._shown["u"] == 29


def test_columns_run_along_the_data():
    angles = np.random.default_rng(0).permutation(12)
    arc = np.column_stack([-np.cos(angles / 4), np.sin(angles / 4)])
    assert angles[OptimizerStepper(arc).to_frame().columns].tolist() == list(range(12))


def test_the_frame_the_figure_and_the_scene_show_the_same_matrices_under_the_same_names():
    names = list("abcdefghijkl")
    frame = pd.DataFrame(alviz.load_table("moons", n_samples=12).X, names, ["x", "y"])
    options = {"step": 0.7, "armijo": 0.3, "random_state": 1}
    trace = alviz.select_batch(alviz.load_table(frame).X, 4, method="paper", **options).trace
    stepper = OptimizerStepper(frame, iteration=2, phase="vertex", **options)
    shown = stepper.to_frame()
    assert shown.loc["M"][names].to_numpy() == pytest.approx(trace.matrix(1))
    assert shown.loc["gradient"][names].to_numpy() == pytest.approx(trace.gradient(1))
    assert shown.loc["vertex"].idxmax(axis=1).tolist() == [
        names[j] for j in trace.iterations[1].vertex
    ]
    assert stepper._shown["names"] == shown.columns.tolist()

    stage, pool = stepper.figure().axes
    assert stage.images[0].get_array().data == pytest.approx(shown.loc["gradient"].to_numpy())
    assert [label.get_text() for label in stage.get_xticklabels()] == shown.columns.tolist()
    places = {text.get_text(): text.xy for text in pool.texts}
    assert np.array([places[name] for name in names]) == pytest.approx(alviz.load_table(frame).X)


@pytest.mark.parametrize(
    ("phase", "title"),
    [("gradient", "gradient"), ("vertex", "vertex"), ("search", "How far"), ("update", "M: after")],
)
def test_the_figures_stage_follows_the_phase(phase, title):
    assert title in OptimizerStepper(iteration=1, phase=phase).figure().axes[0].get_title()


@pytest.mark.parametrize("method", ["paper", "swap"])
def test_every_panel_can_be_drawn_for_every_kind_of_solver(method):
    stepper = OptimizerStepper(method=method, iteration=1, n_points=24, labeled=[0])
    for widget in (stepper, RoundingView(stepper)):
        for name in widget._panels:
            widget.panels = [name]
            ax = widget.figure().axes[0]
            assert ax.has_data() or method in ax.texts[0].get_text()


def test_results_can_be_followed():
    stepper, heard = OptimizerStepper(), []
    stepper.observe(
        lambda change: heard.append((change.name, change.new.tolist())), ["batch", "indices"]
    )
    stepper.iteration = 99
    assert heard == [("batch", stepper.batch.tolist())]
    assert stepper.batch.tolist() == stepper.indices.tolist()
    stepper.method = "swap"
    best = alviz.select_batch(alviz.load_table("moons", n_samples=12).X, 4)
    assert heard[-1] == ("indices", best.indices.tolist())
    assert stepper.mutual_information == pytest.approx(best.mutual_information)


@pytest.mark.parametrize("method", ["paper", "softmax", "greedy", "swap"])
def test_stepper_gives_select_batchs_rows(method):
    options = {"step": 0.7, "armijo": 0.3} if method in ("paper", "softmax") else {}
    X = alviz.load_table("iris").X[::5]
    stepper = OptimizerStepper(X, method=method, labeled=[0, 20], random_state=3)
    expected = alviz.select_batch(
        alviz.load_table(X).X, 4, labeled=[0, 20], method=method, random_state=3, **options
    )
    assert stepper.indices.tolist() == expected.indices.tolist()
    assert stepper.figure().axes


def test_a_large_table_is_sampled_and_points_keep_the_users_names():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 3)), columns=list("abc"))
    frame.index = [f"case {row}" for row in range(5000)]
    frame["label"] = ["x", "y"] + [None] * 4998
    stepper = OptimizerStepper(frame, method="swap", n_points=40)
    scene = stepper._shown
    assert (scene["u"], scene["sampledFrom"], len(scene["labeled"][0])) == (40, 5000, 2)
    shown = [scene["names"][column] for column in scene["search"]["batches"][-1]]
    assert shown == frame.index[stepper.indices].tolist()
    assert "data" not in stepper.settings


def test_a_failed_change_is_shown_and_undone():
    stepper = OptimizerStepper()
    before = stepper._scene
    stepper.set_state({"batch_size": 30})
    assert "only 12 unlabelled points" in stepper._status["error"]
    assert (stepper.batch_size, stepper._scene) == (4, before)
    stepper.set_state({"step": 7})
    assert "step must be" in stepper._status["error"]
    with pytest.raises(ValueError, match="Lower it, or raise n_points"):
        stepper.batch_size = 30
    stepper.set_state({"batch_size": 2})
    assert (len(stepper.indices), stepper._status["error"]) == (2, "")


def test_the_bound_lies_above_the_optimum():
    stepper = OptimizerStepper(n_points=12, bound=True)
    X = alviz.load_table("moons", n_samples=12).X
    assert stepper._shown["bound"] >= alviz.select_batch(X, 4, method="exact").objective


def test_an_upload_in_pieces_becomes_the_data(ask):
    stepper = OptimizerStepper()
    content = ("h;w\n" + "".join(f"{i * i % 7},5;{i % 5}\n" for i in range(12))).encode()
    for offset in (0, 20):
        piece = content[offset:] if offset else content[:20]
        assert ask(stepper, "upload", piece, name="../sizes.csv", size=len(content), offset=offset)
    assert "12 rows" in ask(stepper, "read_upload", label="")
    assert stepper._shown["u"] == 12
    assert ask(stepper, "read_upload", label="kind") is None
    assert "“kind” in the box “label column”" in stepper._status["error"]
    assert stepper._shown["u"] == 12
    assert ask(stepper, "upload", b"", name="huge.csv", size=10**10, offset=0) is None
    assert "pass its path" in stepper._status["error"]


def test_rounding_view_follows_a_stepper_until_closed():
    stepper = OptimizerStepper("wine", n_points=20)
    view = RoundingView(stepper)
    stepper.iteration, stepper.batch_size = 3, 6
    assert (view.iteration, view.indices.tolist()) == (3, stepper.indices.tolist())
    assert RoundingView(**view.settings).indices.tolist() == stepper.indices.tolist()
    stepper.phase = "gradient"
    assert view.iteration == 2
    stepper.method = "softmax"
    assert view._shown["method"] == "softmax"
    view.close()
    stepper.batch_size = 2
    assert view.batch_size == 6


def test_a_view_that_cannot_follow_keeps_nothing_of_the_earlier_data():
    stepper = OptimizerStepper("wine", n_points=20)
    view = RoundingView(stepper)
    stepper.method, stepper.data = "swap", "iris"
    assert (view._shown["name"], "run" in view._shown) == ("iris", False)
    assert view.indices.tolist() == view.batch.tolist() == stepper.indices.tolist()
    with pytest.raises(ValueError, match="no matrix to round"):
        view.to_frame()
    stepper.method = "paper"
    assert view.to_frame().columns.equals(stepper.to_frame().columns)


def test_a_follower_waits_for_its_steppers_unfinished_run(monkeypatch):
    stepper = OptimizerStepper()
    view = RoundingView(stepper)
    monkeypatch.setattr("alviz.widgets.kit.work._SLICE_SECONDS", 0)
    stepper.set_state({"batch_size": 2})
    assert view._shown["b"] == 4
    assert len(view.indices) == 2


def test_closing_lets_go_of_the_run_and_results_can_still_be_read():
    stepper = OptimizerStepper()
    view = RoundingView(stepper)
    indices, run = stepper.indices.tolist(), weakref.ref(stepper._solved.batch)
    stepper.close()
    assert view.indices.tolist() == indices
    view.close()
    gc.collect()
    assert run() is None
    assert stepper.indices.tolist() == view.indices.tolist() == indices


def test_the_animation_shows_each_phase_as_the_figure_does(tmp_path, monkeypatch):
    titles, stepper = [], OptimizerStepper(start="permutation", random_state=0)

    def note_titles(path, figures, seconds):
        titles.extend(figure.axes[0].get_title() for figure in itertools.islice(figures, 5))

    monkeypatch.setattr("alviz.widgets.optimizer_stepper.figure.save_gif", note_titles)
    stepper.save_animation(tmp_path / "run.gif")
    words = ["start", "gradient", "vertex", "How far", "M: after"]
    assert all(word in title for word, title in zip(words, titles, strict=True))
    assert stepper.iteration == 0


def test_animation_has_a_frame_for_each_state(tmp_path):
    stepper = OptimizerStepper(method="greedy", batch_size=2)
    stepper.save_animation(tmp_path / "run.gif", seconds_per_frame=2)
    with Image.open(tmp_path / "run.gif") as animation:
        assert (animation.n_frames, animation.info["duration"]) == (3, 2000)
    with pytest.raises(ValueError, match=r"\.gif"):
        stepper.save_animation(tmp_path / "run.mp4")


@pytest.mark.slow
def test_no_memory_piles_up_over_200_changes():
    stepper = OptimizerStepper(method="greedy", n_points=12)
    sizes = []
    tracemalloc.start()
    for change in range(200):
        stepper.iteration = change % 4
        if change % 10 == 0:
            stepper.tau_factor = 1 + change / 200
        if change in (49, 199):
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 100_000


def test_work_runs_on_the_event_loop_and_obeys_cancel_and_close(ask):
    steps = []

    class Endless(OptimizerStepper):
        def _compute(self):
            self._show({"ready": True})
            while True:
                steps.append(None)
                yield

    async def is_running():
        before = len(steps)
        for _ in range(5):
            await asyncio.sleep(0.02)
        return len(steps) > before

    async def scenario():
        widget = Endless()
        assert await is_running()
        ask(widget, "cancel")
        assert widget._status["paused"]
        assert not await is_running()
        ask(widget, "resume")
        assert await is_running()
        widget.close()
        assert not await is_running()

    with ThreadPoolExecutor(1) as thread:  # Playwright may hold this thread's loop
        thread.submit(asyncio.run, scenario()).result()


@pytest.mark.parametrize(
    "change", [{"batch_size": 3}, {"rounding": "assignment"}, {"data": "iris"}]
)
def test_a_linked_view_refuses_a_setting_that_is_the_steppers_and_goes_on_following(change):
    stepper = OptimizerStepper()
    view, ((name, value),) = RoundingView(stepper), change.items()
    with pytest.raises(ValueError, match=f"takes {name} from it"):
        setattr(view, name, value)
    assert getattr(view, name) == getattr(stepper, name)
    setattr(stepper, name, value)
    assert getattr(view, name) == value
    assert view.indices.tolist() == stepper.indices.tolist()
