"""`alviz reproduce`: run a paper's experiments and print our tables beside the published ones."""

import argparse
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# Each study's module has reproduce(folder, *, quick, n_jobs), which returns Markdown.
STUDIES = {
    "guo": ("alviz.experiments._guo", "Guo (2010), Tables 1 to 3"),
    "sindhwani": ("alviz.experiments._sindhwani", "Sindhwani et al. (2009), Tables and Figures"),
}
# For the studies that have figures, a module with save_figures(folder).
FIGURES = {"sindhwani": "alviz.plots._sindhwani"}


def register(subparsers: Any) -> None:
    """Add the command."""
    parser = subparsers.add_parser(
        "reproduce",
        help="run a paper's experiments",
        description="Run a paper's experiments and print our tables beside the published ones. "
        "After an interruption, the same command resumes.",
    )
    titles = "; ".join(f"{name}: {title}" for name, (_, title) in STUDIES.items())
    parser.add_argument("study", choices=STUDIES, help=titles)
    parser.add_argument("--quick", action="store_true", help="a small part, in about a minute")
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FOLDER",
        help="for the results (default: STUDY-results); --quick uses its subfolder 'quick'",
    )
    parser.add_argument(
        "--corpus",
        action="append",
        metavar="PATH",
        help="sindhwani only: a labelled corpus, by path or name, in place of the paper's; "
        "may be repeated",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="processes; -1 is every core")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    """Run or resume the study, and print its tables."""
    if arguments.jobs == 0:
        raise ValueError("--jobs must be a number of processes, or -1 for every core, not 0.")
    if arguments.corpus and arguments.study != "sindhwani":
        raise ValueError(f"--corpus is for the study sindhwani, not {arguments.study}. Omit it.")
    options = {"corpora": arguments.corpus} if arguments.corpus else {}
    folder = (arguments.output or Path(f"{arguments.study}-results")).expanduser()
    if arguments.quick:
        folder /= "quick"
    study = importlib.import_module(STUDIES[arguments.study][0])
    try:
        with _workers(arguments.scheduler, arguments.jobs) as n_jobs:
            tables = study.reproduce(folder, quick=arguments.quick, n_jobs=n_jobs, **options)
    except KeyboardInterrupt:
        print(f"\nStopped. The same command resumes from {folder}.", file=sys.stderr)
        return 130
    (folder / "tables.md").write_text(tables, encoding="utf-8")
    print(tables, end="")
    if arguments.study in FIGURES:
        for path in importlib.import_module(FIGURES[arguments.study]).save_figures(folder):
            print(f"Wrote {path}", file=sys.stderr)
    print(f"\nThese tables and every run are in {folder}.", file=sys.stderr)
    return 0


@contextmanager
def _workers(scheduler: str | None, n_jobs: int | None) -> Iterator[int | None]:
    """Point joblib at the cluster, if there is one, and yield the number of jobs to ask for."""
    if scheduler is None:
        yield n_jobs
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError("--scheduler needs Dask: pip install distributed") from error
    try:
        client = Client(scheduler)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"--scheduler {scheduler} could not be reached ({error}). "
            "Give the address that `dask scheduler` prints."
        ) from error
    with client, parallel_config(backend="dask"):
        yield -1
