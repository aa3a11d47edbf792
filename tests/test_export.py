import codecs
import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from alviz import load_corpus, load_table
from alviz._export import to_csv


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def test_text_stays_text_and_numbers_stay_numbers():
    frame = pd.DataFrame(
        {"=head": ["=1+1", "-2", None], "n": [-1.5, 2, np.nan], "mixed": [-3, "\t@x", "a-b"]},
        index=pd.Index(["+a", "b", "\rc"], name="@row"),
    )
    frame["kind"] = pd.Categorical(["-", "+", "-"])
    before = frame.copy()
    assert cells(to_csv(frame)) == [
        ["'@row", "'=head", "n", "mixed", "kind"],
        ["'+a", "'=1+1", "-1.5", "-3", "'-"],
        ["b", "-2", "2.0", "'\t@x", "'+"],
        ["'\rc", "", "", "a-b", "'-"],
    ]
    pd.testing.assert_frame_equal(frame, before)


def test_whole_numbers_with_gaps_stay_whole():
    frame = pd.DataFrame({"label": np.array([1, None, -1], dtype=object), "n": [1, 2, 3]})
    assert cells(to_csv(frame))[1:] == [["1", "1"], ["", "2"], ["-1", "3"]]


def test_index_is_written_only_if_it_says_something():
    frame = pd.DataFrame({"a": [5, 6]})
    assert cells(to_csv(frame)) == [["a"], ["5"], ["6"]]
    assert cells(to_csv(frame.iloc[1:])) == [["index", "a"], ["1", "6"]]
    assert cells(to_csv(frame.iloc[:0])) == [["a"]]


def test_file_is_marked_as_utf8_and_loads_again(tmp_path):
    frame = pd.DataFrame({"-größe": [-1.5, 2.0], "label": ["-", "+"]})
    text = to_csv(frame, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == codecs.BOM_UTF8 + text.encode()
    table = load_table(tmp_path / "out.csv", scale=False)
    assert table.frame.to_dict("list") == frame.to_dict("list")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.text("'=+-@\t\r", max_size=3), st.text('aé,;"\n =', max_size=6)), min_size=1
    )
)
@pytest.mark.parametrize("end", ["y", "'"])
def test_texts_come_back_as_they_were(tmp_path, end, parts):
    texts = [f"{start}x{middle}{end}" for start, middle in parts]
    written = to_csv(pd.DataFrame({"text": texts, "label": "a"}), tmp_path / "out.csv")
    assert not any(row[0].startswith(tuple("=+-@\t\r")) for row in cells(written))
    assert list(load_corpus(tmp_path / "out.csv").texts) == texts
