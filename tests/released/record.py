"""Store what a release stores, for the tests that every later release must pass.

Run it once with the released code on the path, and never again for that release::

    python tests/released/record.py tests/released/<commit>
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn

import alviz
from alviz.experiments import compare_strategies

MODELS = ["grads", "robust", "ge-fl", "pooling", "dualist", "rls"]
STRATEGIES = ["matrix", "uncertainty", "committee", "k-center", "design", "random"]
COMPARISON = {"batch_size": 5, "n_queries": 15, "n_repeats": 2, "progress": False}
TOPICS = {
    "billing": "invoice refund charge card payment receipt price discount",
    "login": "password account locked reset email code token browser",
    "shipping": "parcel courier late address tracking box delivery depot",
}
FILLER = "please help today order problem thanks customer week question urgent"


def tickets():
    rng = np.random.default_rng(0)
    topics = rng.choice(list(TOPICS), 240, p=[0.5, 0.3, 0.2])
    pools = [(TOPICS[topic] + " " + FILLER).split() for topic in topics]
    texts = [" ".join(rng.choice(pool, 9)) for pool in pools]
    return pd.DataFrame({"text": texts, "topic": topics})


def parts():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(60, 2)).round(2), columns=["length", "width"])
    frame["metal"] = rng.choice(["brass", "steel", "tin"], 60)
    frame["grade"] = np.where(frame.length + frame.width > 0, "pass", "fail")
    return frame


def records(frame):
    return json.loads(frame.reset_index().to_json(orient="records", double_precision=12))


def word_journal(folder, frame):
    with alviz.LabelingSession(
        frame.text.tolist(), classes=list(TOPICS), journal=folder / "words.jsonl", interleave=0.5
    ) as session:
        for topic, words in TOPICS.items():
            session.volunteer(words.split()[0], topic)
        for kind in [None] * 14 + ["test"] * 3:
            query = session.ask(kind)
            if query.kind == "word":
                label = next(
                    (t for t, words in TOPICS.items() if query.text in words.split()), None
                )
            else:
                label = frame.topic[query.row]
            session.tell(query, label)
        session.change(0, "login")
        session.undo()
        session.change(4, None)
        session.configure(word_scheme="uncertainty")
        query = session.ask()
        return {
            "answers": [[a.kind, a.text, a.row, a.label, a.held_out] for a in session.answers],
            "next": [query.kind, query.text],
            "predicted": session.documents().predicted.tolist(),
        }


def label_rows(data, truth, journal, **settings):
    labeler = alviz.BatchLabeler(data, journal=journal, batch_size=5, **settings)
    for count in range(13):
        question = labeler.wait()._question()
        code = None if count == 3 else settings["classes"].index(truth[question["row"]])
        labeler._on_answer(token=question["token"], code=code)
    labeler._on_change(index=1, code=0)
    labeler._on_undo()
    labeler.wait().close()
    return labeler


def main(folder):
    folder.mkdir(exist_ok=True)
    texts, table = tickets(), parts()
    texts.to_csv(folder / "tickets.csv", index=False)
    table.to_csv(folder / "parts.csv", index=False)
    expected = {"scikit-learn": sklearn.__version__, "words": word_journal(folder, texts)}

    rows = table.drop(columns="grade")
    labelers = {
        "rows": label_rows(rows, table.grade, folder / "rows.jsonl", classes=["pass", "fail"]),
        "texts": label_rows(
            texts.text.tolist(), texts.topic, folder / "texts.jsonl", classes=list(TOPICS)
        ),
    }
    pipelines = {name: labeler.to_pipeline() for name, labeler in labelers.items()}
    for name, labeler in labelers.items():
        expected[name] = {
            "labels": records(labeler.labels),
            "predicted": labeler.predictions.predicted.tolist(),
        }
    for model in MODELS:
        given = texts.topic.where(texts.index < 30)
        session = alviz.LabelingSession(alviz.Corpus(texts.text, given), model=model)
        for topic, words in TOPICS.items():
            session.volunteer(words.split()[0], topic)
        pipelines[model] = session.to_pipeline()
    expected["pipelines"] = {}
    for name, pipeline in pipelines.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(pipeline))
        raw = rows if name == "rows" else texts.text.tolist()
        expected["pipelines"][name] = pipeline.predict(raw[:60]).tolist()

    for name, data in {"parts": {"label": "grade"}, "tickets": {"label": "topic"}}.items():
        load = alviz.load_table if name == "parts" else alviz.load_corpus
        compare_strategies(
            load(folder / f"{name}.csv", **data),
            STRATEGIES,
            results_file=folder / f"{name}-results.jsonl",
            **COMPARISON,
        )

    settings = {}
    for name in alviz.widgets.__all__:
        keeps_journal = name in ("WordOracle", "BatchLabeler")
        widget = getattr(alviz, name)(**{"journal": False} if keeps_journal else {})
        choices = {key: list(rule.choices) for key, rule in widget._declared().items()}
        settings[name] = {
            "settings": widget.settings,
            "choices": {key: values for key, values in choices.items() if values},
        }
        widget.close()

    for name, content in {"settings": settings, "expected": expected}.items():
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    for lock in folder.glob("*lock"):
        lock.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
