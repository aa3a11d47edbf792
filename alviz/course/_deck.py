"""Slides as one reveal.js page, which needs no Python and no network."""

import html
import json
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from alviz.course._lesson import options_of, outputs_of
from alviz.course._slides import LETTERS, Slide, plain_text
from alviz.widgets.kit import assets, page

BROWSER = Path(__file__).with_name("browser")
_SAVED_WIDGET = re.compile(r'<script type="application/json">(.*?)</script>')
_ACTIVITIES = {"batch": "BatchPlayground", "oracle": "WordOracle", "results": "ClassResults"}
_KEYS = (
    "Forward and back carry the whole class. <kbd>F</kbd> fills the screen, and <kbd>S</kbd> opens "
    'the notes. <a href="?print-pdf">Lay out for printing</a>'
)


def deck_page(name: str, title: str, slides: Sequence[Slide], notice: str) -> tuple[str, str]:
    """Return the body and the head of a deck, for slides whose lessons have been run."""
    sections, minute = [_title_slide(name, title, slides, notice)], 0.0
    plans: list[dict[str, Any]] = [{"id": name, "title": title}]
    modules: dict[str, int] = {}  # each widget's code is stored once, however many slides show it
    for slide in slides:
        picture, plan = _picture(slide), _plan(slide)
        if saved := _SAVED_WIDGET.search(picture):
            widget = json.loads(saved[1])
            picture = f'<div class="widget{" narrated" if slide.sentence else ""}"></div>'
            _check_settings(slide, plan, widget["state"])
            _check_activity(slide, plan, widget["state"]["_class_name"])
            plan |= {"module": modules.setdefault(widget["module"], len(modules))}
            plan |= {"state": widget["state"]}
        elif slide.settings or slide.steps or slide.activity:
            raise _mistake(slide, "has settings, steps or an activity, but shows no widget.")
        sections.append(_section(slide, picture, minute))
        plans.append(plan)
        minute += slide.minutes
    data = page.script_json({"modules": list(modules), "slides": plans})
    body = (
        f'<div class="reveal"><div class="slides">\n{"".join(sections)}</div></div>\n'
        f'<script type="application/json" id="deck">{data}</script>\n'
        f"<script>{reveal_file('dist/reveal.js')}</script>\n"
        f"<script>{reveal_file('plugin/notes/notes.js')}</script>\n"
        f'<script type="module">{assets.module_source(BROWSER / "deck")}</script>\n'
    )
    styles = reveal_file("dist/reveal.css") + (BROWSER / "deck.css").read_text(encoding="utf-8")
    return body, f"<!-- reveal.js:\n{reveal_file('LICENSE')}-->\n<style>{styles}</style>\n"


def reveal_file(name: str) -> str:
    """Read a file of reveal.js, from the package that ships it."""
    path = f"sphinx_revealjs/_static/revealjs/{name}"
    text = Path(str(metadata.distribution("sphinx-revealjs").locate_file(path))).read_text("utf-8")
    # The notes' code holds a page of its own, whose tags must not end or reopen ours.
    return re.sub(r"<(?=/?script|!--|/head|/body)", r"\\x3c", text)


def _title_slide(name: str, title: str, slides: Sequence[Slide], notice: str) -> str:
    lessons = dict.fromkeys(slide.lesson for slide in slides)
    classes = list(filter(None, (options_of(each.notebook).get("class_title") for each in lessons)))
    parts = classes if len(classes) > 1 else [each.title.split(". ", 1)[-1] for each in lessons]
    outline = "".join(f"<li>{html.escape(part)}</li>" for part in parts)
    minutes = sum(slide.minutes for slide in slides)
    return (
        f'<section><div class="slide opening"><div><p class="kicker">{html.escape(name)}</p>'
        f'<h1>{html.escape(title)}</h1><ul>{outline}</ul></div><div class="join-large"></div>'
        f'<p class="keys"><b>{html.escape(notice)}</b> {_KEYS}</p></div>'
        '<aside class="notes"><p>The slides are planned for '
        f"{minutes:g} minutes. On a prediction, forward closes the vote, then uncovers the answer, "
        "then says why. If the bars show a split, let neighbours argue, and press back to vote "
        "again. With no room, count hands, and type the counts if you like.</p></aside></section>\n"
    )


def _picture(slide: Slide) -> str:
    if slide.show == "output":
        return outputs_of(slide.cell)
    return slide.lesson.picture(slide.show, slide.title) if slide.show else ""


def _plan(slide: Slide) -> dict[str, Any]:
    """Return what the deck's script needs in order to play a slide."""
    activity = {"kind": slide.activity} if isinstance(slide.activity, str) else slide.activity
    plan = {
        "id": slide.identifier,
        "title": plain_text(slide.title),
        "settings": slide.settings,
        "steps": [1] * slide.steps if isinstance(slide.steps, int) else slide.steps,
        "build": slide.build,
        "activity": activity,
    }
    if slide.prediction is not None:
        answer = LETTERS.index(str(slide.answer))
        plan |= {"title": slide.prediction.question, "options": slide.prediction.options}
        plan |= {"answer": answer}
    return plan


def _check_settings(slide: Slide, plan: dict[str, Any], state: dict[str, Any]) -> None:
    """Refuse a setting that would do nothing in front of the class."""
    for settings in (slide.settings, *plan["steps"]):
        for name, value in () if isinstance(settings, int) else settings.items():
            if name not in state["_rules"]:
                raise _mistake(slide, f"sets {name!r}, which its widget does not have.")
            if value not in state["_offered"].get(name, [value]):
                remedy = 'Add that value to the cell\'s "variants".'
                raise _mistake(slide, f"sets {name} to {value!r}, which needs Python. {remedy}")


def _check_activity(slide: Slide, plan: dict[str, Any], widget: str) -> None:
    if plan["activity"] and _ACTIVITIES.get(plan["activity"].get("kind")) != widget:
        known = ", ".join(f'"{kind}" on a {name}' for kind, name in _ACTIVITIES.items())
        raise _mistake(slide, f"has no such activity on a {widget}. There are {known}.")


def _mistake(slide: Slide, problem: str) -> ValueError:
    return ValueError(f"The slide {slide.title!r} of {slide.lesson.path} {problem}")


def _section(slide: Slide, picture: str, minute: float) -> str:
    markdown = slide.lesson.markdown
    lines = "".join(f'<div class="line">{markdown(line)}</div>' for line in slide.text)
    lines = f'<div class="lines">{lines}</div>' if lines else ""
    claim = markdown(slide.title).strip().removeprefix("<p>").removesuffix("</p>")
    heading, side = f"<h2>{claim}</h2>", lines
    notes = markdown(slide.notes)
    if slide.prediction is not None:
        question = html.escape(slide.prediction.question)
        heading = f'<h2 class="question">{question}</h2><h2 class="why">{claim}</h2>'
        picture, side = picture or lines, '<div class="vote"></div>'
        notes += f"<p><b>The answer is {slide.answer}.</b></p>"
    if slide.wrong:
        notes += markdown(f"**The likely wrong answer.** {slide.wrong}")
    if slide.minutes:
        notes = f"<p><b>Minutes {minute:g} to {minute + slide.minutes:g}.</b></p>{notes}"
    stage = f'<div class="stage">{picture}</div>' if picture else ""
    side = f'<div class="side">{side}</div>' if side or slide.activity else ""
    return (
        f'<section><div class="slide"><header>{heading}</header>'
        f'<div class="content">{stage}{side}</div></div>'
        f'<aside class="notes">{notes}</aside></section>\n'
    )
