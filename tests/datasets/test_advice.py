"""The advice of every refusal that names an argument works when it is followed."""

import ast
import re

import pandas as pd
import pytest
from sklearn.datasets import load_svmlight_file

from alviz import load_corpus, load_table
from alviz.datasets._fitting import FittedFeatures

A, B = "The lift is stuck again", "My key card has stopped working"
NAMED = re.compile(r"(?<!\w)([a-z_]+)=(\[[^\]]*\]|'[^']*'|False|None|-?\d+)?")

# The loader, the file, the options that it refuses, and a value for each argument that the
# refusal leaves to the user. A value that the refusal spells out is taken from its text.
REFUSALS = {
    "two label columns": (load_table, "a,label,class\n1,x,y\n2,y,x\n", {}, {}),
    "two text columns": (load_corpus, f"one,two\n{A},{B}\n{B},{A}\n", {}, {}),
    "no text column": (load_corpus, "a,b\n1,5\n2,7\n", {}, {"text": "b"}),
    "doubtful decimals": (load_table, "a;b\n1,234;5\n7;6\n", {}, {}),
    "a stray word": (load_table, "a,b\n1,5\n2,6\nmany,7\n4,9\n", {}, {"features": ["b"]}),
    "no features": (load_table, "a\nu\nv\nw\nx\ny\n", {"header": 1}, {"features": ["a"]}),
    "only vectors": (load_table, pd.DataFrame({"a": [[1, 2], [3, 5]]}), {}, {"features": ["a"]}),
    "only dates": (load_table, "a\n2024-01-01\n2024-01-02\n", {}, None),
    "uneven lists": (load_table, pd.DataFrame({"a": [[1, 2], [3]]}), {}, None),
    "no rows": (load_table, "a,b\n", {}, {}),
    "several labels": (load_corpus, f"text,label\n{A},['x' 'y']\n{B},[]\n", {}, {}),
    "NA": (load_corpus, f"text,label\n{A},NA\n{B},x\n", {}, {}),
    "labels or a word": (load_corpus, pd.DataFrame({"a": [1], "b": [0], "class": [1]}), {}, {}),
    "too many cells": (
        load_corpus,
        f"id,text\n1,{A}\n2,{B}\nn,said,kind\n3,{A},x\n",
        {},
        {"separator": "", "header": 4},
    ),
    "not a text": (load_table, b"a,b\n1\0\0,2\0\0\n3\0\0,5\0\0\n", {}, {"encoding": "utf-8"}),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_advice_works_when_followed(save, case):
    load, content, options, left_to_user = REFUSALS[case]
    source = content if isinstance(content, pd.DataFrame) else save(content)
    with pytest.raises(ValueError, match=r"\.$") as refusal:
        load(source, **options)
    advice = NAMED.findall(str(refusal.value))
    assert bool(advice) == (left_to_user is not None)
    for name, value in advice:
        given = left_to_user[name] if value in ("", "[...]") else ast.literal_eval(value)
        assert len(load(source, **options | {name: given})) > 0


def test_the_advised_sheet_loads(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for size in 3, 4:
            pd.DataFrame({"a": range(5, 5 + size)}).to_excel(book, sheet_name=f"of {size}")
    with pytest.raises(ValueError, match="sheet='of 4'"):
        load_table(tmp_path / "a.xlsx")
    assert len(load_table(tmp_path / "a.xlsx", sheet="of 4")) == 4


def test_texts_of_stop_words_alone_are_counted_as_advised():
    with pytest.raises(ValueError, match="stop_words=None"):
        FittedFeatures(load_corpus(["the one", "and all"]))
    assert FittedFeatures(load_corpus(["the one", "and all"], stop_words=None)).matrix().nnz == 4


def test_a_libsvm_file_loads_as_advised(save):
    path = save("1 1:0.5 2:3\n0 1:2 2:1\n", "a.txt")
    with pytest.raises(ValueError, match=r"load_svmlight_file.*label=y"):
        load_table(path)
    X, y = load_svmlight_file(path)
    assert load_table(X, label=y, scale=False).X.tolist() == [[0.5, 3], [2, 1]]


def test_na_in_a_workbook_is_settled_as_advised(tmp_path):
    pd.DataFrame({"text": [A, B], "label": ["NA", "x"]}).to_excel(path := tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match=r"missing_label='NA'.*missing_label=''"):
        load_corpus(path)
    assert load_corpus(path, missing_label="NA").y.tolist() == [None, "x"]
    assert load_corpus(path, missing_label="").y.tolist() == ["NA", "x"]
