"""``alviz select``: print the rows of a file to label next, as CSV."""

import argparse
import re
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from alviz._checks import Ints
    from alviz.datasets._corpus import Corpus
    from alviz.datasets._reading.source import Source
    from alviz.datasets._table import Table

_LOADER_OPTIONS = (
    *("label", "missing_label", "text", "features", "categorical", "index", "stop_words"),
    *("scale", "sheet", "header", "separator", "decimal", "encoding"),
)
_QUOTED = r"'[^']*'"


def register(subparsers: Any) -> None:
    """Add the subcommand."""
    parser = subparsers.add_parser(
        "select",
        help="print the rows of a file to label next",
        description="Print the rows to label next, as CSV: each one's line in the file, then its "
        "cells. Rows that have a label already count, so fill these in and run it again.",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="CSV, TSV, xlsx, JSON Lines, Parquet or a folder of texts")
    add("--batch-size", type=int, default=10, metavar="N", help="how many rows (default: 10)")
    add("--strategy", default="matrix", metavar="NAME", help="such as margin (default: matrix)")
    add("--seed", type=int, default=0, metavar="N", help="for random choices (default: 0)")
    add("--output", "-o", type=Path, metavar="NEW.csv", help="write a new file that Excel can open")

    add = parser.add_argument_group("columns, where they are not found by themselves").add_argument
    several = {"metavar": "COLUMN", "action": "append"}
    add("--label", metavar="COLUMN", help="holds the labels")
    add("--no-label", dest="label", action="store_const", const=False, help="none does")
    add("--missing-label", metavar="VALUE", help="means unlabelled, as an empty cell does")
    add("--text", **several, help="holds the texts; repeat it to join several")
    add("--features", **several, help="choose by this column; repeat it for each")
    add("--categorical", **several, help="holds categories, even if they look like numbers")
    add("--index", metavar="COLUMN", help="names the rows")
    add("--no-scale", dest="scale", action="store_const", const=False, help="keep numbers' units")
    add(
        "--stop-words", metavar="WORDS", help="default, english, none, or words with commas between"
    )

    add = parser.add_argument_group("the file's format, where it is not recognised").add_argument
    add("--sheet", metavar="NAME")
    add("--header", type=int, metavar="LINE", help="the line of the column names, from 1")
    add("--no-header", dest="header", action="store_const", const=False, help="there is none")
    add("--separator", metavar="CHARACTER", help=r"between cells; \t is a tab")
    add("--decimal", choices=(".", ","), metavar="SIGN", help="a point or a comma")
    add("--encoding", metavar="CODEC")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    import numpy as np

    from alviz._checks import check_int
    from alviz._export import to_csv
    from alviz._labels import is_missing
    from alviz.datasets._load_data import load_data
    from alviz.labeling._rows import Rows
    from alviz.strategies._resolve import as_strategy

    size = check_int(options.batch_size, "--batch-size", low=1)
    seed = check_int(options.seed, "--seed")
    strategy = as_strategy(options.strategy)
    if options.output is not None and options.output.expanduser().exists():  # it may hold labels
        raise ValueError(f"--output {options.output} exists already. Choose a new file name.")
    if options.output is not None and not options.output.expanduser().parent.is_dir():
        raise ValueError(f"--output {options.output} is in a folder that does not exist.")
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # the summary says it
            data, source = load_data(options.file, **_loader_options(options))
    except ValueError as error:
        raise ValueError(_with_flags(str(error))) from error
    print(_with_flags(data.summary), file=sys.stderr, flush=True)

    rows, y = Rows(data), np.full(len(data), None) if data.y is None else data.y
    is_open = is_missing(y)
    if not (is_open & rows.is_askable).any():
        raise ValueError(
            "Every row has a label already, or is an empty or repeated text. Name the mark for "
            "unlabelled with --missing-label, or pass --no-label to choose among all rows."
        )
    learner = rows.default_learner()
    chosen, remarks = rows.choose(strategy, y, is_open, size, learner=learner, seed=seed)
    done = f"Chose {len(chosen):,} of {is_open.sum():,} unlabelled rows by {options.strategy}."
    print(*remarks, done, sep="\n", file=sys.stderr, flush=True)

    text = to_csv(_findable(data, source, chosen), options.output)
    if options.output is None:  # as bytes: UTF-8 and CSV's line ends, whatever the console's are
        sys.stdout.buffer.write(text.encode(errors="replace"))
        sys.stdout.buffer.flush()
    return 0


def _loader_options(options: argparse.Namespace) -> dict[str, Any]:
    given = {n: value for n in _LOADER_OPTIONS if (value := getattr(options, n)) is not None}
    if given.get("separator") == r"\t":
        given["separator"] = "\t"
    if (words := given.get("stop_words")) not in (None, "default", "english"):
        given["stop_words"] = None if words == "none" else [w.strip() for w in words.split(",")]
    return given


def _with_flags(message: str) -> str:
    """Reword the loaders' advice, such as label='x', for the command line."""

    def reword(match: re.Match[str]) -> str:
        name, value = match[1].replace("_", "-"), match[2] or ""
        if value == "False":
            return f"--no-{name}"
        return (
            " ".join(f"--{name} {each}" for each in re.findall(rf"{_QUOTED}|-?\d+", value))
            or f"--{name}"
        )

    value = rf"False|-?\d+|\[\.\.\.\]|{_QUOTED}|\[(?:(?:{_QUOTED})(?:, )?)+\]"
    reworded = re.sub(rf"\b({'|'.join(_LOADER_OPTIONS)})=({value})?", reword, message)
    return reworded.replace("another, or False", "another, or --no-label").replace(
        "see .stop_words", "see --stop-words"
    )


def _findable(data: "Table | Corpus", source: "Source | None", rows: "Ints") -> "pd.DataFrame":
    """Return the rows as the file has them, behind their line or else their number from 1."""
    import pandas as pd

    from alviz.datasets._reading.layout import unique_title
    from alviz.datasets._table import Table

    if source is not None:
        frame = source.frame.iloc[rows]
    elif isinstance(data, Table):
        frame = data.frame.iloc[rows]
    else:
        frame = pd.DataFrame({"text": [data.texts[row] for row in rows]}, data.index[rows])
    title, places = "row", (rows + 1).tolist()
    if source is not None and source.lines:
        title, places = "line", [source.lines[row] for row in rows]
        if source.sheet_rows is not None:
            numbers = [source.sheet_rows[row] for row in rows]
            frame = frame.copy()
            frame.insert(0, unique_title("sheet_row", set(frame.columns)), numbers)
    elif source is None and frame.index.dtype.kind not in "iu":
        title, places = "file", frame.index.tolist()
    elif source is not None and frame.index.name not in (None, *frame.columns):  # Parquet's own
        frame = frame.reset_index()
    return frame.set_axis(pd.Index(places, name=unique_title(title, set(frame.columns))))
