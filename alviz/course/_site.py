"""Lessons as pages to read, and the first page of the site."""

import html
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from alviz.course._lesson import Lesson, options_of, outputs_of

HEAD = f"<style>{(Path(__file__).with_name('browser') / 'site.css').read_text('utf-8')}</style>\n"
NEEDS_FETCH = (
    "needs real data or a pretrained model that is not on this computer. Run `alviz fetch` once "
    "with a network, and try again."
)
_CHECK = re.compile(r'\s*^check\("[\w.]+", \w+\)\s*\Z', re.MULTILINE)
_OPENING = "Labels are dear, so let the model choose which ones to ask for."


def lesson_page(lesson: Lesson, following: Sequence[Lesson]) -> str:
    """Return the body of a lesson's page, with a link to the first of the following lessons."""
    onward = "".join(_link(other) for other in following[:1])
    menu = f'<nav><a href="index.html">Contents</a>{onward}</nav>\n'
    if not lesson.has_run:
        return menu + lesson.markdown(f"# {lesson.title}\n\nThis lesson {NEEDS_FETCH}")
    return menu + "".join(_cell(lesson, cell) for cell in lesson.notebook.cells) + menu


def first_page(lessons: Sequence[Lesson], classes: Mapping[int, str], decks: Sequence[str]) -> str:
    """Return the body of the index: the first widget to play with, then a card for each class."""
    shown = (outputs_of(cell) for cell in lessons[0].notebook.cells)
    widget = next((output for output in shown if output.startswith('<div id="alviz-')), "")
    cards = []
    for number, title in classes.items():
        members = [lesson for lesson in lessons if lesson.class_number == number]
        name = options_of(members[0].notebook).get("picture")
        picture = members[0].picture(name, "") if name else ""
        links = [_link(lesson) for lesson in members]
        if f"class-{number}" in decks:
            links.append(f'<a class="slides" href="slides/class-{number}.html">Slides</a>')
        heading = f"<h2><small>Class {number}</small> {html.escape(title)}</h2>"
        cards.append(f"<section>{_link(members[0], picture + heading)}{_list(links)}</section>\n")
    others = [_link(lesson) for lesson in lessons if lesson.class_number is None]
    if "lecture" in decks:
        others.append('<a href="slides/lecture.html">Slides for one lecture</a>')
    return (
        f'<header class="opening"><h1>Active learning</h1><p>{_OPENING}</p></header>\n{widget}'
        f'<div class="classes">{"".join(cards)}</div>\n<nav>{"".join(others)}</nav>\n'
    )


def _link(lesson: Lesson, content: str = "") -> str:
    address = html.escape(f"{lesson.path.stem}.html")
    return f'<a href="{address}">{content or html.escape(lesson.title)}</a>'


def _list(items: Sequence[str]) -> str:
    return f"<ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>"


def _cell(lesson: Lesson, cell: Any) -> str:
    if cell.cell_type == "markdown" or "on_site" in options_of(cell):
        return lesson.markdown(options_of(cell).get("on_site", cell.source))
    code = f"<pre><code>{html.escape(_CHECK.sub('', cell.source))}</code></pre>"
    if _CHECK.search(cell.source):
        task = "Write the body of this function, on paper or in Python. The notebook can check it."
        return f'<div class="exercise"><p>{task}</p>{code}</div>\n'
    shown = outputs_of(cell)
    if options_of(cell).get("folded"):  # it would give away the prediction above it
        shown = f"<details><summary>Show the result</summary>{shown}</details>"
    return f'{shown}<details class="code"><summary>Code</summary>{code}</details>\n'
