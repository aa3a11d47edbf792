"""Take the gallery's screenshots and the README's, at 1280 × 720: ``make screenshots``."""

import argparse
import io
import re
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Locator, expect

from alviz.cli._classroom import notebook_folder
from alviz.course._export import write_deck
from tests.browser import lab
from tests.course import decks
from tests.room.running import Server

SHOTS = {  # the call, and how many times the clicker is pressed
    "query-playground": ("QueryPlayground()", 8),
    "strategy-race": ("StrategyRace(round=3)", 0),
    "playground": ("BatchPlayground(reveal='optimum')", 0),
    "stepper": ("OptimizerStepper(iteration=1, phase='update')", 0),
    "rounding": ("RoundingView(pick=2)", 0),
    "diffusion": ("DiffusionGraph()", 0),
    "word-race": ("WordRace()", 0),
    "explorer": ("InterleaveExplorer('movies', n_queries=400)", 0),
    "oracle": ("WordOracle()", 0),
    "class-results": ("ClassResults()", 0),
    "labeler": ("BatchLabeler()", 0),
}


def answer_like_the_oracle(notebook: lab.Notebook, widget: Locator, count: int = 14) -> None:
    """Press the keys that the simulated oracle would."""
    keys = notebook.run(
        f"run = alviz.simulate_dual(interleave=0, n_queries={count}, random_state=0)\n"
        "print(*({'neg': 1, 'pos': 2, None: 0}[label] for label in run.labels))"
    )
    for done, key in enumerate(keys.split(), 1):
        expect(widget.locator(".alviz-answers")).to_have_attribute("data-ready", "true")
        widget.press(key)
        expect(lab.part(widget, "standing")).to_contain_text(f"{done} answer")


def shoot_a_vote(path: Path) -> None:
    """Show lesson 1b's vote on digits, once a simulated crowd has voted and it is answered."""
    with tempfile.TemporaryDirectory() as scratch, lab.chromium(lab.find_browser()) as browser:
        folder = Path(scratch)
        shutil.copy(notebook_folder() / "01b-the-loop.ipynb", folder)
        shutil.copytree(notebook_folder() / "figures", folder / "figures")
        write_deck("1", folder, folder / "deck.html")
        with Server(folder / "deck.html", n_simulated=80) as server:
            page, _ = decks.open_deck(browser, server.link)
            while not page.locator("section.present .question", has_text="digits").count():
                decks.click(page)
            expect(page.locator("section.present .vote-status")).to_have_text(
                re.compile(r"^[6-8]\d")
            )
            decks.click(page)
            decks.click(page)
            page.screenshot(path=path)


def main() -> None:
    """Write one PNG for each widget."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--theme", choices=["Light", "Dark"], default="Light")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parent / "images")
    parser.add_argument("--only", nargs="+", choices=["slide", *SHOTS], default=["slide", *SHOTS])
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if "slide" in options.only:
        options.only.remove("slide")
        shoot_a_vote(options.folder / "slide.png")
    path = lab.find_browser()
    with lab.empty_notebook(path, size=(1280, 720)) as notebook:
        notebook.theme(options.theme)
        for name in options.only:
            call, presses = SHOTS[name]
            widget = notebook.show(f"alviz.{call}")
            widget.get_by_role("button", name="Present").click()
            for _ in range(presses):
                widget.press("PageDown")
                lab.settled(widget)
            if name == "oracle":
                answer_like_the_oracle(notebook, widget)
            notebook.page.mouse.move(0, 0)
            picture = Image.open(io.BytesIO(widget.screenshot())).convert("RGB")
            picture.save(options.folder / f"{name}.png", optimize=True)
            widget.press("Escape")


if __name__ == "__main__":
    main()
