"""What counts as a word, in any language, and where a word stands in a text."""

import functools
import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

StopWords: TypeAlias = str | Iterable[str] | None

# scikit-learn's list drops these, although they turn a sentence round or name its topic.
_MEANINGFUL = """
    against cannot cant couldnt except hasnt neither never no nobody none noone nor not nothing
    nowhere without amount back bill bottom call computer cry describe detail empty fill fire
    front full interest mill move name serious side sincere system thick thin top
"""
_LEFTOVERS = {"ll", "ve", "did", "does"}  # the list has "do"; "we'll" and "we've" leave the rest
_STOP_LISTS = {
    "default": frozenset(ENGLISH_STOP_WORDS - set(_MEANINGFUL.split()) | _LEFTOVERS),
    "english": frozenset(ENGLISH_STOP_WORDS),
}

# Unlike re's, regex's \w takes in combining marks, such as the vowels of Hindi and Thai.
_TOKEN = regex.compile(
    r"""(?P<unspaced>[\p{Han}\p{Hiragana}][\p{Han}\p{Hiragana}\p{M}]*)
    | \p{Katakana}[\p{Katakana}\p{M}ーｰﾞﾟ]*
    | [\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{M}\p{Cf}]]
      [\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Variation_Selector}]]* (?:(?<=[nN])['’][tT]\b)?""",
    regex.VERBOSE | regex.VERSION1,
)
_ASCII_TOKEN = re.compile(r"\w\w+(?:(?<=n)'t\b)?|\bn't\b")  # the same words, ten times faster
_WHOLE_WORD_ALONE = regex.compile(r"[\p{Hangul}]")
_CHARACTER = regex.compile(r"\X")

# The ways of splitting a text into words. Journals and pipelines store these numbers, so a change
# to the words of a text needs a new one. 1 is `split_words`; 2 is that of `plain_text`.
SPLITTINGS = (1, 2)

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#x[0-9a-f]{1,6}|\w+);", re.IGNORECASE)
_MARKUP = re.compile(
    r"""<(script|style)\b[^<>]*>[^<]*</\1> | <!--[^<>]*--> | <!doctype[^<>]*>
    | </?[a-z][a-z0-9:]* (?:\s[^<>=]*=[^<>]*|\s*/?) >
    | \b(?:https?://|www\.)[!#-;=?-~]+
    | \x1b\[[0-9;]*m  # a terminal's colours""",
    re.IGNORECASE | re.VERBOSE,
)
# Soft hyphens, marks of direction and the like. The zero-width space and the joiner within an emoji
# stay. U+0640 only stretches an Arabic word.
_INVISIBLE = regex.compile(
    r"(?!\u200b|\u200d\p{So})[\p{Cf}\p{Variation_Selector}\u0640]",
)
# Ligatures, and the wide, narrow, joined and bold forms of letters.
_STYLED = re.compile("[\ufb00-\ufdff\ufe70-\uffef\U0001d400-\U0001d7ff]+")
_OPTIONAL_MARKS = regex.compile(r"(?<=[\p{Arabic}\p{Hebrew}\p{Greek}])\p{Mn}+")
_MAX_SEARCHED = 500_000  # characters; a page shows hundreds of words, and a text may be a book
_PASSAGE = regex.compile(r"(?s).{1,2000}\S*")


def normalise(word: str) -> str:
    """Return a word as the vocabulary spells it."""
    return unicodedata.normalize("NFC", word.replace("İ", "i").lower()).replace("’", "'")


def split_words(text: str) -> list[str]:
    """Return the words of a text, in lower case.

    A word is two or more letters or digits, with its "n't" if it has one. Chinese and Japanese
    put no spaces between words, so there each pair of neighbouring characters counts as one.
    """
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    return [word for word, _, _ in locate_words(text)]


def locate_words(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each word with its start and end in the text."""
    for match in _TOKEN.finditer(text):
        if match["unspaced"]:
            spans = [character.span() for character in _CHARACTER.finditer(text, *match.span())]
            for (start, _), (_, end) in zip(spans, spans[1:] or spans, strict=False):
                yield normalise(text[start:end]), start, end
        elif len(word := normalise(match[0])) > 1 or _WHOLE_WORD_ALONE.match(word):
            yield word, match.start(), match.end()


def without_markup(text: str) -> str:
    """Return what a reader sees: entities decoded, and no tags, links or invisible characters."""
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    if any(sign in text for sign in ("<", "://", "www.", "\x1b")):  # far quicker than a search
        text = _MARKUP.sub(" ", text)
    return text if text.isascii() else _INVISIBLE.sub("", text)


def one_spelling(text: str) -> str:
    """Return text in lower case, without what differs between writings of the same word."""
    if text.isascii():
        return text.lower()
    text = _STYLED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), _INVISIBLE.sub("", text))
    text = normalise(_OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", normalise(text))))
    # In capitals these letters are I and SS, which do not tell which was meant.
    return text.replace("ı", "i").replace("ß", "ss")


def plain_text(text: str, splitting: int) -> str:
    """Return the text in which words are looked for."""
    return text if splitting == 1 else one_spelling(without_markup(text))


@functools.lru_cache(maxsize=1024)
def is_one_word(term: str) -> bool:
    """Tell a word from a term that `split_words` never gives: "😡", "wi-fi" or "not working"."""
    return split_words(term) == [term]


@functools.lru_cache(maxsize=1024)
def term_pattern(term: str) -> "regex.Pattern[str]":
    """Return the pattern that finds a term, though not as a part of a longer word."""
    letter = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Variation_Selector}\p{Cf}]]"
    edge = rf"(?!(?<={letter}){letter})"
    body = r"\s+".join(map(regex.escape, term.split()))
    body = body.replace("'", "['’]").replace(r"\-", "[-‐‑]")
    return regex.compile(edge + body + edge, regex.IGNORECASE | regex.VERSION1)


def stop_list(stop_words: StopWords) -> frozenset[str]:
    """Return the words that "default", "english", None or the user's own list stands for."""
    if stop_words is None:
        return frozenset()
    if isinstance(stop_words, str):
        if stop_words in _STOP_LISTS:
            return _STOP_LISTS[stop_words]
    elif isinstance(stop_words, Iterable):
        words = list(stop_words)
        if all(isinstance(word, str) for word in words):
            return frozenset(normalise(word.strip()) for word in words)
    raise ValueError(
        f"stop_words must be 'default', 'english', None or a list of words, not {stop_words!r}. "
        "For another language, give its words as a list."
    )


def snippet(text: str, word: str, width: int = 60) -> tuple[str, str, str] | None:
    """Find a vocabulary word in raw text: return (before, the word as written, after) or None.

    Before and after hold up to width characters each, on one line, plus "…" where they are cut.
    """
    word = normalise(word)
    # A vocabulary from the first way of splitting may hold a piece of the markup.
    for shown in without_markup(text[:_MAX_SEARCHED]), text:
        if span := _span_of(shown[:_MAX_SEARCHED], word):
            return _around(shown, span, width)
    return None


def _around(text: str, span: tuple[int, int], width: int) -> tuple[str, str, str]:
    reach = 20 * width  # enough even where spaces align columns
    parts = text[max(0, span[0] - reach) : span[0]], text[span[1] : span[1] + reach]
    before, after = (regex.sub(r"\s+", " ", part) for part in parts)
    before, after = before.lstrip(), after.rstrip()
    return _shorten(before[::-1], width)[::-1], text[span[0] : span[1]], _shorten(after, width)


def _span_of(text: str, word: str) -> tuple[int, int] | None:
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
