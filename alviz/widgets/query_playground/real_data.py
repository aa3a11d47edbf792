"""Tasks on real rows: the presets of digits and texts, and the user's own data."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.manifold import TSNE

from alviz._checks import Floats, Ints, Matrix
from alviz._labels import UNLABELED, encode, find_classes
from alviz._steps import finish
from alviz.datasets._corpus import Corpus
from alviz.datasets._embeddings import find_encoder
from alviz.datasets._fitting import FittedFeatures
from alviz.datasets._load_data import load_data
from alviz.datasets._load_table import load_table
from alviz.datasets._table import Table
from alviz.partition._kernels import copy_groups, median_tau
from alviz.plots._projection import project
from alviz.widgets.query_playground.task import GRID, LINE_GRID, MAX_POOL, NO_GRID, Task

MAX_TEST = 600
MAX_LETTERS = 240  # of a text, on screen
RARE_EVERY = 20  # in a search, one row in so many is of the class that is sought


@dataclass(frozen=True)
class Excerpt:
    """A part of a named data set. With a ``sought`` class, that one is rare among all the rest."""

    title: str
    source: str
    about: str
    classes: tuple[str, ...] = ()  # by default all
    sought: str = ""
    is_shortest: bool = False  # only the shortest texts


EXCERPTS = {
    "digits": Excerpt("Handwritten digits", "digits", "Digits of 8 × 8 pixels."),
    "reviews": Excerpt(
        "Short film reviews", "reviews", "Short film reviews, for or against.", is_shortest=True
    ),
    "rare-digit": Excerpt("Find the eights", "digits", "One digit in 20 is an 8.", sought="8"),
    "banking": Excerpt(
        "Questions to a bank",
        "banking",
        "Questions to a bank, of six kinds.",
        classes=(
            *("card_arrival", "card_not_working", "lost_or_stolen_card"),
            *("pending_transfer", "declined_transfer", "request_refund"),
        ),
    ),
    "rare-banking": Excerpt(
        "Find the refunds",
        "banking",
        "One question to a bank in 20 asks for a refund.",
        sought="request_refund",
    ),
}


@dataclass(frozen=True)
class Options:
    """The settings that shape a task."""

    n_points: int | None
    seed: int
    features: str = "words"  # this and the next are for texts
    free_labels: str = "examples"


def excerpt_task(name: str, options: Options) -> Task:
    """Return a preset's task."""
    excerpt, rng = EXCERPTS[name], np.random.default_rng(options.seed)
    source = load_data(excerpt.source)[0]
    labels = np.array([str(label) for label in np.asarray(source.y)], dtype=object)
    rows = rng.permutation(len(labels))
    if excerpt.classes:
        rows = rows[np.isin(labels[rows], excerpt.classes)]
    if isinstance(source, Corpus) and excerpt.is_shortest:
        lengths = np.array([len(text) for text in source.texts])
        rows = rows[lengths[rows] <= np.sort(lengths)[2 * MAX_POOL]]
    if excerpt.sought:
        labels[labels != excerpt.sought] = "other"
        others, rare = rows[labels[rows] == "other"], rows[labels[rows] != "other"]
        places = np.arange(0, 2 * MAX_POOL, RARE_EVERY - 1)
        rows = np.insert(others, places, rare[: len(places)])
        options = replace(options, n_points=options.n_points or MAX_POOL)
    if isinstance(source, Table):  # pixels share a unit, and scaling would blow up the corners
        source = load_table(excerpt.source, scale=False)
    task = _task(source, labels, rows, options, n_test=MAX_POOL)
    task = replace(task, name=excerpt.title, about=f"{excerpt.about} {task.about}")
    if isinstance(source, Table):
        task = replace(task, pictures=np.asarray(task.X, dtype=np.uint8), texts=[])
    return replace(task, is_search=bool(excerpt.sought))


def own_task(source: Table | Corpus, options: Options) -> Task:
    """Return a task on the user's data. A third of the rows, or up to 600, is kept for testing."""
    labels = np.empty(0) if source.y is None else source.y
    classes = find_classes(labels)
    if len(classes) < 2:
        raise ValueError(
            f"data needs true labels of two or more classes to sell, but has {len(classes)}. "
            "Name their column with alviz.load_table(source, label=...), or pass (X, y). "
            "To label rows yourself, use alviz.BatchLabeler."
        )
    known = np.flatnonzero(encode(labels, classes) != UNLABELED)
    rows = np.random.default_rng(options.seed).permutation(known)
    task = _task(source, labels, rows, options, MAX_TEST)
    about = f"{len(task.rows)} of the {len(labels):,} rows of {source.name} are the pool."
    return replace(task, about=f"{about} {task.about}".strip())


def _task(source: Table | Corpus, labels: Any, rows: Ints, options: Options, n_test: int) -> Task:
    """Return a task whose pool, and then whose test rows, come from the front of ``rows``."""
    classes, codes = find_classes(labels[rows]), np.full(len(labels), UNLABELED)
    codes[rows] = encode(labels[rows], classes)
    names = [str(label) for label in classes.tolist()]
    start, others, test = _split(rows, codes, options.n_points or 200, n_test)
    fitted = FittedFeatures(source, np.union1d(start, others), read_once=False)
    pool = np.r_[start, np.sort(others)]
    X, test_X = fitted.matrix(pool), fitted.matrix(test)
    if isinstance(source, Table):
        texts, unit, groups = [_line_of(source, row) for row in pool], "features", copy_groups(X)
    else:
        names = [name.replace("_", " ") for name in names]
        texts, unit = [source.texts[row] for row in pool], "words"
        of_names = sparse.csr_array(fitted.encoder.transform(names))
        # The pool is the same whichever labels are free, so it has no copy of a name either.
        groups = copy_groups(sparse.vstack([of_names, X], format="csr"))[len(names) :] - len(names)
        if options.free_labels == "names":  # as if they were rows after the data's last
            pool[: len(names)] = len(labels) + np.arange(len(names))
            codes, texts[: len(names)] = np.r_[codes, range(len(names))], names
            X = sparse.vstack([of_names, sparse.csr_array(X)[len(names) :]], format="csr")
        if options.features == "embeddings":
            X, test_X = _embedded(texts), _embedded([source.texts[row] for row in test])
            unit = "embedded features"
    # Of equal rows only one could be clicked.
    kept = np.union1d(range(len(start)), np.flatnonzero(groups == np.arange(len(pool))))
    kept = kept[np.argsort(pool[kept])]
    X, width = X[kept], X.shape[1]
    plane = project(X, source.feature_names if isinstance(source, Table) else None)
    if width > 2:
        plane = replace(plane, points=_map(X, plane.points))
        plane = replace(plane, axes=("only a map: similar points lie close together", ""))
    else:
        X, test_X = plane.points, plane.place(test_X)
    return Task(
        name=source.name,
        classes=names,
        X=X,
        points=plane.points,
        codes=codes[pool[kept]],
        rows=pool[kept],
        start=np.searchsorted(pool[kept], pool[: len(start)]),
        test_X=test_X,
        test_codes=codes[test],
        spans=plane.spans,
        axes=plane.axes,
        grid={1: LINE_GRID, 2: GRID}.get(width, NO_GRID),
        length_scale=0.5 * median_tau(X),
        about=f"The model learns from all {width:,} {unit}, not the map." if width > 2 else "",
        texts=[_shortened(texts[point]) for point in kept] if width > 2 else [],
        is_text=isinstance(source, Corpus),
    )


def _split(rows: Ints, codes: Ints, n_points: int, n_test: int) -> tuple[Ints, Ints, Ints]:
    """Return the first row of each class, the rest of the pool, and the test rows."""
    start = rows[np.unique(codes[rows], return_index=True)[1]]
    others = rows[~np.isin(rows, start)]
    n_unlabeled = min(n_points - len(start), 2 * len(others) // 3)
    if n_unlabeled < 1:
        raise ValueError(
            f"data has {len(start)} classes in {len(rows)} labelled rows, and n_points is "
            f"{n_points}. One row of each class is given free, which leaves none to choose from. "
            "Give more rows or fewer classes, or raise n_points."
        )
    return start, others[:n_unlabeled], others[n_unlabeled:][:n_test]


def _embedded(texts: list[str]) -> Floats:
    """Return the texts' embeddings, with few enough binary digits that a page stays small."""
    return np.asarray(np.rint(512 * finish(find_encoder().embedding(texts))) / 512, dtype=float)


def _map(X: Matrix, start: Floats) -> Floats:
    """Return places by t-SNE, which keeps neighbours together where a projection overlays them."""
    start = 1e-4 * start / (start.std() or 1)
    perplexity = min(20, (len(start) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, init=start, max_iter=400, random_state=0)
    return np.asarray(tsne.fit_transform(X), dtype=float)


def _line_of(table: Table, row: int) -> str:
    """Return a row's first few values, as the user wrote them."""
    values = [(each, each.values[row]) for each in table._features[:12]]
    return ", ".join(
        f"{each.name} {each.levels[int(value)] if each.levels else format(value, 'g')}"
        for each, value in values
        if not np.isnan(value)
    )


def _shortened(text: str) -> str:
    line = " ".join(text[: 2 * MAX_LETTERS].split())
    return line if len(line) <= MAX_LETTERS else f"{line[:MAX_LETTERS]}…"
