import gc
import os
from pathlib import Path

import numpy as np
import pytest

import alviz
from alviz import InterleaveExplorer
from alviz.datasets._corpus import with_splitting
from alviz.datasets._encoder_files import EncoderError
from alviz.dual import Oracle
from alviz.dual._simulate import Simulation, replies
from alviz.dual._split import Split
from alviz.widgets.interleave_explorer import recording
from alviz.widgets.word_kit import splits


@pytest.fixture(scope="module")
def corpus():
    reviews = alviz.load_corpus()
    return alviz.Corpus(reviews.texts[:240], reviews.y[:240])


AS_IN_THE_PAPER = {"model": "grads", "scheme": "certainty"}


@pytest.fixture
def splits_made(monkeypatch, tmp_path):
    monkeypatch.setenv("ALVIZ_CACHE", str(tmp_path / "cache"))
    made, make = [], Split.of

    def counting(corpus, **options):
        made.append(options["random_state"])
        return make(corpus, **options)

    monkeypatch.setattr(Split, "of", counting)
    return made


def test_results_equal_simulate_dual(corpus):
    shared = {"n_queries": 25, "word_cost": 0.5}
    results = InterleaveExplorer(
        corpus,
        n_splits=2,
        p=2,
        auto=True,
        error_rate=0.2,
        random_state=4,
        **shared,
        **AS_IN_THE_PAPER,
    ).result
    runs = {
        "0.3": {"interleave": 0.3, "p": 2},
        "auto, for words at 0.5": {"interleave": "auto", "p": 2},
        "documents only": {"interleave": 1, "model": "rls"},
    }
    assert results["run"].nunique() == 13
    for name, options in runs.items():
        run = alviz.simulate_dual(
            corpus,
            oracle=Oracle(error_rate=0.2),
            random_state=5,
            max_words=5000,
            **shared,
            **options,
        )
        shown = results[(results["run"] == name) & (results["split"] == 1)]
        assert shown["accuracy"].to_numpy() == pytest.approx(run.accuracy)
        assert shown["cost"].to_numpy() == pytest.approx(run.cost)
        assert tuple(shown["kind"][1:]) == run.kinds


def test_the_probit_model_and_turns_drive_it(corpus):
    shared = {"model": "probit", "n_queries": 12, "p": 2, "interleave": 0.3, "random_state": 1}
    result = InterleaveExplorer(corpus, scheme="turns", n_splits=1, **shared).result
    run = alviz.simulate_dual(corpus, word_scheme="turns", max_words=5000, **shared)
    np.testing.assert_allclose(result.loc[result["run"] == "0.3", "accuracy"], run.accuracy)


@pytest.mark.slow
def test_on_own_texts_a_run_is_what_the_labelling_widget_asks_and_learns(corpus):
    explorer = InterleaveExplorer(corpus, n_splits=1, n_queries=20)
    session = alviz.WordOracle(corpus, interleave=0.5, journal=False).wait().session
    split = session.learner.split
    answers, labels = replies(Oracle(), split), [*session.classes, None]
    for _ in range(20):
        query = session.ask()
        session.tell(query, labels[answers[session.learner.node(query)]])
    shown, run = explorer.result.query("run == '0.5'"), session.history()
    assert session.learner.model_name == "semantic"
    assert tuple(shown["kind"][1:]) == run.kinds
    np.testing.assert_allclose(shown["accuracy"], run.accuracy)


def test_without_the_encoder_it_says_so_and_runs_on_words(corpus, monkeypatch):
    def refuse():
        raise EncoderError("No hub.")

    monkeypatch.setattr("alviz.widgets.interleave_explorer.widget.find_encoder", refuse)
    explorer = InterleaveExplorer(corpus, n_splits=1, n_queries=2).wait()
    assert explorer._status["note"] == "No hub. These runs learn from words alone."


def test_sliders_and_reopening_compute_nothing_but_other_data_does(corpus, splits_made):
    options = {"n_splits": 2, "n_queries": 10, **AS_IN_THE_PAPER}
    explorer = InterleaveExplorer(corpus, **options).wait()
    scene = explorer._scene
    explorer.set_state({"interleave": 0.9, "word_cost": 0.7, "budget": 3})
    assert explorer.wait()._scene is scene
    assert InterleaveExplorer(corpus, **options).wait()._scene == scene
    assert splits_made == [0, 1]
    explorer.n_splits = 3
    explorer.wait()
    assert splits_made == [0, 1, 2]
    InterleaveExplorer(alviz.Corpus(corpus.texts, np.roll(corpus.y, 1)), **options).wait()
    assert splits_made == [0, 1, 2, 0, 1]
    keys = {splits._key(with_splitting(corpus, splitting), {}) for splitting in (1, 2)}
    assert len(keys) == 2  # the same texts may be split into other words


@pytest.mark.parametrize("damage", ["cut short", "garbled"])
def test_a_damaged_cache_is_computed_again(corpus, splits_made, damage):
    expected = InterleaveExplorer(corpus, n_splits=1, n_queries=5, model="grads").result
    (file,) = Path(os.environ["ALVIZ_CACHE"]).rglob("*.npz")
    whole = file.read_bytes()
    file.write_bytes(whole[:200] if damage == "cut short" else whole[:55] + bytes(9) + whole[64:])
    assert InterleaveExplorer(corpus, n_splits=1, n_queries=5, model="grads").result.equals(
        expected
    )
    assert splits_made == [0, 0]


def test_no_changed_byte_of_a_cache_file_raises_or_changes_a_number(tmp_path):
    file, run = tmp_path / "runs.npz", np.linspace(0, 1, 9)
    splits._store(file, {"run": run})
    whole = file.read_bytes()
    assert list(splits._load(file)) == ["run"]
    for place, byte in enumerate(whole):
        file.write_bytes(whole[:place] + bytes([byte ^ 0x55]) + whole[place + 1 :])
        np.testing.assert_array_equal(splits._load(file).get("run", run), run)


def stop_in_the_second_split(explorer):
    explorer._advance(until=lambda: explorer._work.progress[1] == "Split 2 of 3")
    assert len(explorer._splits) == 1


def cancel_a_change(explorer, ask, monkeypatch):
    monkeypatch.setattr("alviz.widgets.kit.work._SLICE_SECONDS", 0)
    explorer.set_state({"data": "reviews", "p": 2})
    ask(explorer, "cancel")


def refuse_a_change(explorer, ask, monkeypatch):
    with pytest.raises(ValueError, match="needs true labels"):
        explorer.data = ["no labels", "at all"]


def interrupt_waiting(explorer, ask, monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Simulation, "result", interrupt)
        with pytest.raises(KeyboardInterrupt):
            explorer.wait()


@pytest.mark.parametrize("upset", [cancel_a_change, refuse_a_change, interrupt_waiting])
def test_a_partial_picture_says_so_and_its_result_is_whole(
    corpus, splits_made, upset, ask, monkeypatch
):
    explorer = InterleaveExplorer(corpus, n_splits=3, n_queries=4, **AS_IN_THE_PAPER)
    settings = explorer.settings
    stop_in_the_second_split(explorer)
    upset(explorer, ask, monkeypatch)
    assert explorer.settings == settings
    assert explorer._status["paused"]
    result = explorer.result
    assert result.groupby("run")["split"].nunique().tolist() == [3] * 12
    last = alviz.simulate_dual(corpus, interleave=0.4, n_queries=4, max_words=5000, random_state=2)
    assert result.query("run == '0.4' and split == 2")["accuracy"].tolist() == [*last.accuracy]


def test_closing_in_mid_run_lets_go_of_the_split(corpus, splits_made):
    gc.collect()
    before = sum(isinstance(each, Split) for each in gc.get_objects())
    explorer = InterleaveExplorer(corpus, model="grads", n_queries=5)
    assert sum(isinstance(each, Split) for each in gc.get_objects()) == before + 1
    explorer.close()
    gc.collect()
    assert sum(isinstance(each, Split) for each in gc.get_objects()) == before


@pytest.fixture
def no_texts(monkeypatch):
    def refuse(source):
        raise OSError(f"{source} would be loaded")

    monkeypatch.setattr("alviz.widgets.kit.corpus.load_corpus", refuse)


def test_movies_opens_whole_without_its_texts_and_shows_figure_3(no_texts):
    explorer = InterleaveExplorer("movies", n_queries=400)
    assert "progress" not in explorer._status
    assert "recorded run" in explorer._status["note"]
    ends = explorer.result.query("query == 400").groupby("interleave")[["accuracy", "cost"]].mean()
    assert ends["cost"][[0.0, 1.0]].tolist() == [80, 400]
    assert (ends["accuracy"][0.5:0.9] > ends["accuracy"][[0.0, 1.0]].max() + 0.01).all()
    heard = []
    explorer.observe(lambda change: heard.append(change.new), "accuracy")
    explorer.interleave = 1
    assert heard == [pytest.approx(ends["accuracy"][1.0])]


@pytest.mark.parametrize(
    "setting",
    [
        {"n_queries": 401},
        {"n_splits": 11},
        {"random_state": 1},
        {"p": 5},
        {"model": "robust"},
        {"scheme": "variance"},
        {"error_rate": 0.1},
        {"dont_know_rate": 0.1},
        {"auto": True, "word_cost": 0.3},
    ],
)
def test_a_setting_outside_the_recording_needs_the_texts(no_texts, setting):
    InterleaveExplorer("med-space", p=1, auto=True, n_splits=3, random_state=7)
    with pytest.raises(OSError, match="med-space would be loaded"):
        InterleaveExplorer("med-space", **setting)


@pytest.mark.parametrize(
    ("name", "seed", "n_queries"),
    [
        ("reviews", 9, 150),
        pytest.param("movies", 3, 400, marks=pytest.mark.paper_data),
        pytest.param("ibm-mac", 0, 100, marks=pytest.mark.paper_data),
        pytest.param("baseball-hockey", 5, 100, marks=pytest.mark.paper_data),
        pytest.param("med-space", 7, 100, marks=pytest.mark.paper_data),
    ],
)
def test_the_recording_is_what_the_code_computes(name, seed, n_queries):
    """If this fails after a change of the method, run `make recording`."""
    explorer = InterleaveExplorer(
        name, random_state=seed, n_splits=1, n_queries=n_queries, auto=True
    )
    assert "recorded run" in explorer._status["note"]
    corpus, recorded = alviz.load_corpus(name), explorer.result
    assert explorer._shown["nTexts"] == len(corpus)
    split, p = Split.of(corpus, random_state=seed), 1 if name == "med-space" else 5
    for run, options in {
        "0.7": {"interleave": 0.7, "p": p},
        "auto, for words at 0.2": {"interleave": "auto", "p": p},
        "documents only": {"interleave": 1, "model": "rls"},
    }.items():
        fresh = Simulation(split, n_queries=n_queries, **options).run()
        shown = recorded[recorded["run"] == run]
        np.testing.assert_allclose(shown["accuracy"], fresh.accuracy)
        assert tuple(shown["kind"][1:]) == fresh.kinds


def test_on_movies_interleaving_beats_words_alone_and_documents_alone():
    runs = InterleaveExplorer("movies", n_queries=400).result
    final = runs.query("query == 400").groupby("interleave")["accuracy"].mean()
    assert final[0.8] >= 0.80
    assert final[0.8] > max(final[0], final[1])


def test_the_recording_is_small_and_holds_no_text():
    assert recording.FILE.stat().st_size < 200_000
    with np.load(recording.FILE) as file:
        assert [name for name in file if file[name].dtype.kind not in "bi"] == ["runs"]


def test_the_figure_has_the_screens_panels_and_no_axis_passes_100_percent():
    explorer = InterleaveExplorer("baseball-hockey", n_splits=2, panels=["accuracy", "curves"])
    stage, side = explorer.figure().axes
    ends = explorer.result.query("query == 200").groupby("interleave")["accuracy"].mean()
    np.testing.assert_allclose(stage.lines[0].get_ydata(), ends)
    assert stage.get_ylim()[1] == 1 >= side.get_ylim()[1]


def test_it_opens_on_one_curve_and_leaves_the_rest_for_later(corpus, splits_made):
    explorer = InterleaveExplorer(corpus, model="grads", n_queries=5, interleave=0.7)
    assert [run["name"] for run in explorer._shown["runs"]] == ["0.7"]
    assert explorer._status["progress"] < 0.1


def test_mistakes_are_named(corpus):
    with pytest.raises(ValueError, match=r"one of 0, 0\.1"):
        InterleaveExplorer(corpus, interleave=0.25)
    with pytest.raises(ValueError, match="needs true labels"):
        InterleaveExplorer(list(corpus.texts))
