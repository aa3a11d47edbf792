"""The oracle's saved page, which plays with no Python."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect

import alviz
from alviz.widgets.kit.page import fragment, write_page
from tests.browser.answering import HOSTILE, downloaded, expect_standing, press, volunteer
from tests.browser.framed import write_deck_around
from tests.browser.lab import enlarge, part, settled

SCHEMES = ["certainty", "uncertainty", "variance", "random", "turns"]


def small_oracle(n_classes=2, **settings):
    reviews = alviz.load_corpus()
    texts, y = [f"{text} {HOSTILE}" for text in reviews.texts[:400]], list(reviews.y[:400])
    if n_classes == 3:
        y = ["funny" if "comedy" in text else label for text, label in zip(texts, y, strict=True)]
    paper = {"model": "grads", "interleave": 0, "word_scheme": "certainty", "max_words": 500}
    return alviz.WordOracle(alviz.Corpus(texts, y), journal=False, **paper, **settings)


@pytest.mark.parametrize("n_classes", [8, 24])
def test_at_the_side_the_question_stays_in_view_with_the_last_button(saved_page, n_classes):
    classes = [f"account topic {letter}" for letter in "abcdefghijklmnopqrstuvwx"[:n_classes]]
    texts = ["my parcel is late", "the parcel never came", "the invoice is late"]
    settings = {"encoder": None, "journal": False, "panels": ["classes", "question", "words"]}
    with closing(alviz.WordOracle(texts, classes=classes, **settings)) as oracle:
        widget = saved_page(oracle, include_texts=True)
    last = widget.locator(".alviz-answers button").last
    last.scroll_into_view_if_needed()
    for node in (last, widget.locator(".alviz-question")):
        expect(node).to_be_in_viewport(ratio=0.95)
    assert widget.locator(".alviz-card").evaluate("card => card.scrollHeight <= card.clientHeight")


def heights(widget, role):
    """The heights of a curve's points, as they are drawn."""
    points = part(widget, role, "curve").get_attribute("d")[1:].split("L")
    return [float(point.split(",")[1]) for point in points]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_scheme_asks_scores_and_compares_as_python_does(saved_page, n_classes):
    oracle = small_oracle(n_classes, round_length=10)
    widget = saved_page(oracle, include_texts=True)

    def answer_in_python(key):
        oracle._on_answer(token=oracle._shown["question"]["token"], code=int(key) - 1)

    for count, key in enumerate("1202112021"):
        oracle.word_scheme = SCHEMES[count // 2]
        widget.get_by_label("words by").select_option(label=oracle.word_scheme)
        expect(part(widget, "question")).to_have_text(oracle.question.text)
        press(widget, key)
        answer_in_python(key)
        expect_standing(widget, f"{count + 1} answer")
    scene = oracle.wait()._shown
    n_same = (scene["codes"] == scene["reference"]["codes"]).sum()
    expect(part(widget, "sentence")).to_contain_text(f"as you to {n_same} of the first 10")
    for role, column in (("your-hits", "you"), ("oracle-hits", "oracle")):
        shares = oracle.hit_rates[column]
        expect(part(widget, role)).to_have_text([f"{s:.0%} ({2 * s:.0f} of 2)" for s in shares])
    drawn = [y for line in scene["curve"]["lines"] for y in heights(widget, line["role"])]
    accuracy = [y for line in scene["curve"]["lines"] for y in line["y"]]
    pixels = (max(drawn) - min(drawn)) / (max(accuracy) - min(accuracy))
    assert drawn == pytest.approx(
        [drawn[0] - pixels * (y - accuracy[0]) for y in accuracy], abs=0.3
    )

    volunteer(widget, "script", "1")
    oracle._on_choose_word(word="script")
    answer_in_python("1")
    expect(part(widget, "title", "curve")).to_have_text(oracle._shown["curve"]["title"])
    curve = widget.locator("[data-chart=curve]")
    expect(curve).to_contain_text(oracle._shown["curve"]["interval"]["label"])
    expect(part(widget, "sentence")).to_contain_text(", ".join(oracle._shown["effect"]["along"]))
    enlarge(widget, "words")
    for code, words in enumerate(oracle._shown["strongest"]):
        marks = part(widget, f"word-{code}")
        expect(marks).to_have_text([word for word, *_ in words])
        scores = marks.evaluate_all("(marks) => marks.map((mark) => +mark.dataset.value)")
        assert scores == pytest.approx([score for _, score, _ in words], rel=1e-5)
    assert widget.page.evaluate("window.hacked") is None
    oracle.close()


def test_texts_without_labels_get_predictions_but_no_accuracy(saved_page):
    texts = ["superb film", "superb acting", "witty acting", "awful plot", "awful pace"] * 2
    oracle = alviz.WordOracle(texts, classes=["neg", "pos"], model="robust", journal=False)
    widget = saved_page(oracle, include_texts=True)
    oracle.close()
    volunteer(widget, "superb", "2")
    volunteer(widget, "awful", "1")
    expect(part(widget, "count")).to_have_text(["1", "1"])
    expect(part(widget, "predicted")).to_have_count(0)  # a count of winners is no class share
    expect(part(widget, "sentence")).to_contain_text("of 10 predictions.")


def test_answers_outlast_a_reload_stay_with_their_oracle_and_are_handed_in(browser, tmp_path):
    oracle = small_oracle()
    for name, count in (("first", 2), ("second", 1)):
        write_page(
            tmp_path / f"{name}.html",
            name,
            "".join(fragment(oracle, include_texts=True) for _ in range(count)),
        )
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "first.html").as_uri())
        widget, beside = (settled(page.locator(".alviz").nth(i)) for i in (0, 1))
        asked = part(widget, "question").text_content()
        widget.focus()
        press(widget, "2")
        volunteer(widget, "script", "0")
        widget.get_by_label("words by").select_option(label="random")
        expect(part(widget, "reason")).to_contain_text("at random")
        following = part(widget, "question").text_content()
        widget.get_by_label("your name").press_sequentially("Zoë <b>12</b>")

        page.goto((tmp_path / "second.html").as_uri())
        expect_standing(widget, "0 answers")
        page.goto((tmp_path / "first.html").as_uri())
        expect(part(widget, "question")).to_have_text(following)
        expect_standing(beside, "0 answers")
        name, content = downloaded(widget, "Download my answers")
        for reply, count in (("dismiss", 2), ("accept", 0)):
            page.once("dialog", lambda dialog, reply=reply: getattr(dialog, reply)())
            widget.get_by_role("button", name="Start afresh").click()
            expect_standing(widget, f"{count} answers")
    handed_in = json.loads(content)
    assert (name, handed_in["name"]) == ("Zoë-b-12-b.answers.json", "Zoë <b>12</b>")
    assert handed_in["settings"]["test_rows"] == oracle._session.log.test_rows.tolist()
    assert handed_in["answers"] == [
        {"word": asked, "label": "pos", "scheme": "certainty"},
        {"word": "script", "label": None, "scheme": None},
    ]
    oracle.close()


def test_a_clicker_carries_a_deck_past_the_oracle_and_back_and_changes_no_answer(browser, tmp_path):
    oracle = alviz.WordOracle(journal=False, max_words=200, presentation=True)
    deck = write_deck_around(oracle, tmp_path)
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(deck.as_uri())
        widget = page.frame_locator("iframe").locator(".alviz")
        slide = page.locator("section.present")
        expect(slide).to_have_text("Before")
        keys = {
            "PageDown": "After",
            "PageUp": "Before",
            "ArrowRight": "After",
            "ArrowLeft": "Before",
        }
        for count, (key, last) in enumerate(keys.items(), 1):
            page.keyboard.press(key)
            expect(settled(widget)).to_be_focused()
            press(widget, "1")
            expect_standing(widget, f"{count} answer")
            press(widget, key)
            expect(slide).to_have_text(last)
        expect_standing(widget, "4 answers")
