"""One projector and several phones go through a vote and the three activities, by the clicker."""

import re
from contextlib import ExitStack

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

import alviz
from alviz.course._deck_cache import built_deck
from tests.browser.lab import free_port, part
from tests.course.decks import faults_of, open_deck, present
from tests.room.running import Server

pytestmark = pytest.mark.slow

PREDICTION = "> **Predict.** Which is the third square?\n>\n> - **A.** 6\n> - **B.** <i>9</i>"
SLIDES = [
    ("import alviz", {"title": "Nine it is", "answer": "B"}),
    ("alviz.BatchPlayground(batch=[], batch_size=2)", {"activity": "batch"}),
    (
        "alviz.WordOracle(journal=False)",
        {"activity": {"kind": "oracle", "words": {"certainty": 2, "uncertainty": 2}}},
    ),
    ("alviz.ClassResults()", {"activity": {"kind": "results", "words": {"certainty": 2}}}),
    ("", {"title": "The end"}),
]
VOTE, BATCH, ORACLE, OWN_PACE, END = range(1, 6)
MARKUP = "<img src=x onerror=a()>"
GO_OUT_OF_REACH = """() => {
  window.send = WebSocket.prototype.send;
  WebSocket.prototype.send = () => {};
}"""
WAKE = """() => {
  WebSocket.prototype.send = window.send;
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture(scope="module")
def deck(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lesson")
    cells = [
        new_code_cell(code, metadata={"alviz": {"slides": [{"title": "Together"} | slide]}})
        for code, slide in SLIDES
    ]
    nbformat.write(new_notebook(cells=[new_markdown_cell(PREDICTION), *cells]), folder / "1.ipynb")
    return built_deck("1", folder)


class Hall(ExitStack):
    def __init__(self, browser, deck, folder, slide, n_phones=3, **options):
        super().__init__()
        port = free_port()
        options |= {"port": port, "public_url": f"http://127.0.0.1:{port}"}
        self.server = self.enter_context(Server(deck, folder, **options))
        self.screen, self.errors = open_deck(browser, f"{self.server.link}#/{slide}")
        self.callback(self.screen.close)
        self.phones = []
        for _ in range(n_phones):
            phone = browser.new_page(viewport={"width": 360, "height": 640}, has_touch=True)
            self.callback(phone.close)
            phone.on("pageerror", lambda error: self.errors.append(error.stack))
            phone.goto(self.server.address)
            self.phones.append(phone)
        self.slide = self.screen.locator("section.present")
        self.sentence, self.side = part(self.slide, "sentence"), self.slide.locator(".activity")

    def press(self, key="PageDown"):
        self.screen.keyboard.press(key)

    def expect_slide(self, number):
        expect(self.screen).to_have_url(re.compile(f"/deck#/{number}$"))

    def check_the_layout(self):
        assert faults_of(present(self.screen)) == []
        for phone in self.phones:
            assert phone.evaluate("document.documentElement.scrollWidth") == 360


@pytest.fixture
def hall_at(browser, deck, tmp_path):
    with ExitStack() as stack:
        halls = []

        def hall_at(slide, **options):
            halls.append(stack.enter_context(Hall(browser, deck, tmp_path, slide, **options)))
            return halls[-1]

        yield hall_at
        assert [error for hall in halls for error in hall.errors] == []


def choose(phone, option, word=None):
    if word:
        expect(phone.locator(".word")).to_have_text(word)
    phone.get_by_role("button", name=option).tap()


def test_a_vote_in_two_rounds_outlives_a_reload_and_a_restart(hall_at):
    hall = hall_at(VOTE)
    ana, bo, cy = hall.phones
    status, bars = hall.slide.get_by_role("status"), hall.slide.locator(".bar")
    assert hall.server.token not in hall.screen.url + hall.screen.content()
    expect(part(hall.slide, "address")).to_have_text(hall.server.address.removeprefix("http://"))
    choose(ana, "6")
    choose(bo, "<i>9</i>")
    expect(bo.get_by_role("status")).to_contain_text("Counted")
    bo.reload()
    expect(bo.get_by_role("button", pressed=True)).to_contain_text("9")
    expect(status).to_have_text("2 have voted.")
    expect(bars).to_have_count(0)
    hall.check_the_layout()

    hall.server.kill()
    expect(hall.screen.locator(".room-corner")).to_contain_text("cannot be reached")
    choose(cy, "6")
    expect(cy.get_by_role("status")).to_contain_text("cannot be reached")
    hall.server.start()
    expect(status).to_have_text("3 have voted.")
    hall.press()
    expect(bars).to_have_text(["2", "1"])
    expect(ana.get_by_role("status")).to_have_text("The vote has closed. Yours was counted.")

    hall.press("PageUp")
    choose(ana, "9")
    expect(status).to_have_text("Second round: 1 has voted.")
    # This phone is out of reach while the vote closes.
    expect(cy.get_by_role("status")).to_have_text("Choose one.")
    cy.evaluate(GO_OUT_OF_REACH)
    choose(cy, "6")
    hall.press()
    expect(bars).to_have_text(["2", "0", "1", "1"])
    cy.evaluate(WAKE)
    expect(cy.get_by_role("status")).to_contain_text("too late, and was not counted")
    with hall.screen.expect_download() as download:
        hall.screen.get_by_role("link", name="Download the votes").click()
    assert len(download.value.path().read_text("utf-8").splitlines()) == 1 + 4


def test_the_rooms_batches_get_pythons_scores(hall_at):
    widget = alviz.BatchPlayground(batch=[], batch_size=2)
    frame = widget.to_frame().sort_values("row")
    batches = [frame.query("best")["row"].tolist(), [0, 1], [2, 3]]
    scores = [alviz.BatchPlayground(batch=rows).mutual_information for rows in batches]
    hall = hall_at(BATCH)
    hall.phones[0].get_by_role("textbox").press_sequentially(f"{MARKUP}\n")
    for phone, rows in zip(hall.phones, batches, strict=True):
        for row in [9, *rows]:  # the first pick makes room for the last
            point = phone.get_by_role("button", name=f"point {row}", exact=True)
            expect(point).to_be_enabled()
            box = point.bounding_box()
            phone.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(phone.get_by_role("status")).to_contain_text("Counted")
    expect(hall.side).to_have_text("3have picked")
    expect(part(hall.slide, "tapped")).to_have_count(0)
    hall.press()
    expect(hall.side.locator(".room-large")).to_have_text([f"{s:.2f}" for s in sorted(scores)[1:]])
    expect(part(hall.slide, "tapped")).to_have_count(len({row for b in batches for row in b}))
    expect(hall.side).to_contain_text(MARKUP)
    hall.screen.get_by_role("button", name="Hide names").click()
    expect(hall.side).not_to_contain_text(MARKUP)
    hall.press()
    expect(hall.sentence).to_contain_text("Greedy")
    hall.press()
    expect(hall.sentence).to_contain_text(f"optimum scores {scores[0]:.2f}, and 1 of the room’s 3")
    hall.check_the_layout()
    hall.press()
    hall.expect_slide(ORACLE)
    hall.press("PageUp")
    expect(hall.sentence).to_contain_text("1 of the room’s 3")


def test_the_rooms_votes_train_the_model_that_python_trains(hall_at):
    options = {"model": "grads", "interleave": 0, "max_words": 1500, "n_starting_words": 6}
    session = alviz.LabelingSession(alviz.load_corpus(), **options, random_state=0)
    rounds = [
        ("certainty", ["neg", "neg", "pos"], "neg"),
        ("certainty", ["pos", "pos", "know"], "pos"),
        ("uncertainty", ["neg", "pos"], None),
        ("uncertainty", ["know", "know", "know"], None),
    ]
    hall = hall_at(ORACLE)
    for number, (scheme, votes, label) in enumerate(rounds, 1):
        session.configure(word_scheme=scheme)
        query = session.ask()
        for phone, vote in zip(hall.phones, votes, strict=False):
            choose(phone, vote, query.text)
        expect(hall.side).to_contain_text(f"by {scheme}{query.text}{len(votes)} have voted")
        session.tell(query, label)
        hall.press()
        said = f"{session.progress().accuracy:.1%}." if label else "learnt nothing"
        expect(hall.sentence).to_contain_text(re.compile(f"“{query.text}”.*{said}"))
        if number == 2:
            hall.screen.reload()
        if number == 3:
            expect(hall.sentence).to_contain_text("was a tie")
            hall.check_the_layout()
    expect(hall.side.locator(".room-share")).to_have_text(
        ["by certainty 17%", "by uncertainty 60%"]
    )
    hall.press("PageUp")
    expect(hall.side).to_contain_text(f"{query.text}3 have voted")
    hall.press()
    expect(hall.side).to_contain_text("That was the last word.")
    hall.press()
    hall.expect_slide(OWN_PACE)


def test_if_nobody_votes_hands_count_and_the_clicker_goes_on(hall_at):
    hall = hall_at(ORACLE, n_phones=0)
    hall.press()
    expect(hall.sentence).to_contain_text("Nobody has voted")
    expect(hall.slide.locator(".alviz-answers")).to_have_attribute("data-ready", "true")
    hall.press("1")
    expect(hall.sentence).to_contain_text("The room said “neg”")
    hall.slide.get_by_label("words by").select_option(label="uncertainty")  # before its turn
    expect(hall.side).to_contain_text("Word 2 of 4, by uncertainty")
    hall.press()
    expect(hall.sentence).to_contain_text("Nobody has voted")
    hall.press()
    hall.expect_slide(OWN_PACE)
    hall.press()
    expect(hall.sentence).to_have_text("Nobody played.")
    hall.press()
    hall.expect_slide(END)


def test_phones_play_at_their_own_pace_and_the_results_fill_in(hall_at):
    hall = hall_at(OWN_PACE)
    expect(part(hall.slide, "students")).to_have_count(0)  # nor any of the saved, simulated class
    for phone, answer in zip(hall.phones, ["neg", "pos", "know"], strict=True):
        choose(phone, answer)
        expect(phone.get_by_role("status")).to_contain_text("You have answered 1.")
    first = hall.phones[0]
    choose(first, "know")
    expect(first.get_by_role("status")).to_contain_text("all 2 words")
    expect(hall.side).to_contain_text("3have started1has finished")
    expect(hall.sentence).to_contain_text("3 students each taught")
    hall.press()
    expect(part(hall.slide, "word", "disputed")).to_have_count(1)
    expect(hall.phones[1].get_by_role("button", name="neg")).to_be_disabled()
    hall.check_the_layout()


def test_a_simulated_crowd_is_marked_as_such(hall_at):
    hall = hall_at(BATCH, n_phones=0, n_simulated=8)
    expect(hall.side).to_have_text("8have picked")
    expect(hall.screen.get_by_text("SIMULATED CROWD")).to_be_visible()
