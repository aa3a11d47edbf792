"""Under a cap that the system enforces, work either fits or is refused before it starts."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from alviz.datasets import Corpus, _text
from alviz.datasets._fitting import FittedFeatures

CAPPED = """
import resource, sys
import psutil
from sklearn.feature_extraction.text import TfidfVectorizer
from alviz import load_corpus, load_table
from alviz.datasets._fitting import FittedFeatures

def phrases():
    corpus = load_corpus("texts.csv", vectorizer=TfidfVectorizer(ngram_range=(1, 2)))
    FittedFeatures(corpus)

def attempt(work, megabytes):
    cap = psutil.Process().memory_info().data + megabytes * 10**6
    resource.setrlimit(resource.RLIMIT_DATA, (cap, resource.RLIM_INFINITY))
    try:
        work()
    except ValueError as error:
        assert "of memory" in str(error), error
        return "refused"
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (resource.RLIM_INFINITY,) * 2)
    return "done"

load_table("small.csv"), load_corpus("small.csv")  # so that their libraries are loaded
work = {
    "numbers": lambda: load_table("numbers.csv"),
    "texts": lambda: load_corpus("texts.csv"),
    "phrases": phrases,
}[sys.argv[1]]
# The room grows until the work is let through. If that is too early, MemoryError ends the script.
for megabytes in (2, 4, 6, 9, 13, 18, 25, 35, 50, 70, 100, 140, 200):
    if attempt(work, megabytes) == "done":
        sys.exit(print(megabytes))
"""


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_DATA")
@pytest.mark.parametrize("work", ["numbers", "texts", "phrases"])
def test_work_is_refused_until_it_fits(tmp_path, work):
    rng = np.random.default_rng(0)
    (tmp_path / "small.csv").write_text("text,n\nné ça va,1\nb c d,5\n", encoding="utf-8")
    pd.DataFrame(rng.normal(size=(10_000, 20))).to_csv(tmp_path / "numbers.csv", index=False)
    # An emoji makes Python hold each character of its text in four bytes.
    words = np.array([f"word{n}" for n in range(2000)])
    texts = [" ".join(row) + " 😀" for row in rng.choice(words, (2500, 100))]
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "texts.csv", index=False)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, work], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 9


def test_a_users_vectoriser_keeps_to_the_limit_on_words(monkeypatch):
    monkeypatch.setattr(_text, "MAX_VOCABULARY", 4)
    corpus = Corpus(["one two three"], vectorizer=TfidfVectorizer(ngram_range=(1, 2)))
    with pytest.raises(ValueError, match=r"5 words, over the limit of 4.*min_df"):
        FittedFeatures(corpus)
