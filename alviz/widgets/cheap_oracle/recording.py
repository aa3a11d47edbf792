"""A language model's answers to the banking questions of six kinds, recorded once.

``make answers`` asks the model again and rewrites ``recording.npz``, which holds no question.
Beside ``version``, the ``model``, the ``prompt`` and the ``classes``, it has, for each question,

- ``rows``: its row in ``load_corpus("banking")``;
- ``answers``: the class that the model named, as a position in ``classes``;
- ``confidence``: the probability that the model gave to that answer, among the six.
"""

from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from alviz.datasets._load_corpus import load_corpus
from alviz.widgets.query_playground.real_data import EXCERPTS

FILE = Path(__file__).with_name("recording.npz")
VERSION = 1
MODEL = "google/flan-t5-base"
PROMPT = 'A customer writes to a bank: "{text}"\nWhat is this message about?\nOPTIONS:\n{options}'
_BATCH_SIZE = 16


def bank_questions() -> pd.DataFrame:
    """Return the 797 questions to a bank that class 4 uses, with a language model's answers.

    They are six of the kinds in ``load_corpus("banking")``, which is downloaded once. The columns
    are the "question", its "kind" as the data set's authors labelled it, the "model label" that
    google/flan-t5-base gave when it was shown no examples, and that model's "confidence".
    """
    corpus = load_corpus("banking")
    with np.load(FILE) as file:
        rows = file["rows"]
        columns = {
            "question": [" ".join(corpus.texts[row].split()) for row in rows],
            "kind": [kind.replace("_", " ") for kind in np.asarray(corpus.y)[rows]],
            "model label": file["classes"][file["answers"]],
            "confidence": file["confidence"].astype(float),
        }
    return pd.DataFrame(columns, pd.Index(rows.astype(int), name="row")).sort_index()


def record() -> None:
    """Ask the model about every question, with no examples, and rewrite the file."""
    corpus, kinds = load_corpus("banking"), sorted(EXCERPTS["banking"].classes)
    classes = [kind.replace("_", " ") for kind in kinds]
    rows = np.flatnonzero(np.isin(np.asarray(corpus.y), kinds))
    rows = np.array(sorted(rows, key=lambda row: len(corpus.texts[row])))  # for less padding
    options = "\n".join(f"- {name}" for name in classes)
    prompts = [PROMPT.format(text=corpus.texts[row].strip(), options=options) for row in rows]
    answers, confidence = zip(*_ask(prompts, classes), strict=True)
    np.savez_compressed(
        FILE,
        version=VERSION,
        model=MODEL,
        prompt=PROMPT,
        classes=classes,
        rows=rows.astype(np.int16),
        answers=np.array(answers, dtype=np.int8),
        confidence=np.array(confidence, dtype=np.float32),
    )


def _ask(prompts: list[str], classes: list[str]) -> list[tuple[int, float]]:
    """Return each prompt's answer and its probability. The model may write only a class's name."""
    transformers = import_module("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    names = tokenizer(classes).input_ids

    def next_tokens(_: int, so_far: Any) -> list[int]:
        written = so_far.tolist()[1:]  # after the decoder's start
        open_names = [name for name in names if name[: len(written)] == written != name]
        return [name[len(written)] for name in open_names] or [tokenizer.pad_token_id]

    found: list[tuple[int, float]] = []
    for start in tqdm(range(0, len(prompts), _BATCH_SIZE)):
        reply = model.generate(
            **tokenizer(prompts[start : start + _BATCH_SIZE], padding=True, return_tensors="pt"),
            prefix_allowed_tokens_fn=next_tokens,
            max_new_tokens=max(map(len, names)),
            output_scores=True,
            return_dict_in_generate=True,
        )
        logs = model.compute_transition_scores(reply.sequences, reply.scores, normalize_logits=True)
        written = tokenizer.batch_decode(reply.sequences, skip_special_tokens=True)
        found += zip(map(classes.index, written), logs.sum(dim=1).exp().tolist(), strict=True)
    return found


if __name__ == "__main__":
    record()
