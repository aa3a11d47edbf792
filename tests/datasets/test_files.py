"""A file as people really save it gives the same values as a clean one, or a clear refusal."""

import codecs
import csv
import io
import re
import sys
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from alviz import load_table
from alviz.datasets._reading import source as _source

CLEAN = """id,größe,income,region,class
1,1.72,52000,north,yes
2,1.65,1250.5,Süd,no
3,,98000,north,None
4,1.9,-4300,north,yes
5,1.58,61000,Süd,
6,1.81,1200000,north,no
"""
X = [
    [1.72, 52000, 0],
    [1.65, 1250.5, 1],
    [1.72, 98000, 0],
    [1.9, -4300, 0],
    [1.58, 61000, 1],
    [1.81, 1200000, 0],
]
Y = ["yes", "no", "None", "yes", None, "no"]
LINES = CLEAN.splitlines(keepends=True)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
MESSY = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "declared separator": "sep=~\n" + CLEAN.replace(",", "~"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1250", "1.250")
    .replace("000;", ".000;")
    .replace("1200.", "1.200."),
    "thousands spaces": GERMAN.replace("1250", "1\u202f250"),
    "thousands commas": CLEAN.replace("52000", '"52,000"').replace("1250.5", '"1,250.5"'),
    "currency": CLEAN.replace("52000", "$52000").replace("-4300", "-$4300"),
    "accountant's minus": CLEAN.replace("-4300", "(4300)"),
    "typographic minus": CLEAN.replace("-4300", "−4300"),
    "gap as n/a": CLEAN.replace("3,,", "3,n/a,"),
    "gap as an error": CLEAN.replace("3,,", "3,#DIV/0!,"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "UTF-32": CLEAN.encode("utf-32"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Survey, spring\n\n" + CLEAN,
    "padded title": "Survey,,,,\n,,,,\n" + CLEAN,
    "details": "Exported:,2024-01-01\nBy:,sales\n" + CLEAN,
    "group names": ",body,money,,\n" + CLEAN,
    "units": LINES[0] + ",m,EUR,,\n" + "".join(LINES[1:]),
    "dashes": LINES[0] + ",-,-,,\n" + "".join(LINES[1:]),
    "total": CLEAN + "Total,,1407950.5,,\n",
    "footnote": CLEAN + "\nSource: our survey\n",
    "empty rows": CLEAN.replace("\n3,", "\n\n,,,,\n  \n3,") + ",,,,\n",
    "stray spaces": CLEAN.replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "short line": CLEAN.replace("Süd,\n", "Süd\n"),
    "case": CLEAN.replace("-4300,north,yes", "-4300,North,YES"),
    "joined files": "".join([*LINES[:3], "\ufeff", LINES[0], *LINES[3:]]),
    "pandas' index": CLEAN.replace("id,", ","),
    "R's row names": CLEAN.replace("id,", "").replace("Süd,\n", 'Süd,""\n').replace(",", "\t"),
    "survey questions": LINES[0]
    + "No.,How tall?,What do you earn?,Where?,Well?\n"
    + "".join(LINES[1:]),
    "survey codes": LINES[0] * 2
    + ",".join(['"{""ImportId"":""Q""}"'] * 5)
    + "\n"
    + "".join(LINES[1:]),
    "row names with a gap": CLEAN.replace("id,", "rownames,").replace("\n6,", "\n9,"),
    "code fence": f"```csv\n{CLEAN}```\n",
}


def assert_clean(table):
    np.testing.assert_array_equal(table.X, X)
    assert table.feature_names == ("größe", "income", "region=Süd")
    assert table.y.tolist() == Y
    assert table.frame["income"].tolist() == [row[1] for row in X]


@pytest.mark.parametrize("suffix", ["csv", "TXT"])
@pytest.mark.parametrize("form", MESSY)
def test_messy_text_file(save, form, suffix):
    assert_clean(load_table(save(MESSY[form], f"data.{suffix}"), scale=False))


def clean_frame():
    return pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, na_values=[""])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.xlsx", lambda frame, path: frame.to_excel(path, index=False)),
        ("b.xlsx", lambda frame, path: frame.to_excel(path, startrow=3, startcol=2)),
        ("a.parquet", lambda frame, path: frame.to_parquet(path)),
        ("a.jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
        ("a.json", lambda frame, path: frame.to_json(path, orient="records", indent=2)),
        ("wrong.csv", lambda frame, path: frame.to_parquet(path)),
    ],
)
def test_other_formats(tmp_path, name, write):
    write(clean_frame(), tmp_path / name)
    assert_clean(load_table(str(tmp_path / name), scale=False))


def test_sheets(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("spring")
    for row in csv.reader(LINES):
        sheet.append(row)
    book.save(path)
    assert_clean(load_table(path, scale=False))
    book.copy_worksheet(sheet)["B2"] = 9
    book.save(path)
    with pytest.raises(ValueError, match=r"several sheets: 'spring', 'spring Copy'.*sheet="):
        load_table(path)
    assert_clean(load_table(path, scale=False, sheet="spring"))
    with pytest.raises(ValueError, match=r"sheet='autumn' is not in.*'spring'"):
        load_table(path, sheet="autumn")


def rewritten_workbook(path, rows, replacements):
    book, original = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(original)
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            content = source.read(name).decode()
            for old, new in replacements.items():
                content = re.sub(old, new, content)
            target.writestr(name, content)
    return path


def test_strict_open_xml_is_named(tmp_path):
    strict = {
        "schemas.openxmlformats.org/spreadsheetml/2006": "purl.oclc.org/ooxml/spreadsheetml",
        "schemas.openxmlformats.org/officeDocument/2006": "purl.oclc.org/ooxml/officeDocument",
    }
    with pytest.raises(ValueError, match=r"Strict Open XML.*ordinary Excel Workbook"):
        load_table(rewritten_workbook(tmp_path / "a.xlsx", [["a"], [1], [2]], strict))


def test_formulas_give_their_saved_values_or_a_warning(tmp_path):
    rows = [["a", "b"], [1, "=3+4"], [2, "=T(1)"], [4, "=A2"], [3, None]]
    saved = {r"4</f><v[ />v<]*</c>": "4</f><v>7</v></c>", '<c r="B3"': '<c r="B3" t="str"'}
    with pytest.warns(UserWarning, match="formulas in B4 have no saved value"):
        table = load_table(rewritten_workbook(tmp_path / "a.xlsx", rows, saved))
    np.testing.assert_array_equal(table.frame["b"], [7, np.nan, np.nan, np.nan])


@pytest.mark.parametrize(
    ("content", "values", "labels"),
    [
        ("5.1,3.5,a\n4.9,3,b\n6,2,a\n", [[5.1, 3.5], [4.9, 3], [6, 2]], ["a", "b", "a"]),
        ("1.5;2,5\n".replace(".", ",") * 2, [[1.5, 2.5]] * 2, None),
        ("1.0e+00  2.5e+00\n 3.0e+00 -4.0e+00\n", [[1, 2.5], [3, -4]], None),
        ("# a b\n1 2\n3 4\n5 7\n", [[1, 2], [3, 4], [5, 7]], None),
        ("0,1\n0.5,2.5\n1.5,3.5\n", [[0.5, 2.5], [1.5, 3.5]], None),
        ("0,1,1\n1,0,1\n1,1,0\n", [[0, 1, 1], [1, 0, 1], [1, 1, 0]], None),
        ("2019,2020\n5,7\n6,8\n", [[5, 7], [6, 8]], None),
        ("weight\n1,5\n2,25\n3\n", [[1.5], [2.25], [3]], None),
        ("x,y\n1,2\n3,2\n5,4\n", [[1, 2], [3, 2], [5, 4]], None),
        ("a;b\n1,234;0,5\n2,500;1,5\n", [[1.234, 0.5], [2.5, 1.5]], None),
        ('a,b\n"1,234",5\n999,6\n', [[1234, 5], [999, 6]], None),
        ("a,label\n1,0\n2,NA\n3,1.0\n", [[1], [2], [3]], [0, None, 1]),
        ("a,label\n1,\n2,NA\n3,null\n", [[1], [2], [3]], [None, "NA", "null"]),
        ("a,label\n1,01\n2,1\n", [[1], [2]], ["01", "1"]),
        ("a,label\n1,TRUE\n2,false\n", [[1], [2]], [True, False]),
        ("a,ticked\n5,x\n3,\n4,x\n", [[5, 1], [3, 0], [4, 1]], None),
        (
            '"a" "b" "label"\n"1" 5 NA "x y"\n"2" 7 2 "z"\n"3" 1 4 "z"\n"4" 2 3 "z"\n"5" 9 3 "z"\n',
            [[5, 3], [7, 2], [1, 4], [2, 3], [9, 3]],
            ["x y", *"zzzz"],
        ),
        ("1 5 2\n2 7 4\n4 ? ?\n", [[1, 5, 2], [2, 7, 4], [4, 6, 3]], None),
        ("1,'-2'\n3,'+2'\n5,'-2'\n", [[1], [3], [5]], ["'-2'", "'+2'", "'-2'"]),
        ("n,a\n" + "".join(f"{n},7\n" for n in range(21) if n != 4), [[7]] * 20, None),
        ("a,a\n1,2\n3,4\n", [[1, 2], [3, 4]], None),
        ("7,,\n1,2,3\n4,5,6\n7,8,9\n", [[7, 5, 6], [1, 2, 3], [4, 5, 6], [7, 8, 9]], None),
    ],
)
def test_small_tables(save, content, values, labels):
    table = load_table(save(content), scale=False)
    assert table.X.tolist() == values
    assert (None if table.y is None else table.y.tolist()) == labels


def test_options_overrule_the_guesses(save):
    path = save("400,500\n1,2\n3,4\n")
    assert "header=1" in load_table(path).summary
    assert load_table(path, header=1).feature_names == ("400", "500")
    path = save("a;b\n1,234;5\n7;6\n")
    assert load_table(path, decimal=",", scale=False).X[0, 0] == 1.234
    assert load_table(path, decimal=".", scale=False).X[0, 0] == 1234
    assert load_table(save("a:b\n1:2\n"), separator=":", scale=False).X.tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "a,b\n", "but no rows"),
        ("a.csv", "a;b\n1,234;5\n7;6\n", r"'1,234'.*1234 or 1.234.*decimal="),
        ("a.csv", "a;b\n1.234;5\n7;6\n", r"'1.234'.*1.234 or 1234.*decimal="),
        ("a.csv", "a;b\n1,5;5\n2.5;6\n3,5;7\n", r"line 3.*'2.5'"),
        ("a.csv", CLEAN.replace("1.65", "about 2"), r"line 3.*'größe'.*'about 2'"),
        ("a.csv", CLEAN.replace("1.65", "inf"), r"infinity at line 3, column 'größe'"),
        ("a.csv", CLEAN.replace("1.65", "1,65"), r"line 3, has 6 cells but line 1 has 5"),
        ("a.csv", CLEAN.replace("1.58", "1,58"), r"line 6, has 6 cells"),
        ("a.csv", CLEAN.replace("Süd", '"Süd'), r"line 3: a quotation mark"),
        ("a.csv", "a,label,class\n1,x,y\n", r"could be in 'label', 'class'"),
        (
            "a.arff",
            "% about\n" * 50 + "@RELATION r\n@attribute a real\n@data\n1\n",
            "ARFF.*loadarff",
        ),
        ("a.txt", "2 qid:1 1:0.5 7:1e-3\n1 qid:1 2:1 3:4\n", "LIBSVM.*load_svmlight_file"),
        ("a.txt", "__label__a good film\n__label__b dull film\n", "fastText.*tab"),
        ("a.txt", "\nTY  - BOOK\nTI  - Moss\nER  - \n", "RIS.*export it as CSV"),
        ("a.json", "[" * 200_000 + "]" * 200_000, "nested too deeply"),
        ("a.jsonl", '{"a":' * 2000 + "1" + "}" * 2000, "nested too deeply"),
        ("a.jsonl", f'{{"a": 1}}\n{{"a": {"9" * 400}}}', "line 2, column 'a'.*too large"),
        ("a.jsonl", f'{{"a": 1}}\n{{"a": {"9" * 5000}}}', "line 2, column 'a'.*too large"),
        ("a.jsonl", '{"a": 1, "label": ["x", "y"]}\n', "one label"),
        ("a.csv", bytes(range(256)), "not a text file"),
        ("a.xls", b"\xd0\xcf\x11\xe0....", "old or password-protected Excel"),
        ("a.xlsx", b"PK\x03\x04cut off", "damaged"),
        ("a.parquet", b"PAR1cut off", "damaged"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "line 2, is not valid JSON"),
        ("a.jsonl", '{"a": 1}\n5\n', "where a row should be"),
        ("a.json", '{"a": {"0": 1, "1": 2}}', "orient='records'"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_refusals_name_the_cause(save, name, content, message):
    with pytest.raises(ValueError, match=message):
        load_table(save(content, name))


def test_parquet_without_pyarrow(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ValueError, match=r"pip install pyarrow"):
        load_table(save(b"PAR1", "a.parquet"))


def test_limits(save, monkeypatch):
    path = save(CLEAN)
    monkeypatch.setattr(_source, "MAX_ROWS", 6)
    assert len(load_table(path)) == 6
    monkeypatch.setattr(_source, "MAX_ROWS", 5)
    with pytest.raises(ValueError, match="limit of 5 rows"):
        load_table(path)
    monkeypatch.setattr(_source, "MAX_FILE_BYTES", 10)
    with pytest.raises(ValueError, match=r"over the limit.*sample"):
        load_table(path)
