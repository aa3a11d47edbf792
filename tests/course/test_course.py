"""What holds for the course's predictions and slides, read from the notebooks without a run."""

from pathlib import Path

import pytest

from alviz.course._export import decks_of
from alviz.course._lesson import read_lessons
from alviz.course._slides import predictions_in, slides_of

LESSONS = read_lessons(Path(__file__).parents[2] / "notebooks")
DECKS = decks_of(LESSONS)


@pytest.mark.parametrize("name", ["class-1", "class-2", "class-3", "class-4", "lecture"])
def test_a_deck_fills_a_class_and_tells_the_lecturer_what_to_say(name):
    slides = DECKS[name].slides
    assert 25 <= len(slides) + 1 <= 45  # with the title slide
    assert 75 <= sum(slide.minutes for slide in slides) <= 90
    assert [s.title for s in slides if not (s.notes and s.minutes)] == []
    assert [s.title for s in slides if s.prediction and not s.wrong] == []
    asked = [slide.identifier for slide in slides if slide.prediction or slide.activity]
    assert len(set(asked)) == len(asked) >= 6


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.path.stem)
def test_each_prediction_has_options_and_in_a_class_it_is_put_to_the_vote(lesson):
    prose = [cell.source for cell in lesson.notebook.cells if cell.cell_type == "markdown"]
    predictions = [prediction for text in prose for prediction in predictions_in(text)]
    assert len(predictions) == "".join(prose).count("> **Predict.**")
    assert [p.question for p in predictions if not 2 <= len(p.options) <= 4] == []
    voted = {slide.prediction for slide in slides_of(lesson)} - {None}
    assert voted == (set(predictions) if lesson.class_number else set())
