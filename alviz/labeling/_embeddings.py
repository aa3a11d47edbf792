"""A session's encoder, and the embeddings of its texts, which may arrive after labelling begins."""

from collections.abc import Generator
from typing import Any, NamedTuple

from tqdm import tqdm

from alviz.datasets._corpus import Corpus, own_vectorizer, splitting_of
from alviz.datasets._embeddings import DEFAULT_ENCODER, Encoder, Vectors, find_encoder
from alviz.datasets._encoder_files import EncoderError, needs_download
from alviz.datasets._named import catalogue
from alviz.datasets._table import Table
from alviz.labeling._answer_log import AnswerLog
from alviz.labeling._journal import Record

SEMANTIC = "SemanticGRADS"  # the type of the one word model that reads embeddings


class Meanings(NamedTuple):
    """An encoder, and its embedding of every text."""

    encoder: Encoder
    vectors: Vectors

    @property
    def key(self) -> Any:
        """What the vectors depend on, besides the texts."""
        return self.encoder.name, self.encoder.function


def wants_encoder(data: Table | Corpus) -> bool:
    """Tell whether data gets an encoder by default.

    Not so the corpora of the lessons and the papers, which are the named ones that keep the first
    way of splitting words, nor word counts or texts that come with their own vectoriser.
    """
    if isinstance(data, Table) or own_vectorizer(data) is not None:
        return False
    return data.name not in catalogue.CORPORA or splitting_of(data) > 1


class Embeddings:
    """Finds the encoder that the settings name, and embeds the texts with it."""

    def __init__(self, log: AnswerLog, notices: list[str], *, is_later: bool) -> None:
        self._log = log
        self.notices = notices  # it is told here if an encoder cannot be had
        self.is_strict = False  # whether that is an error; on opening it is not
        self.is_later = is_later  # someone else runs `steps`; else texts are embedded when needed
        self.is_used = True  # unless the learner has features of the user's own
        self._passed: dict[str, Encoder] = {}  # a function cannot be found again by its name
        self._failed: set[str] = set()
        self._made: Meanings | None = None

    def setting(self, encoder: Any) -> Record:
        """Return the setting that records an encoder."""
        if encoder is None or encoder is False:
            return {"encoder": None}
        try:
            found = find_encoder(DEFAULT_ENCODER if encoder is True else encoder)
        except EncoderError as error:
            self._give_up(error, is_strict=self.is_strict)
            return {} if self._log.is_resumed else {"encoder": None}
        if self._made and self._made.encoder.function is not found.function:
            self.release()  # two functions may have one name
        self._passed[found.name] = found
        self._failed.discard(found.name)
        return {"encoder": found.name}

    @property
    def is_waiting(self) -> bool:
        """Whether the model is on words alone until `steps` has run."""
        return self._lacking(self._log.settings) is not None

    def meanings(self, settings: Record) -> Meanings | None:
        """Return what a model with these settings can use now."""
        if not self.is_later:
            self.complete(settings, is_strict=self.is_strict)
        made = self._made
        return made if made and made.encoder.name == self._wanted(settings) else None

    def complete(self, settings: Record, *, is_strict: bool = False) -> None:
        """Embed what is left at once. If that takes long, a progress bar shows."""
        if self._lacking(settings) is not None:
            layout = "Reading the texts: {percentage:3.0f}% {bar} {remaining}"
            with tqdm(total=1.0, delay=2, leave=False, bar_format=layout) as bar:
                for share in self._embedding(settings, is_strict=is_strict):
                    bar.update(share - bar.n)

    def steps(self) -> Generator[float, None, None]:
        """Embed the texts, yielding the share done. If it is abandoned, that share stays cached."""
        return self._embedding(self._log.settings, is_strict=False)

    def release(self) -> None:
        """Let go of the vectors, which the cache still holds."""
        self._made = None

    def _wanted(self, settings: Record) -> str | None:
        is_read = self.is_used and settings.get("model", {}).get("type", SEMANTIC) == SEMANTIC
        return settings.get("encoder") if is_read else None

    def _lacking(self, settings: Record) -> str | None:
        name, made = self._wanted(settings), self._made
        return None if name in self._failed or (made and made.encoder.name == name) else name

    def _embedding(self, settings: Record, *, is_strict: bool) -> Generator[float, None, None]:
        log = self._log
        if (name := self._lacking(settings)) is None or not isinstance(log.data, Corpus):
            return
        try:
            encoder = self._passed.get(name) or _stored_encoder(name)
            self._made = Meanings(encoder, (yield from encoder.embedding(log.data.texts)))
        except EncoderError as error:
            self._give_up(error, is_strict=is_strict)
            self._failed.add(name)
            # A resumed journal keeps its encoder for the next sitting. A new one never had it.
            if not log.is_resumed and not log.is_closed:
                log.write({"event": "settings", "settings": {"encoder": None}})

    def _give_up(self, error: EncoderError, *, is_strict: bool) -> None:
        if is_strict:
            raise error
        span = "In this sitting" if self._log.is_resumed else "In this session"
        self.notices.append(f"{error} {span} the model learns from words alone.")


def _stored_encoder(name: str) -> Encoder:
    """Find a journal's encoder. The journal may be a stranger's, so it orders no download."""
    if name != DEFAULT_ENCODER and needs_download(name):
        raise EncoderError(f"The journal's encoder is not here. To get it, pass encoder={name!r}.")
    return find_encoder(name)
