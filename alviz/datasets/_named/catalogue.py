"""The names of the data sets, and where the downloaded ones are kept."""

import os
from pathlib import Path

TOY_TABLES = ("moons", "blobs", "circles", "imbalanced", "outliers")
BUNDLED_TABLES = ("iris", "wine", "breast-cancer", "digits")
PAPER_TABLES = ("cleve", "crx", "flare", "german", "heart", "hepatitis", "pima")
TABLES = TOY_TABLES + BUNDLED_TABLES + PAPER_TABLES

# For each corpus, its classes and the file that holds each.
CORPUS_PARTS = {
    "movies": {"neg": "movies-neg", "pos": "movies-pos"},
    "ibm-mac": {"ibm": "comp.sys.ibm.pc.hardware", "mac": "comp.sys.mac.hardware"},
    "baseball-hockey": {"baseball": "rec.sport.baseball", "hockey": "rec.sport.hockey"},
    "med-space": {"med": "sci.med", "space": "sci.space"},
    "autos-motorcycles": {"autos": "rec.autos", "motorcycles": "rec.motorcycles"},
}
BUNDLED_CORPORA = ("reviews", "reviews-all")
PAPER_CORPORA = tuple(CORPUS_PARTS)
NEWSGROUPS = tuple(name for name in PAPER_CORPORA if name != "movies")
DOWNLOADED_CORPORA = (*PAPER_CORPORA, "banking")
CORPORA = BUNDLED_CORPORA + DOWNLOADED_CORPORA


def is_available(name: str) -> bool:
    """Tell whether name is a data set that loads without a download."""
    if name in PAPER_TABLES + DOWNLOADED_CORPORA:
        return is_stored(name) or (name in NEWSGROUPS and find_newsgroups_archive() is not None)
    return name in TABLES + CORPORA


def is_stored(name: str) -> bool:
    """Tell whether all the files of a downloaded set are here."""
    return all(map(find_stored, stored_files(name)))


def find_newsgroups_archive() -> Path | None:
    """Look in ALVIZ_DATA for the original archive, under any name that a browser gives it."""
    own = os.environ.get("ALVIZ_DATA")
    return min(Path(own).expanduser().glob("20news*bydate*.t*"), default=None) if own else None


def stored_files(name: str) -> list[str]:
    """Return the files of a downloaded set, relative to a data folder."""
    if name in PAPER_TABLES:
        return [f"uci/{name}.csv"]
    parts = CORPUS_PARTS[name].values() if name in CORPUS_PARTS else [name]
    return [f"text/{part}.jsonl.gz" for part in parts]


def cache_folder() -> Path:
    """Return the folder for downloads, inside scikit-learn's, without creating it."""
    home = os.environ.get("SCIKIT_LEARN_DATA") or "~/scikit_learn_data"
    return Path(home).expanduser() / "alviz" / "v1"


def find_stored(file: str) -> Path | None:
    """Look for a file in the folder named by ALVIZ_DATA, then among the downloads."""
    own = os.environ.get("ALVIZ_DATA")
    folders = [Path(own).expanduser(), cache_folder()] if own else [cache_folder()]
    return next((folder / file for folder in folders if (folder / file).is_file()), None)
