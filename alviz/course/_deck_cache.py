"""Decks kept ready to be presented. Finding one imports nothing heavy, so it opens at once."""

import hashlib
from pathlib import Path

from alviz._cache import cache_folder


def built_deck(name: str, notebooks: Path) -> Path:
    """Return the deck of a class, or "lecture", built anew if the lessons or alviz have changed."""
    package = Path(__file__).parents[1]
    code = [path for kind in ("py", "js", "css") for path in package.rglob(f"*.{kind}")]
    digest = hashlib.sha256()
    for source in sorted([*notebooks.glob("[0-9]*.ipynb"), *notebooks.glob("figures/*"), *code]):
        digest.update(source.read_bytes())
    stem = name if name == "lecture" else f"class-{name}"  # the room's log is named after it
    path = cache_folder("decks") / digest.hexdigest()[:16] / f"{stem}.html"
    if path.exists():
        return path

    from alviz.course._export import write_deck

    draft = path.with_name(f"{stem}-draft.html")
    # Only a whole deck is kept for the next time.
    return draft.replace(path) if write_deck(name, notebooks, draft) else draft
