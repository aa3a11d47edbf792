"""Any generated file gives back what was written, or is refused by name."""

import csv
import io

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from alviz import load_corpus, load_table

shares_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
prose = st.text(' abcé中,;|\t\n".0', max_size=20).map(lambda middle: f"x{middle}y")


@shares_folder
@given(
    rows=st.lists(st.tuples(prose, st.sampled_from(["NA", "None", "a b", None])), min_size=1),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from(["", "Tickets\n\n"]),
)
def test_any_texts_survive(save, rows, separator, encoding, ending, title):
    # Such a cell can look exactly like two whole rows with a stray quotation mark in each.
    assume(separator != "\t" or not any({"\t", "\n"} <= set(text) for text, _ in rows))
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=ending)
    writer.writerows([("text", "label"), *rows, ("last", "z")])
    corpus = load_corpus(save((title + file.getvalue()).encode(encoding)), missing_label="")
    assert list(zip(corpus.texts, corpus.y, strict=True))[:-1] == rows


@shares_folder
@given(
    values=st.lists(st.tuples(*[st.floats(-1e12, 1e12)] * 2), min_size=1, max_size=12),
    style=st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", ","), (",", ",")]),
)
def test_any_numbers_survive(save, values, style):
    frame = pd.DataFrame([*values, (0.5, 0.5)], columns=["a", "b"])
    path = save(frame.to_csv(sep=style[0], decimal=style[1], index=False))
    np.testing.assert_array_equal(load_table(path, scale=False).X, frame)


@shares_folder
@given(
    content=st.text('ab1.,;\t\n\r "{}[]:-', max_size=40),
    suffix=st.sampled_from(["csv", "txt", "jsonl"]),
)
def test_nonsense_loads_or_is_refused_by_name(save, content, suffix):
    path = save(content, f"nonsense.{suffix}")
    for load in (load_table, load_corpus):
        try:
            outcome = load(path).summary
        except ValueError as error:
            outcome = str(error)
        assert "nonsense" in outcome
