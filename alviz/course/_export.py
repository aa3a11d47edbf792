"""Running the lessons, and writing them as a site with decks, or as one deck."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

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


def write_deck(name: str, notebooks: Path, path: Path) -> bool:
    """Run the lessons of a class, or of "lecture", write their deck, and say if it is whole."""
    decks = {
        stem.removeprefix("class-"): deck
        for stem, deck in decks_of(read_lessons(notebooks)).items()
    }
    if name not in decks:
        remedy = f"Choose one of {', '.join(decks)}." if decks else 'No cell has "slides" yet.'
        raise ValueError(f"The notebooks in {notebooks} have no deck {name!r}. {remedy}")
    for lesson in decks[name].lessons:
        print(f"Running {lesson.path.name} to build the deck.", flush=True)
        for notice in _run(lesson):
            print(notice, flush=True)
    decks[name].write(path)
    return all(lesson.has_run for lesson in decks[name].lessons)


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
