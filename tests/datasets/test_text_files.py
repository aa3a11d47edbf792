"""Files and folders of texts, as people really save them, give the right corpus."""

import json

import pytest

from alviz import load_corpus, load_table

A, B, C = "Good, very good", "Slow and dull", "Long; but fine, I think"


@pytest.mark.parametrize(
    ("name", "content", "texts", "labels"),
    [
        ("a.txt", f"{A}\n{B}\n\n{C}\n", [A, B, C], None),
        ("a.txt", f"{A}\n{A}\n{C}\n", [A, A, C], None),
        ("a.csv", f"Feedback\n{A}\n{C}\n{B}\n", [A, C, B], None),
        ("a.txt", "Great\nBad film\n", ["Great", "Bad film"], None),
        ("a.csv", f"text\n{A}\n{B}\n{C}\n", [A, B, C], None),
        ("a.csv", f'Anfrage\n"{A}"\n{B}\n"{C}"\n', [A, B, C], None),
        ("a.txt", f"ham\t{A}\nspam\t{B}\nham\t{C}\n", [A, B, C], ["ham", "spam", "ham"]),
        ("a.txt", f"{A}\t1\n{B}\t0\n{C}\t1\n", [A, B, C], [1, 0, 1]),
        (
            "a.tsv",
            f'text\tlabel\n"Wow\ta\n"So" so\tb\n{A}\ta\n',
            ['"Wow', '"So" so', A],
            list("aba"),
        ),
        ("a.tsv", f'label\ttext\na\t"Wow\nb\t{B}\n\na\t5"\n', ['"Wow', B, '5"'], list("aba")),
        ("a.tsv", f'label\ttext\na\t"one\ntwo"\nb\t{B}\n', ["one\ntwo", B], list("ab")),
        (
            "a.jsonl",
            '{"text": "a", "label": ["x"]}\n{"text": "b", "label": []}',
            ["a", "b"],
            ["x", None],
        ),
        ("a.csv", 'text,label\n"So" so,a\n"x, y",b\n', ['"So" so', "x, y"], ["a", "b"]),
        (
            "a.csv",
            'text,label\n"one\r\ntwo",a\nNone,b\n,a\n',
            ["one\ntwo", "None", ""],
            list("aba"),
        ),
        ("a.csv", f"Tickets\n\ntext,label\n{B},\n{B},\n{B},x\n", [B] * 3, [None, None, "x"]),
        ("a.csv", f"Exported,today\n\ntext,label\n{B},a\n{B},b\n", [B, B], ["a", "b"]),
        (
            "a.csv",
            f"text,label\n{B},a\n{B},b\nTotal,\n{B},\n",
            [B, B, "Total", B],
            [*"ab", None, None],
        ),
        ("a.csv", f"text,label\n{B},a\n{B},b\n\n{B},\n", [B] * 3, ["a", "b", None]),
        ("a.csv", f"text,label\n{B},\n{B},1\n{B},0\n", [B] * 3, [None, 1, 0]),
        ("a.csv", f"text,label\n{B},a\n{B},b\nTotal,\n", [B, B, "Total"], ["a", "b", None]),
        ("a.csv", f"Frage,Art\n{B},text\n{B}!,label\n{B}?,text\n", [B, B + "!", B + "?"], None),
        ("a.csv", "text,label\n" + "word " * 40_000 + "end,a\n", ["word " * 40_000 + "end"], ["a"]),
        ("a.jsonl", json.dumps({"text": "a\u2028b"}, ensure_ascii=False), ["a\u2028b"], None),
        ("a.jsonl", f'{{"m": {{"body": "{A}"}}}}\n{{"m": {{"body": "{B}"}}}}', [A, B], None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_small_corpora(save, name, content, texts, labels):
    corpus = load_corpus(save(content, name))
    assert list(corpus.texts) == texts
    assert (None if corpus.y is None else corpus.y.tolist()) == labels


def test_texts_that_spilt_into_another_column_are_pointed_out(save):
    texts = [f"order {number} came late" for number in range(9)]
    corpus = load_corpus(save("said,,\n" + ",,\n".join(texts) + ",and it was broken,\n"))
    assert list(corpus.texts) == texts
    assert "beyond the named columns: 10." in corpus.summary


@pytest.mark.parametrize(
    ("column", "labels", "advice", "is_given"),
    [
        ("label", [-1, 0, 1], "missing_label=-1", True),
        ("label", [-1, "spam", "ham"], "missing_label=-1", True),
        ("label", [-1, 1], "missing_label", False),
        ("intent", [f"kind_{n}" for n in range(40)], "label='intent'", True),
    ],
)
def test_the_summary_advises_on_doubtful_labels(save, column, labels, advice, is_given):
    rows = "".join(f"{B},{label}\n" for label in labels * 2)
    assert (advice in load_corpus(save(f"text,{column}\n{rows}")).summary) == is_given


def test_folder(save, tmp_path):
    save(A.encode("utf-16"), "mail/pos/1.txt")
    save("Café\r\nnoir".encode("cp1252"), "mail/neg/2.TXT")
    save(C, "mail/unlabelled/3.txt")
    for other in ("README.md", "pos/.DS_Store", "pos/.ipynb_checkpoints/1.txt", "neg/a.png"):
        save("no document", f"mail/{other}")
    with pytest.warns(UserWarning, match=r"2.TXT was read as cp1252.*'Café"):
        corpus = load_corpus(tmp_path / "mail")
    assert corpus.texts == ("Café\nnoir", A, C)
    assert corpus.y.tolist() == ["neg", "pos", None]
    assert corpus.index.tolist() == ["neg/2.TXT", "pos/1.txt", "unlabelled/3.txt"]
    assert "neg/a.png" in corpus.summary
    with pytest.raises(ValueError, match="load_corpus"):
        load_table(tmp_path / "mail")


def test_folder_of_splits_is_refused(save, tmp_path):
    save(A, "imdb/train/pos/1.txt")
    save(B, "imdb/test/neg/1.txt")
    with pytest.raises(ValueError, match="splits, not classes"):
        load_corpus(tmp_path / "imdb")
