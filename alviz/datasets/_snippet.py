"""A word in its context."""

import regex

from alviz.datasets._words import (
    is_one_word,
    locate_words,
    normalise,
    one_spelling,
    term_pattern,
    without_markup,
)

_MAX_SEARCHED = 500_000  # characters; a page shows hundreds of words, and a text may be a book
_PASSAGE = regex.compile(r"(?s).{1,2000}\S*")


def snippet(text: str, word: str, width: int = 60) -> tuple[str, str, str] | None:
    """Find a vocabulary word in raw text: return (before, the word as written, after) or None.

    Before and after hold up to width characters each, on one line, plus "…" where they are cut.
    """
    word = normalise(word)
    # A vocabulary from the first way of splitting may hold a piece of the markup.
    for shown in without_markup(text[:_MAX_SEARCHED]), text:
        if span := _find(shown[:_MAX_SEARCHED], word):
            return _around(shown, span, width)
    return None


def _around(text: str, span: tuple[int, int], width: int) -> tuple[str, str, str]:
    reach = 20 * width  # enough even where spaces align columns
    parts = text[max(0, span[0] - reach) : span[0]], text[span[1] : span[1] + reach]
    before, after = (regex.sub(r"\s+", " ", part) for part in parts)
    before, after = before.lstrip(), after.rstrip()
    return _shorten(before[::-1], width)[::-1], text[span[0] : span[1]], _shorten(after, width)


def _find(text: str, word: str) -> tuple[int, int] | None:
    if not is_one_word(word):
        phrase = r"\W+".join(map(regex.escape, word.split()))  # as a user's vectoriser finds one
        match = term_pattern(word).search(text) or regex.search(rf"(?i)\b{phrase}\b", text)
        return match.span() if match and phrase else None
    word = one_spelling(word)
    for passage in _PASSAGE.finditer(text):
        if word in one_spelling(passage[0]):  # far quicker than cutting it into words
            for found, start, end in locate_words(passage[0]):
                if one_spelling(found) == word:
                    return passage.start() + start, passage.start() + end
    return None


def _shorten(text: str, width: int) -> str:
    """Cut at a space, unless that would lose more than half."""
    if len(text) <= width:
        return text
    space = text.rfind(" ", width // 2, width + 1)
    return text[: space if space > 0 else width] + "…"
