"""The glossary sends a student to a lesson that really uses the term."""

import re
from pathlib import Path

import nbformat

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
ENTRY = re.compile(r"^- \*\*(.+?)\.\*\* .* Lesson \[\w+\]\((.+)\)\.$", re.MULTILINE)


def prose(name):
    cells = nbformat.read(NOTEBOOKS / name, 4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def test_each_term_has_a_link_to_a_lesson_that_uses_it():
    glossary = prose("99-glossary.ipynb")
    entries = ENTRY.findall(glossary)
    assert len(entries) == glossary.count("\n- **") > 0
    lessons = {name: prose(name).lower() for name in {name for _, name in entries}}
    assert [term for term, name in entries if term.lower() not in lessons[name]] == []
    assert lessons.keys() == {path.name for path in NOTEBOOKS.glob("[01]*.ipynb")} - {
        "00-tour.ipynb"
    }
