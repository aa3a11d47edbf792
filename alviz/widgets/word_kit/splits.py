"""Repeating a simulation on seeded splits of a corpus, with finished splits kept on disk.

The files are only a cache: losing them loses nothing but time.
"""

import contextlib
import hashlib
import json
import uuid
from collections.abc import Callable, Collection, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from alviz._cache import cache_folder
from alviz.datasets._corpus import Corpus, own_vectorizer, splitting_of
from alviz.dual._split import Split
from alviz.labeling._fingerprint import fingerprint

Arrays: TypeAlias = dict[str, NDArray[Any]]
# The share of a split that is done, now and then with all its arrays so far. So is the last one.
Steps: TypeAlias = Iterator[tuple[float, Arrays | None]]

_MAX_FILES = 2000


def over_splits(
    corpus: Corpus,
    seeds: range,
    *,
    settings: dict[str, Any],
    names: Collection[str],
    simulate: Callable[[Split, Arrays], Steps],
    show: Callable[[list[Arrays]], None],
    max_words: int = 1500,
) -> Iterator[tuple[float, str]]:
    """Get the named arrays of every split, and yield the share that is done and what is going on.

    ``settings`` is all that the arrays depend on, besides the corpus and the seed. ``simulate``
    is given a split with the arrays that the cache has for it, and adds the others. ``show`` is
    given the splits so far. It sees the first split grow, but a later one only when it is whole,
    because curves must be compared on the same splits.
    """

    def wanted(arrays: Arrays) -> Arrays:
        return {name: arrays[name] for name in names if name in arrays}

    key = _key(corpus, settings | {"max_words": max_words})
    finished: list[Arrays] = []
    for done, seed in enumerate(seeds):
        file = None if key is None else _folder() / f"{key}-{seed}.npz"
        arrays = _load(file) if file else {}
        if len(wanted(arrays)) < len(names):
            if finished:
                show(list(finished))
            doing = f"Split {done + 1} of {len(seeds)}"
            yield done / len(seeds), doing
            steps = simulate(Split.of(corpus, max_words=max_words, random_state=seed), arrays)
            for share, so_far in steps:
                arrays = so_far or arrays
                if so_far and not finished:
                    show([wanted(so_far)])
                yield (done + share) / len(seeds), doing
            if file:
                _store(file, arrays)
        finished.append(wanted(arrays))
    show(finished)


def _key(corpus: Corpus, settings: dict[str, Any]) -> str | None:
    """Return what identifies a result; None for a user's vectoriser, which may be any code."""
    if own_vectorizer(corpus) is not None:
        return None
    labels = repr(None if corpus.y is None else corpus.y.tolist())
    reading = corpus.stop_words, splitting_of(corpus)
    described = json.dumps([_version(), reading, settings], sort_keys=True)
    return hashlib.sha256((fingerprint(corpus.texts) + labels + described).encode()).hexdigest()


def _load(file: Path) -> Arrays:
    """Return the stored arrays, or none if the file is missing or damaged."""
    # Damage is reported in many ways: by zlib, by zipfile and by NumPy's reader of headers.
    with contextlib.suppress(Exception), file.open("rb") as stream, np.load(stream) as arrays:
        return dict(arrays)
    return {}


def _store(file: Path, arrays: dict[str, Any]) -> None:
    """Store the arrays if the disk allows, and drop the oldest results."""
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_stem(uuid.uuid4().hex)
        np.savez_compressed(unfinished, **arrays)
        unfinished.replace(file)
        if len(files := list(file.parent.glob("*.npz"))) > _MAX_FILES:
            for old in sorted(files, key=lambda file: file.stat().st_mtime)[: _MAX_FILES // 10]:
                old.unlink()


def _folder() -> Path:
    return cache_folder("runs")


@cache
def _version() -> str:
    """Name alviz's code by its text, since an install from git changes without a new number."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[2].rglob("*.py")):
        digest.update(path.read_bytes())
    return " ".join([digest.hexdigest(), *map(metadata.version, ("numpy", "scikit-learn"))])
