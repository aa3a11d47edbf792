"""What nbclient stores, from which Quarto, Jupyter Book and nbconvert make their pages."""

import json

import nbformat
import pytest
from nbclient import NotebookClient

CELLS = [
    "import alviz\nrace = alviz.StrategyRace(n_repeats=3, n_rounds=2)\nrace",
    "stepper = alviz.OptimizerStepper()\nstepper",
    "stepper.method = 'greedy'",
    "alviz.DiffusionGraph(sentences=[f'text {i} on acct{i:04}' for i in range(300)] * 2)",
]


@pytest.mark.slow
def test_widgets_are_stored_finished_and_without_the_users_texts(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    NotebookClient(notebook).execute(cwd=tmp_path)
    models = notebook.metadata.widgets["application/vnd.jupyter.widget-state+json"]["state"]
    stored = [model for model in models.values() if model["model_name"] == "AnyModel"]
    race, stepper, graph = (model["state"] for model in stored)
    assert race["_scene"]["repeats"] == 3
    assert stepper["_scene"]["method"] == "greedy"
    assert all(model["state"]["_saved"] and not model.get("buffers") for model in stored)
    assert not any("progress" in model["state"]["_status"] for model in stored)
    assert graph["_texts_left_out"]
    assert "acct0" not in json.dumps(stored)
