"""How this folder was made: run once from a checkout of 6d486e1, with it on the path."""

import json
import pickle
import shutil
import tempfile
from pathlib import Path

import pandas as pd
import sklearn

import alviz
from tests.browser import lab
from tests.browser.answering import downloaded, expect_standing, press, volunteer
from tests.conftest import find_browser
from tests.released.record import TOPICS, parts, records, tickets

FOLDER = Path(__file__).parent


def versions(frame, name, column):
    """Store a file as it is at three sittings, and return their paths."""
    first = frame.assign(id=[f"T{n + 1}" for n in range(len(frame))])
    second = first.drop(index=[5, 50])[::-1].copy()  # T6 has an answer, which is set aside
    third = pd.concat([second, first.iloc[[50]]])
    for later, row in ((second, 2), (third, 2), (third, 7)):  # these have answers too
        cell = first.loc[row, column]
        later.loc[row, column] = cell + (" pleese" if isinstance(cell, str) else 0.5)
    paths = [FOLDER / f"{name}-{n}.csv" for n in (1, 2, 3)]
    for path, version in zip(paths, (first[:-10], second, third), strict=True):
        version.to_csv(path, index=False)
    return paths


def answer(session, truth, kinds):
    for kind in kinds:
        query = session.ask(kind)
        if query.row is None:
            label = next((t for t, words in TOPICS.items() if query.text in words.split()), None)
        else:
            label = truth[query.row]
        session.tell(query, label)


def outcome(session, predictions, pipeline_name, raw):
    query, pipeline = session.ask(), session.to_pipeline()
    (FOLDER / f"{pipeline_name}.pickle").write_bytes(pickle.dumps(pipeline))
    return {
        "answers": [[a.kind, a.text, a.row, a.label, a.held_out] for a in session.answers],
        "next": [query.kind, query.text],
        "predicted": predictions.predicted.tolist(),
        "probability": predictions.probability.tolist(),
        "pipeline": [pipeline.predict(raw).tolist(), pipeline.predict_proba(raw).tolist()],
    }


def journals():
    expected = {}
    for sitting, path in enumerate(versions(tickets(), "tickets", "text")):
        frame = pd.read_csv(path)
        corpus = alviz.load_corpus(path, text="text", label=False)
        journal = FOLDER / "words.jsonl"
        with alviz.LabelingSession(corpus, classes=list(TOPICS), journal=journal) as session:
            if sitting == 0:
                for topic, words in TOPICS.items():
                    session.volunteer(words.split()[0], topic)
                for row in (2, 5, 7):
                    session.volunteer(row, frame.topic[row])
            answer(session, frame.topic, [None] * 5 + ["word", "test"])
            if sitting == 2:
                session.change(-2, None)
                session.undo()
                session.rename_class("login", "signing in")
                raw = frame.text[:60].tolist()
                expected["words"] = outcome(session, session.documents(), "probit", raw)
    for sitting, path in enumerate(versions(parts(), "parts", "length")):
        frame = pd.read_csv(path)
        table = alviz.load_table(path, features=["length", "width", "metal"], label=False)
        options = {"classes": ["pass", "fail"], "batch_size": 5, "test_size": [10, 20, 30, 40]}
        with alviz.BatchSession(table, journal=FOLDER / "rows.jsonl", **options) as session:
            for row in (2, 5, 7) if sitting == 0 else ():
                session.volunteer(row, frame.grade[row])
            answer(session, frame.grade, [None] * 4 + ["test"])
            if sitting == 2:
                expected["rows"] = outcome(session, session.predictions(), "table", frame)
    return expected


def pages(scratch):
    oracle, playground = alviz.WordOracle(journal=False), alviz.QueryPlayground()
    oracle.to_html(scratch / "oracle.html")
    playground.to_html(scratch / "playground.html")
    with lab.chromium(find_browser()) as browser:
        page = browser.new_page()
        page.goto((scratch / "oracle.html").as_uri())
        widget = lab.settled(page.locator(".alviz"))
        widget.focus()
        for count, key in enumerate("21012"):
            press(widget, key)
            expect_standing(widget, f"{count + 1} answer")
        volunteer(widget, "boring", "1")
        expect_standing(widget, "6 answers")
        widget.get_by_label("words by").select_option(label="uncertainty")
        widget.get_by_label("your name").press_sequentially("student 1")
        name, content = downloaded(widget, "Download my answers")
        (FOLDER / "hand-ins").mkdir()
        (FOLDER / "hand-ins" / name).write_text(content)
        kept = page.evaluate("Object.entries(localStorage)")
        in_browser = {
            "storage": [[k.replace(str(scratch / "oracle.html"), "PATH"), v] for k, v in kept],
            "next": lab.part(widget, "question").text_content(),
        }

        page.goto((scratch / "playground.html").as_uri())
        widget = lab.settled(page.locator(".alviz"))
        widget.get_by_label("data").select_option(label="Six clusters")
        widget.get_by_label("strategy").select_option(label="BALD")
        for _ in range(4):
            before = page.url
            widget.get_by_role("button", name="Step").click()
            page.wait_for_function("before => location.href !== before", arg=before)
        shared = {
            "query": page.url.partition("?")[2],
            "sentence": lab.part(lab.settled(widget), "sentence").text_content(),
        }
    results = alviz.ClassResults(FOLDER / "hand-ins")
    hand_in = {"labels": results.labels, "result": records(results.to_frame())}
    return {"oracle page": in_browser, "playground": shared, "hand-in": hand_in}


def settings():
    found = {}
    for name in alviz.widgets.__all__:
        keeps_journal = name in ("WordOracle", "BatchLabeler")
        widget = getattr(alviz, name)(**{"journal": False} if keeps_journal else {})
        choices = {key: list(rule.choices) for key, rule in widget._declared().items()}
        found[name] = {
            "settings": widget.settings,
            "choices": {key: values for key, values in choices.items() if values},
        }
        widget.close()
    return found


def write(name, content):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


for old in FOLDER.glob("*.jsonl"):
    old.unlink()
shutil.rmtree(FOLDER / "hand-ins", ignore_errors=True)
with tempfile.TemporaryDirectory() as scratch:
    write("expected", {"scikit-learn": sklearn.__version__} | journals() | pages(Path(scratch)))
write("settings", settings())
for lock in FOLDER.glob(".*lock"):
    lock.unlink()
