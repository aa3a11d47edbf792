"""With the user's own data, a page and a notebook hold no more of it than the screen shows."""

import base64
import json
import re
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import alviz
from tests.widget_cases import NAMES, quick

N_ROWS = 200
ACCOUNTS = [f"acct{7_000_000 + 13 * i}" for i in range(N_ROWS // 2)]
# How many of the accounts a screen can show: a card's text or contexts, or a list of words.
ON_SCREEN = {"WordOracle": 25, "BatchLabeler": 1, "DiffusionGraph": 16}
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


# ClassResults shows the words that a class answered, and takes no texts to show.
@pytest.mark.parametrize(
    "name", [name for name in NAMES if name not in ("ClassResults", "WordOracle")]
)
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


def test_typed_sentences_are_the_users_own():
    widget = alviz.DiffusionGraph(sentences=own_data("DiffusionGraph")["text"].tolist())
    assert len(accounts_in(page_of(widget) + stored_state(widget))) <= ON_SCREEN["DiffusionGraph"]
