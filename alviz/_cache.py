"""Where alviz keeps what it can compute again."""

import os
from pathlib import Path

import platformdirs


def cache_folder(name: str) -> Path:
    """Return the folder of this name in the user's cache, or in ``ALVIZ_CACHE``."""
    return Path(os.environ.get("ALVIZ_CACHE") or platformdirs.user_cache_dir("alviz"), name)
