"""The jobs of docs/labeling.md, on files that change between two sittings."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

import alviz


def reviews():
    corpus = alviz.load_corpus()
    footer = " -- Sent from the review desk. Please do not reply to this message."
    frame = pd.DataFrame({"text": [text + footer for text in corpus.texts], "truth": corpus.y})
    return frame.sample(180, random_state=0)


def wines():
    frame, truth = load_wine(return_X_y=True, as_frame=True)
    return frame.assign(truth=np.array(["a", "b", "c"])[truth]).sample(frac=1, random_state=0)


@pytest.mark.slow
@pytest.mark.parametrize("job", ["texts", "measurements"])
def test_every_label_is_on_its_row_after_the_file_has_changed(job, ask):
    rows = reviews() if job == "texts" else wines()
    classes = sorted(set(rows["truth"]))

    def sitting(frame, n_answers):
        frame.drop(columns="truth").to_csv("export.csv", index_label="ticket")
        if job == "texts":
            data = alviz.load_corpus("export.csv", index="ticket")
            widget = alviz.WordOracle(data, classes=classes, interleave=1, encoder=None)
        else:
            widget = alviz.BatchLabeler(
                alviz.load_table("export.csv", index="ticket"), classes=classes
            )
        for _ in range(n_answers):
            code = classes.index(frame["truth"].iloc[widget.question.row])
            ask(widget, "answer", token=widget._shown["question"]["token"], code=code)
        labels = widget.wait().predictions["label"].dropna()
        assert labels.to_dict() == frame["truth"][labels.index].to_dict()
        return widget, list(labels.index)

    names = [f"T{number}" for number in range(1, 81)]
    first = rows[:80].set_axis(names)
    _, labelled = sitting(first, 20)

    gone, reused, mended = labelled[:2], labelled[2:5], labelled[5]
    second = pd.concat([first.drop(gone + reused), rows[80:85].set_axis([*reused, "T81", "T82"])])
    second.loc[mended, second.columns[0]] += " (sic)" if job == "texts" else 0.01
    widget, kept = sitting(second[::-1].assign(note="seen"), 0)
    assert (set(kept), widget._shown["setAside"]["count"]) == (set(labelled[5:]), 5)
    widget, kept = sitting(second, 10)
    assert len(kept) == 25
    unseen = rows[85:].drop(columns="truth")
    predicted = widget.to_pipeline().predict(unseen["text"] if job == "texts" else unseen)
    assert (set(predicted), len(predicted)) == (set(classes), len(unseen))

    old = widget._session.journal.path
    widget, kept = sitting(rows[90:170].set_axis(names), 0)  # next month's export
    journal = widget._shown["journal"]
    assert kept == []
    assert f"{old.name} with 30 answers" in " ".join(journal["notices"])
    (earlier,) = journal["earlier"]
    assert (earlier["title"], earlier["canOpen"]) == ("30 answers (on other rows)", False)
    assert widget._on_download_earlier(name=earlier["name"]).content == old.read_bytes()
    assert len(sitting(second, 0)[1]) == 25
