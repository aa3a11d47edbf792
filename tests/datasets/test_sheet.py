"""Loaded data remembers the user's own sheet, and what each row holds."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from alviz import Corpus, load_corpus, load_table
from alviz._export import to_csv
from alviz.datasets._contents import row_contents, sheet_of
from alviz.datasets._load_data import load_data

SHEET = """Stock

postcode,price,source,text,class
08986,1.50,web,the parcel came late,a

10115,2.00,shop,the invoice is wrong,
01067,3e2,web,the app will not start,b
"""


@pytest.mark.parametrize("load", [load_table, load_corpus])
def test_a_download_has_her_lines_and_her_cells(save, load):
    labels = pd.Series(["x", "y"], index=[7, 8])
    frame = sheet_of(load(save(SHEET))).download(np.array([2, 0]), {"label": labels, "source": "s"})
    assert to_csv(frame).splitlines() == [
        "line,postcode,price,source (2),text,label,source",
        "7,01067,3e2,web,the app will not start,x,s",
        "4,08986,1.50,web,the parcel came late,y,s",
    ]


def test_rows_from_no_file_are_found_by_their_index():
    corpus = Corpus(pd.Series(["one", "two"], pd.Index(["a", "b"], name="ticket")))
    for data, key in (corpus, {"ticket": "b"}), (Corpus(["one", "two"]), {"row": 1}):
        frame = sheet_of(data).download(np.array([1]), {})
        assert frame.to_dict("records") == [key | {"text": "two"}]


def test_a_workbooks_postcodes_keep_their_zeros(tmp_path):
    book = openpyxl.Workbook()
    for row in ["postcode"], [8986], [10115]:
        book.active.append(row)
    book.active["A2"].number_format = book.active["A3"].number_format = "00000"
    book.save(tmp_path / "a.xlsx")
    assert sheet_of(load_table(tmp_path / "a.xlsx")).cells["postcode"].tolist() == [
        "08986",
        "10115",
    ]


@pytest.mark.parametrize("content", ["a,b,label\n1,5,x\n2,3,\n4,9,y\n", SHEET])
def test_alviz_own_columns_do_not_come_back_as_data(save, content):
    first = load_data(save(content))[0]
    numbers = [0.2, 0.7, 0.9]
    added = {"label": ["x", None, "y"], "source": "asked", "held_out": False, "predicted": "x"}
    added |= dict.fromkeys(["score", "probability", "probability_x", "probability_y"], numbers)
    written = sheet_of(first).download(np.arange(3), added)
    again = load_data(save(to_csv(written), "predictions.csv"))[0]
    assert type(again) is type(first)
    assert list(row_contents(again)) == list(row_contents(first))
    assert again.y.tolist() == added["label"]
    assert list(sheet_of(again).download(np.arange(3), added)) == list(written)


def test_her_own_columns_of_those_names_stay_features(save):
    table = load_table(save("line,score,predicted,label\n1,5,2,x\n1,3,1,y\n2,9,1,x\n"))
    assert table.feature_names == ("line", "score", "predicted")


def test_a_rows_content_depends_on_that_row_alone(save):
    before = list(row_contents(load_table(save("n,soil,label\n1.50,clay,a\n,sand,\n0,,b\n"))))
    edited = "soil,n,label\nchalk,90,a\n,-0,\nSand,,b\nSand,4,\nclay,1.5,c\n"
    after = list(row_contents(load_table(save(edited), scale=False)))
    assert [after.index(content) for content in before] == [4, 2, 1]
    assert len(set(after)) == 5


def test_identifiers_are_the_users_own_names_and_never_positions(save):
    def identifiers(source, **options):
        return sheet_of(load_table(source, **options)).identifiers()

    path = save("ref,shop_id,Ticket ID,n\nx,1,007,5\ny,1,008,3\n")
    assert identifiers(path) == ["007", "008"]
    assert identifiers(path, index="ref") == ["x", "y"]
    frame = pd.DataFrame({"n": [5, 3, 4]})
    assert identifiers(frame.sort_values("n")) is None
    assert identifiers(frame.set_axis(list("abc"))) == list("abc")
    assert identifiers(frame.set_axis(list("aab"))) is None


def test_rows_are_numbered_as_a_spreadsheet_does_where_cells_hold_line_breaks(save):
    content = 'text,label\n"late\nagain\n\nsorry",a\n\nwrong invoice,\n"app\ncrash",b\nno login,\n'
    sheet = sheet_of(load_corpus(save(content)))
    written = sheet.download(np.arange(4), {})
    assert written["line"].tolist() == [2, 7, 8, 10]
    assert written["sheet_row"].tolist() == [2, 4, 5, 6]
    assert sheet.row_name(1) == "sheet row 4"
    assert sheet_of(load_corpus(save(to_csv(written)))).added_titles == ("line", "sheet_row")


def test_a_row_is_named_as_its_owner_finds_it(save):
    assert sheet_of(load_table(save(SHEET))).row_name(1) == "line 6"
    assert sheet_of(load_table(save(SHEET), index="postcode")).row_name(0) == "postcode 08986"
    assert sheet_of(load_table(np.eye(3))).row_name(1) == "row 1"


def test_codes_with_leading_zeros_are_shown_as_typed_and_pointed_out(save):
    table = load_table(save(SHEET), scale=False)
    assert table.frame["postcode"].tolist() == ["08986", "10115", "01067"]
    assert table.X[:, 0].tolist() == [8986, 10115, 1067]
    assert "codes rather than numbers in 'postcode'." in table.summary
    assert "codes" not in load_table(save("a,b\n0,0.5\n10,1\n")).summary
