"""Texts as embeddings: vectors of unit length that lie close together when meanings do."""

import hashlib
import os
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import wait
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import regex
from numpy.typing import NDArray

from alviz._cache import cache_folder
from alviz.datasets._encoder_files import EncoderError, encoder_files, in_background, pinned_name

Vectors: TypeAlias = NDArray[np.float32]

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
# Stored models were fitted to vectors that were made with these three numbers.
_STRETCH_TOKENS, _MAX_STRETCHES, _MAX_CHARACTERS = 126, 4, 20_000
_FUNCTION = "function:"
_ENGLISH_TOKEN_LETTERS = 3.2  # a token of English has 3.5 to 4, and one of other languages under 3
_TEXTS_AT_ONCE = 64  # for a function
_STEP_SECONDS = 0.1


@dataclass(frozen=True)
class Encoder:
    """Turns texts into embeddings. `find_encoder` makes one, and finds it again by its name."""

    name: str
    function: Callable[[list[str]], Any] | None = field(default=None, compare=False, repr=False)

    def __call__(self, texts: Iterable[str]) -> Vectors:
        """Return a row for each text, of unit length, or of zeros if the text is blank."""
        listed = list(texts)
        if not listed:
            return self([""])[:0]
        if self.function is None:
            vectors = np.array([_network(self.name).read(text) for text in listed])
        else:
            vectors = _checked(self.function(listed), len(listed))
        vectors[[not text.strip() for text in listed]] = 0
        return unit_rows(vectors)

    def __deepcopy__(self, _memo: Any) -> "Encoder":
        return self  # scikit-learn copies a model's settings, and a function may hold a network

    def knows(self, texts: Sequence[str]) -> bool:
        """Tell whether the texts are in the encoder's language. One that you chose is believed."""
        if self.name != DEFAULT_ENCODER:
            return True
        # Its tokenizer keeps English words whole, and cuts others into short pieces.
        starts = sorted(text[:300] for text in texts)[:: 1 + len(texts) // 200]
        words = regex.findall(r"\p{L}+", " ".join(starts))
        n_tokens = len(_network(self.name).tokens(" ".join(words))) - 2
        return sum(map(len, words)) >= _ENGLISH_TOKEN_LETTERS * n_tokens

    def embedding(self, texts: Sequence[str]) -> Generator[float, None, Vectors]:
        """Embed the texts in short steps, and yield the share that is done after each.

        A pretrained model's vectors are kept on disk, so an interrupted run loses nothing.
        """
        keys = [hashlib.sha256(_encoded(text)).digest() for text in texts]
        known = {} if self.function else _read_cache(self.name, keys)
        distinct = dict(zip(keys, texts, strict=True))
        waiting = [(key, text) for key, text in distinct.items() if key not in known]
        size = _TEXTS_AT_ONCE if self.function else 1
        if self.function is None:
            download = in_background(lambda: encoder_files(self.name))
            while wait([download], _STEP_SECONDS / 2).not_done:
                yield 0.0
            download.result()
        while waiting:
            new, pause = dict[bytes, Vectors](), time.monotonic() + _STEP_SECONDS
            while waiting and time.monotonic() < pause:
                some = dict(waiting[-size:])
                del waiting[-size:]
                new.update(zip(some, self(some.values()), strict=True))
            if self.function is None:
                _write_cache(self.name, new)
            known |= new
            yield len(known) / len(distinct)
        return np.array([known[key] for key in keys]) if keys else self([])


def find_encoder(encoder: Any = DEFAULT_ENCODER) -> Encoder:
    """Return the encoder that a model's name, a folder or a function stands for.

    This downloads nothing, and raises `EncoderError` within a few seconds if it cannot be had.
    """
    if isinstance(encoder, Encoder):
        return encoder
    if callable(encoder):
        named = encoder if hasattr(encoder, "__qualname__") else type(encoder)
        return Encoder(f"{_FUNCTION}{named.__module__}.{named.__qualname__}", encoder)
    if not isinstance(encoder, str | os.PathLike):
        raise ValueError(
            "encoder must be a model's name, a folder, a function from texts to vectors, or None, "
            f"not {encoder!r}."
        )
    if (source := os.fspath(encoder)).startswith(_FUNCTION):
        raise EncoderError(
            f"The encoder was the function {source.removeprefix(_FUNCTION)}, which cannot be "
            "stored. Pass it again as encoder=."
        )
    return Encoder(pinned_name(source))


def unit_rows(vectors: Vectors) -> Vectors:
    """Scale each row to length 1, and leave a row of zeros as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    lengths[lengths == 0] = 1
    scaled: Vectors = vectors / lengths[:, None]
    return scaled


class _Network:
    """A pretrained transformer, run on this machine."""

    def __init__(self, name: str) -> None:
        tokenizer, network = map(str, encoder_files(name))
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read on import
        try:
            import onnxruntime
            import tokenizers

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # more would count the host's cores on Binder
            self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
            self._tokenizer = tokenizers.Tokenizer.from_file(tokenizer).compile()
            self._inputs = [port.name for port in self._session.get_inputs()]
            self.read("A first text shows whether the two files work together.")
        except Exception as error:  # neither library has a class for its errors
            raise EncoderError(
                f"Could not run the encoder in {network}: {error}. "
                "Pass another encoder=, or None for words alone."
            ) from error

    def tokens(self, text: str) -> list[int]:
        """Return the numbers of a text's pieces, between a first and a last marker."""
        return self._tokenizer.encode(_encoded(text).decode(), padding=None, truncation=None).ids

    def read(self, text: str) -> Vectors:
        """Return the mean of the tokens' vectors, over a few evenly spread stretches of a text.

        Each stretch is run alone. A quantised network scales its numbers by the largest in the
        batch, so in a batch a text's vector would depend on the others.
        """
        tokens = self.tokens(text[:_MAX_CHARACTERS])
        first, body, last = tokens[:1], tokens[1:-1], tokens[1:][-1:]
        count = int(np.clip(round(len(body) / _STRETCH_TOKENS), 1, _MAX_STRETCHES))
        means = []
        for start in np.linspace(0, max(len(body) - _STRETCH_TOKENS, 0), count, dtype=int):
            ids = np.array([first + body[start : start + _STRETCH_TOKENS] + last], dtype=np.int64)
            feed = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            output = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
            means.append(np.atleast_2d(output[0]).mean(axis=0))
        mean: Vectors = np.mean(means, axis=0, dtype=np.float32)
        return mean


_network = lru_cache(maxsize=1)(_Network)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")  # half of a surrogate pair has no UTF-8 form


def _checked(vectors: Any, n_texts: int) -> Vectors:
    with suppress(TypeError, ValueError):
        array = np.array(vectors, dtype=np.float32)
        if array.ndim == 2 and len(array) == n_texts and array.size and np.isfinite(array).all():
            return array
    raise EncoderError(
        f"The encoder must return a row of finite numbers for each text, but for {n_texts} texts "
        f"it returned {vectors!r:.80}."
    )


def _read_cache(name: str, keys: list[bytes]) -> dict[bytes, Vectors]:
    rows = _in_cache(name, "SELECT key, vector FROM vectors WHERE key = ?", zip(keys, strict=True))
    return {key: np.frombuffer(vector, dtype=np.float32) for key, vector in rows}


def _write_cache(name: str, vectors: dict[bytes, Vectors]) -> None:
    rows = ((key, vector.tobytes()) for key, vector in vectors.items())
    _in_cache(name, "INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)


def _in_cache(name: str, statement: str, values: Iterable[tuple[bytes, ...]]) -> list[Any]:
    """Run a statement on an encoder's store of vectors. Its keys are hashes: it holds no text."""
    import sqlite3  # a browser's Python may lack it

    reading = f"{name} {_STRETCH_TOKENS} {_MAX_STRETCHES} {_MAX_CHARACTERS}"
    path = (
        cache_folder("embeddings") / f"{hashlib.sha256(_encoded(reading)).hexdigest()[:16]}.sqlite"
    )
    with suppress(OSError, sqlite3.Error):  # a cache that cannot be used costs only time
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=1)) as cache, cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            return [row for each in values for row in cache.execute(statement, each)]
    return []
