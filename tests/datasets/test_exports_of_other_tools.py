"""What survey tools, labelling tools, R and Spark write is read rightly, or refused by name."""

import csv
import io
import json
from email.message import EmailMessage

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from alviz import load_corpus, load_table
from alviz._export import to_csv
from alviz.cli import main
from alviz.datasets._contents import feature_values, sheet_of
from alviz.datasets._fitting import FittedFeatures

A, B, C = TEXTS = "The lift is stuck again", "My key card stopped working", "No water on floor two"


def task(text, *choices, cancelled=False):
    results = [[{"type": "choices", "value": {"choices": [choice]}}] for choice in choices]
    annotations = [{"result": result, "was_cancelled": cancelled} for result in results]
    return {"data": {"text": text}, "annotations": annotations}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


VERDICTS = lines(
    *(
        {"text": text, "label": "FAULT", "answer": answer}
        for text, answer in zip(TEXTS, ("reject", "accept", "ignore"), strict=True)
    )
)
CORPORA = {
    "verdicts.jsonl": (VERDICTS, [None, "FAULT", None]),
    "tasks.json": (
        json.dumps([task(A, "x", "x"), task(B), task(C, "y", cancelled=True)]),
        ["x", None, None],
    ),
    "lists.csv": (f'text,label\n{A},[]\n{B},"[""it\'s""]"\n{C},[\'x\']\n', [None, "it's", "x"]),
    "intervals.csv": (f'text,label\n{A},"[0, 5]"\n{B},[x]\n{C},[x]\n', ["[0, 5]", "[x]", "[x]"]),
    "r.csv": (
        f'"text","area","label"\n"{A}","NA",NA\n"{B}",NA,"NA"\n"{C}",NA,"EU"\n',
        [None, "NA", "EU"],
    ),
    "quoted.csv": (f'text,label\n{A},"NA"\n{B},EU\n{C},EU\n', ["NA", "EU", "EU"]),
    "none.csv": (f"text,label\n{A},None\n{B},\n{C},Mild\n", ["None", None, "Mild"]),
    "survey.csv": (
        (
            "Respondent ID,What is wrong?,Class\n,Open-Ended Response,Response\n"
            f"71,{A},x\n72,{B},y\n73,{C},x\n"
        ),
        ["x", "y", "x"],
    ),
    "options.csv": (
        (
            "Number,Where?,,,,What is wrong?\n,Hall,Roof,Yard,Shed,\n"
            f"71,Hall,,,,{A}\n72,Hall,Roof,Yard,Shed,{B}\n73,,Roof,Yard,Shed,{C}\n"
        ),
        None,
    ),
    "no header.csv": (f"{A},\n{B},x\n{C},x\n", [None, "x", "x"]),
}


@pytest.mark.parametrize("name", CORPORA)
def test_each_text_has_its_own_label(save, name):
    content, labels = CORPORA[name]
    corpus = load_corpus(save(content, name))
    assert corpus.texts == TEXTS
    assert (None if corpus.y is None else corpus.y.tolist()) == labels


def test_a_workbook_of_a_survey_that_ends_in_options(tmp_path):
    rows = [["ID", "Say more", "Where?", None], [None, None, "Hall", "Roof"], [7, A, "Hall", None]]
    rows += [[8, B, "Hall", "Roof"], [9, C, None, "Roof"]]
    pd.DataFrame(rows).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    corpus = load_corpus(tmp_path / "a.xlsx")
    assert corpus.texts == TEXTS
    assert list(sheet_of(corpus).cells) == ["ID", "Say more", "Where?", "Roof"]


def test_a_label_given_here_outranks_an_older_rejection(save):
    sheet = sheet_of(load_corpus(save(VERDICTS, "a.jsonl")))
    download = to_csv(sheet.download(np.arange(3), {"label": list("xyz")}))
    assert load_corpus(save(download)).y.tolist() == list("xyz")


@pytest.mark.parametrize(
    "texts",
    [
        [A, "7", B, C],
        ["Superb", "7", "9", B],
        [A, B, C, "Mean"],
        [A, B, C, "Total"],
        ["Good", "Poor", "Fine", "Average"],
        [A, B, C, A, B, "8", "9", "Superb"],
        ["8", "9", A, B, "Superb"],
    ],
)
@pytest.mark.parametrize("stars", ["", "3"])
def test_a_row_that_could_be_data_is_kept(save, texts, stars):
    path = save("text,stars\n" + "".join(f"{text},{stars}\n" for text in texts))
    assert list(load_corpus(path).texts) == texts


@pytest.mark.parametrize(
    "stamp",
    [
        "2024/11/0{} 9:05:00 AM GMT-5",
        "2024/11/0{} 9:05:00\u202fp.m. CET",
        "2024-11-0{} 09:05 GMT+5:30",
        "Mon Nov 0{} 09:05:00 +0000 2024",
        "Monday 0{} Nov 2024 09:05:00 UTC",
    ],
)
def test_a_time_with_a_zone_is_no_text(save, stamp):
    answers = ["tea", "more chairs", "light", "a kettle"]
    rows = "".join(f"{stamp.format(day)},{answer}\n" for day, answer in enumerate(answers, 1))
    assert list(load_corpus(save("When,Wish\n" + rows)).texts) == answers


def test_a_paper_is_its_title_and_abstract(save):
    rows = "".join(f"Ng A. and Roy {n}.,{text},On moss {n}\n" for n, text in enumerate(TEXTS))
    assert load_corpus(save("Author,Abstract Note,Title\n" + rows)).texts[1] == f"On moss 1\n{B}"


def test_apostrophes_are_quotation_marks_only_where_the_rows_need_them(save):
    corpus = load_corpus(save(f"label,text\nx,{A}\ny,'Cold, and it''s wet'\nx,{B}\n"))
    assert corpus.texts == (A, "Cold, and it's wet", B)
    corpus = load_corpus(save(f"label,text\nx,{A}\ny,'Cold and wet'\n"))
    assert corpus.texts == (A, "'Cold and wet'")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("\n \n  <HTML>\n<p>Sign in</p>\n", "a web page"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "a Git LFS pointer"),
        ("FN Some Index\nVR 1.0\nPT J\nER\n", "Web of Science.*export it as CSV"),
        (f"{A} __label__x\n{B} __label__y\n", "fastText"),
    ],
)
@pytest.mark.parametrize("suffix", ["txt", "jsonl", "parquet"])
def test_other_formats_are_refused_by_name(save, content, kind, suffix):
    with pytest.raises(ValueError, match=kind):
        load_corpus(save(content, f"a.{suffix}"))


@pytest.mark.parametrize("tick", [1, 0, 5])
def test_a_tick_box_of_numbers_is_zeros_and_ones(save, tick):
    frame = pd.DataFrame({"size": [4, 9, 2, 7], "ticked": [None, tick, tick, None]})
    for source in frame, save(frame.to_csv(index=False)):
        table = load_table(source)
        assert table.X[:, 1].tolist() == [0, 1, 1, 0]
        assert FittedFeatures(table, [1, 3]).encoder.transform(frame)[:, 1].tolist() == [0, 1, 1, 0]
        assert "Filled" not in table.summary
        # Stored journals hold a hash of these.
        np.testing.assert_array_equal(feature_values(table)[1], frame["ticked"])


def test_a_named_column_of_vectors_gives_a_feature_for_each_number(save, tmp_path):
    vectors = [[0.5, 2, 3], [4, 5, 6.25]]
    frame = pd.DataFrame({"vector": vectors, "label": ["x", None]})
    frame.to_parquet(tmp_path / "a.parquet")
    for source in frame, tmp_path / "a.parquet", save(to_csv(frame)):
        table = load_table(source, features=["vector"], scale=False)
        assert table.X.tolist() == vectors
        assert list(table.frame) == ["vector", "label"]
        assert FittedFeatures(table).encoder.transform(frame).tolist() == vectors


def test_parquet_in_parts_with_nested_fields_and_class_names(save, tmp_path):
    about = {"info": {"features": {"label": {"names": ["lift", "door"], "_type": "ClassLabel"}}}}
    save("", "out/_SUCCESS")
    for n, text in enumerate(TEXTS):
        part = pa.table({"post": [{"en": {"body": text}}], "label": [n % 2]})
        part = part.replace_schema_metadata({"huggingface": json.dumps(about)})
        pq.write_table(part, tmp_path / "out" / f"part-{n}.parquet")
    corpus = load_corpus(tmp_path / "out", text="post.en.body")
    assert (corpus.texts, corpus.y.tolist()) == (TEXTS, [0, 1, 0])
    assert "0 is 'lift', 1 is 'door'" in corpus.summary


def cells(text):
    return [row[1:] for row in csv.reader(io.StringIO(text, newline=""))][1:]


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.csv"])
def test_what_goes_out_equals_what_came_in(save, tmp_path, capsys, name):
    columns = {
        "text": [f"  {A} ", f"Cafe\u0301\xa0closed\r\n{B}", C],
        "parent": [2**62 + 1, None, 2**62 + 3],
        "change": ["-1.50", "-2,5", "007"],
    }
    table, path = pa.table(columns), tmp_path / name
    expected = [["" if c is None else str(c) for c in row.values()] for row in table.to_pylist()]
    if name == "a.parquet":
        pq.write_table(table, path)
    else:
        written = pd.DataFrame(expected, columns=list(columns)).to_csv(index=False)
        save(lines(*table.to_pylist()) if name == "a.jsonl" else written, name)
    for source in path, table:
        download = to_csv(sheet_of(load_corpus(source)).download(np.arange(3), {}))
        assert [row[-3:] for row in cells(download)] == expected
    assert main(["select", str(path), "--text", "text"]) == 0
    assert sorted(row[-3:] for row in cells(capsys.readouterr().out)) == sorted(expected)


@pytest.mark.parametrize("transfer", ["base64", "quoted-printable", "8bit"])
def test_mail_is_its_subject_and_decoded_body(save, tmp_path, transfer):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Clé perdue", "desk@example.org"
    mail.set_content("Où est la clé ?", charset="latin-1", cte=transfer)
    mail.add_attachment(b"not a text", "image", "png")
    save(bytes(mail), "box/keys/1.eml")
    assert load_corpus(tmp_path / "box").texts == ("Clé perdue\n\nOù est la clé ?",)


def test_a_folder_in_several_encodings(save, tmp_path):
    texts = "Der Schlüssel für die Tür fehlt", "Лифт опять не работает, помогите", "Воды нет"
    for text, encoding in zip(texts, ("cp1252", "cp1251", "utf-8"), strict=True):
        save(text.encode(encoding), f"notes/{encoding}.txt")
    with pytest.warns(UserWarning, match="(?=.*'Schlüssel').*'Лифт'"):
        assert set(load_corpus(tmp_path / "notes").texts) == set(texts)
    assert set(texts[1:]) < set(load_corpus(tmp_path / "notes", encoding="cp1251").texts)


@pytest.mark.parametrize("outer", [("2023", "2024"), ("train", "dev"), ("all", "all")])
def test_folders_within_folders_are_pointed_out(save, tmp_path, outer):
    save(A, f"notes/{outer[0]}/lift/1.txt")
    save(B, f"notes/{outer[1]}/door/1.txt")
    with pytest.warns(UserWarning, match="outer folders.*'door'"):
        load_corpus(tmp_path / "notes")


def test_a_linked_folder_is_read_and_a_bad_link_is_named(save, tmp_path):
    save(A, "notes/lift/1.txt")
    (tmp_path / "notes/door").symlink_to(save(B, "elsewhere/1.txt").parent)
    (tmp_path / "notes/lift/circle").symlink_to(tmp_path / "notes")
    (tmp_path / "notes/gone").symlink_to(tmp_path / "nowhere")
    corpus = load_corpus(tmp_path / "notes")
    assert (corpus.texts, corpus.y.tolist()) == ((B, A), ["door", "lift"])
    assert "'gone', 'lift/circle'" in corpus.summary


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"They wrote:\n{A}\n{B}\n"),
        ("a.csv", f"text,label\nThey wrote:,x\n{A},y\n\ncomment,z\n"),
    ],
)
def test_texts_that_look_like_titles_or_names_are_kept(save, name, content):
    assert load_corpus(save(content, name)).texts[:2] == ("They wrote:", A)
