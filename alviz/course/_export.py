"""Writing the course as a site with decks, and keeping one deck ready to be presented."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import platformdirs

from alviz.course import _site as site
from alviz.course._deck import deck_page
from alviz.course._lesson import Lesson, NotFetchedError, options_of, read_lessons
from alviz.course._slides import Slide, slides_of
from alviz.widgets.kit.page import write_page

_MARK = '<meta name="generator" content="alviz export">\n'


class Deck(NamedTuple):
    """The slides of a class, or of the one-lecture form."""

    name: str
    title: str
    slides: list[Slide]

    @property
    def lessons(self) -> list[Lesson]:
        """The lessons that must be run before it is written."""
        return list(dict.fromkeys(slide.lesson for slide in self.slides))

    def write(self, path: Path) -> None:
        """Write it as one page, without the slides of the lessons that could not be run."""
        slides = [slide for slide in self.slides if slide.lesson.has_run]
        missing = [f"“{lesson.title}”" for lesson in self.lessons if not lesson.has_run]
        notice = f"Left out until you run alviz fetch: {', '.join(missing)}." if missing else ""
        body, head = deck_page(self.name, self.title, slides, notice)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_page(path, f"{self.name}: {self.title}", body, _MARK + head)


def decks_of(lessons: Sequence[Lesson]) -> dict[str, Deck]:
    """Return the decks that the lessons declare, by the names of their files."""
    slides = [slide for lesson in lessons for slide in slides_of(lesson)]
    decks = {
        f"class-{number}": Deck(
            f"Class {number}", title, [s for s in slides if s.lesson.class_number == number]
        )
        for number, title in _classes(lessons).items()
    }
    decks["lecture"] = Deck("One lecture", "Active learning", [s for s in slides if s.short])
    return {name: deck for name, deck in decks.items() if deck.slides}


def write_course(source: Path, folder: Path) -> Iterator[str]:
    """Run each numbered notebook in source, write the pages and decks, and say what was done."""
    lessons = read_lessons(source)
    decks = {folder / "slides" / f"{name}.html": deck for name, deck in decks_of(lessons).items()}
    pages = [folder / f"{lesson.path.stem}.html" for lesson in lessons]
    index = folder / "index.html"
    for path in (*pages, *decks, index):
        if path.exists() and _MARK.strip().encode() not in path.read_bytes():
            raise ValueError(
                f"{path} was not written by alviz export. Move it, or name another folder."
            )
    folder.mkdir(parents=True, exist_ok=True)

    for position, (lesson, path) in enumerate(zip(lessons, pages, strict=True)):
        yield from _run(lesson)
        body = site.lesson_page(lesson, lessons[position + 1 :])
        write_page(path, lesson.title, body, _MARK + site.HEAD)
        yield f"Wrote {path}"
    for path, deck in decks.items():
        deck.write(path)
        yield f"Wrote {path}"
    body = site.first_page(lessons, _classes(lessons), [path.stem for path in decks])
    write_page(index, "Active learning", body, _MARK + site.HEAD)
    yield f"Wrote {index}"


def built_deck(name: str, notebooks: Path) -> Path:
    """Return the deck of a class, or "lecture", built anew if its lessons or alviz changed."""
    decks = decks_of(read_lessons(notebooks))
    stem = name if name == "lecture" else f"class-{name}"
    if stem not in decks:
        known = ", ".join(other.removeprefix("class-") for other in decks)
        remedy = f"Choose one of {known}." if decks else 'Give some cells "slides" as metadata.'
        raise ValueError(f"The notebooks in {notebooks} have no deck {name!r}. {remedy}")
    deck = decks[stem]
    cache = Path(os.environ.get("ALVIZ_CACHE") or platformdirs.user_cache_dir("alviz"))
    path = cache / "decks" / _version(deck, notebooks) / f"{stem}.html"
    if path.exists():
        return path
    for lesson in deck.lessons:
        print(f"Running {lesson.path.name} to build the deck.", flush=True)
        for notice in _run(lesson):
            print(notice, flush=True)
    draft = path.with_name(f"{stem}-draft.html")
    deck.write(draft)
    # Only a whole deck is kept for the next time.
    return draft.replace(path) if all(lesson.has_run for lesson in deck.lessons) else draft


def _run(lesson: Lesson) -> Iterator[str]:
    """Run a lesson, and say so if it has to be left out."""
    try:
        lesson.run()
    except NotFetchedError:
        yield f"{lesson.path.name} is left out, with its slides. It {site.NEEDS_FETCH}"


def _classes(lessons: Sequence[Lesson]) -> dict[int, str]:
    """Return each class's title, which its first lesson gives."""
    titles: dict[int, str] = {}
    for lesson in lessons:
        if (number := lesson.class_number) is not None:
            titles.setdefault(number, options_of(lesson.notebook).get("class_title", lesson.title))
    return dict(sorted(titles.items()))


def _version(deck: Deck, notebooks: Path) -> str:
    """Name a deck by what it is made from: its lessons, their pictures, and alviz's code."""
    package = Path(__file__).parents[1]
    code = [path for kind in ("py", "js", "css") for path in package.rglob(f"*.{kind}")]
    files = [*(lesson.path for lesson in deck.lessons), *notebooks.glob("figures/*"), *code]
    digest = hashlib.sha256()
    for path in sorted(files):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
