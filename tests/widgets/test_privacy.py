"""With the user's own data, a page and a notebook hold no more of it than the screen shows."""

import base64
import json
import re
import zlib
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import alviz
from tests.widget_cases import NAMES, quick

N_ROWS = 200
ACCOUNTS = [f"acct{7_000_000 + 13 * i}" for i in range(N_ROWS // 2)]
# How many of the accounts a screen can show: a card's text or contexts, or a list of words.
ON_SCREEN = {"WordOracle": 10, "BatchLabeler": 1, "DiffusionGraph": 16}
TAKE_TABLES = ("OptimizerStepper", "RoundingView", "BatchPlayground", "QueryPlayground")


def own_data(name):
    """Each account is in two rows of one class, so that it is worth a place in the vocabulary."""
    accounts, labels = np.repeat(ACCOUNTS, 2), np.repeat(["good", "bad"], N_ROWS // 2)
    index = [f"{account} {'ab'[i % 2]}" for i, account in enumerate(accounts)]
    if name in TAKE_TABLES:
        X = np.random.default_rng(0).normal(size=(N_ROWS, 2))
        return pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "label": labels}, index)
    texts = [f"{label} service for {each}" for label, each in zip(labels, accounts, strict=True)]
    return pd.DataFrame({"text": texts, "label": labels}, index)


def accounts_in(text):
    for packed in re.findall(r'"bytes":"([^"]+)"', text):
        text += zlib.decompress(base64.b64decode(packed)).decode("latin-1")
    return {account for account in ACCOUNTS if account in text}


def page_of(widget, **options):
    widget.to_html("page.html", **options)
    return Path("page.html").read_text(encoding="utf-8")


def stored_state(widget):
    return json.dumps(widget.get_state(), default=repr)


# ClassResults takes its data in another way, and has its own test below.
@pytest.mark.parametrize("name", [name for name in NAMES if name != "ClassResults"])
def test_planted_accounts_stay_out_of_the_page_and_the_notebook(name):
    widget = quick(name, own_data(name)).wait()
    page = page_of(widget)
    assert len(accounts_in(page)) <= ON_SCREEN.get(name, 0)
    assert len(accounts_in(stored_state(widget))) <= ON_SCREEN.get(name, 0)
    assert '"_texts_left_out":true' in page


@pytest.mark.parametrize("name", ["OptimizerStepper", "DiffusionGraph"])
def test_a_page_holds_them_when_asked_and_named_data_is_whole(name):
    page = page_of(quick(name, own_data(name)), include_texts=True)
    assert accounts_in(page) == set(ACCOUNTS)
    assert '"_texts_left_out":true' not in page + page_of(quick(name))


def test_the_oracles_page_is_playable_only_when_asked_or_on_a_named_corpus():
    oracle = alviz.WordOracle(own_data("WordOracle"), journal=False)
    assert '"game":' not in page_of(oracle)
    trained_on = oracle.predictions.query("not held_out")["text"]
    assert accounts_in(page_of(oracle, include_texts=True)) == accounts_in(" ".join(trained_on))
    assert '"game":' in page_of(quick("WordOracle"))


@pytest.mark.slow
def test_a_notebook_that_resumes_many_answers_stores_only_the_card():
    own_data("WordOracle").drop(columns="label").to_csv("mine.csv")
    classes, cells = ["good", "bad"], []
    for name, session_type in (("WordOracle", "LabelingSession"), ("BatchLabeler", "BatchSession")):
        options = {"classes": classes, "journal": f"{name}.jsonl"}
        with getattr(alviz, session_type)("mine.csv", **options) as session:
            for row in range(0, N_ROWS, 4):
                session.volunteer(row, classes[row >= N_ROWS // 2])
        call = f"alviz.{name}('mine.csv', journal='{name}.jsonl', panels=['question'])"
        cells.append(nbformat.v4.new_code_cell(f"import alviz; {call}"))
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=300).execute()
    stored = json.dumps(notebook)
    assert stored.count('"(left out)"') == 100
    assert 1 <= len(accounts_in(stored)) <= 3 + 1  # a word's contexts, and one text


def test_typed_sentences_are_the_users_own():
    widget = alviz.DiffusionGraph(sentences=own_data("DiffusionGraph")["text"].tolist())
    assert len(accounts_in(page_of(widget) + stored_state(widget))) <= ON_SCREEN["DiffusionGraph"]
    assert widget.settings["data"] == "sentences"


def test_a_view_that_follows_a_stepper_keeps_its_data_back_too():
    view = alviz.RoundingView(alviz.OptimizerStepper(own_data("RoundingView")))
    assert not accounts_in(page_of(view) + stored_state(view))


def test_a_class_results_page_holds_only_the_words_in_its_lists():
    widget = alviz.ClassResults(data=own_data("ClassResults")).wait()
    results = widget._results
    answered = {word for student in results.students for word in student.words} & set(ACCOUNTS)
    listed = {*results.agreed.words, *results.disputed.words}
    assert answered - listed
    assert accounts_in(page_of(widget) + stored_state(widget)) <= listed


def test_a_named_set_outside_the_widgets_list_is_public_and_stays_in_its_settings():
    widget = alviz.QueryPlayground("breast-cancer")
    assert '"_texts_left_out":true' not in page_of(widget)
    assert "draws" in widget._shown  # with which the page plays by itself
    assert widget.settings["data"] == "breast-cancer"
