"""Files as a saved oracle page hands them in, for the tests and the benchmark."""

import json

import alviz
from alviz.dual._catalogue import describe_model
from alviz.dual._split import Split
from alviz.labeling._fingerprint import fingerprint


def page_file(corpus, seed=0):
    """Return a file with no name and no answers yet."""
    split = Split.of(corpus, random_state=seed)
    start = alviz.simulate_dual(corpus, n_queries=0, random_state=seed).starting_words
    settings = {
        "classes": split.classes.tolist(),
        "seed": seed,
        "test_rows": split.test_rows.tolist(),
        "use_labels": False,
        "max_words": 1500,
        "starting_words": [list(pair) for pair in start],
        "model": describe_model(alviz.GRADS(), split.classes),
        "word_cost": 0.2,
    }
    about = {"corpus": corpus.name, "fingerprint": fingerprint(corpus.texts)}
    return {"format": "alviz-answers", "version": 1, "settings": settings} | about


def hand_in(path, file, name, answers, **changes):
    """Write one student's answers, given as a mapping from word to label."""
    told = [{"word": w, "label": label, "scheme": "certainty"} for w, label in answers.items()]
    path.parent.mkdir(parents=True, exist_ok=True)
    content = file | {"name": name, "id": path.name, "answers": told} | changes
    path.write_text(json.dumps(content), encoding="utf-8")
