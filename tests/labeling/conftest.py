import os

import pytest

from tests.dual.conftest import (
    answer,  # noqa: F401
    pets,  # noqa: F401
    topic_corpus,  # noqa: F401
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "labels.jsonl"


@pytest.fixture(autouse=True)
def quick_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
