import re
from pathlib import Path

import ipywidgets
import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The code in each release's manual, which every later release must run. Never edit it.
RELEASED = sorted((ROOT / "tests" / "released" / "examples").glob("*/*.md"))


def code_in(page):
    text = page.read_text(encoding="utf-8")
    return re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [*filter(code_in, PAGES), *RELEASED], ids=lambda page: page.relative_to(ROOT).as_posix()
)
def test_code_in_the_docs_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ALVIZ_DATA", raising=False)
    names = {"__name__": "example"}
    try:
        for block in code_in(page):
            exec(compile(block, page.name, "exec"), names)
    finally:
        ipywidgets.Widget.close_all()
        plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_reference_is_current():
    from docs.reference import PAGE, reference

    assert PAGE.read_text(encoding="utf-8") == reference(), "Run: python -m docs.reference"
