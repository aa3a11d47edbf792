"""What a saved page needs to ask about words, and to learn from the answers, with no Python.

The page runs the paper's GRADS on the whole graph. The kernel among the words is a function of
X̃ᵀX̃, so the page gets the sparse X̃ and that function as a polynomial: far less than the kernel.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from alviz._checks import Floats, Matrix
from alviz._labels import UNLABELED
from alviz.dual._catalogue import describe_model
from alviz.dual._grads import GRADS, kernel_of
from alviz.dual._loop import Loop
from alviz.dual._policy import WORD
from alviz.dual._probit import ProbitGRADS
from alviz.dual._semantic import SemanticGRADS
from alviz.dual._simulate import Oracle, known_words
from alviz.dual._split import Split
from alviz.labeling._fingerprint import fingerprint
from alviz.labeling._labeling_session import LabelingSession
from alviz.papers.sindhwani2009 import inverse_root
from alviz.widgets.kit.scene import Scene
from alviz.widgets.labeling_kit.model import class_numbers
from alviz.widgets.word_oracle.model import contexts, has_truth, starting_words, steps_of

# These keep a page under 5 MB. The papers' corpora fit whole.
_MAX_WORDS, _MAX_EDGES, _MAX_TEST_ROWS = 1500, 350_000, 600
_RANKED_BY_VARIANCE = 200  # each costs a product with the kernel
_MAX_DEGREE = 200


def describe_game(session: LabelingSession) -> Scene:
    """Return what a saved page needs to go on asking about words, and to hand its answers in."""
    loop = _game_loop(session.learner.loop)
    split, classes = loop.split, list(session.classes)
    start = starting_words(loop)
    return _graph_and_orders(loop, has_oracle=has_truth(session.learner.split)) | {
        "start": start,
        "contexts": [contexts(split, word) for word in split.vocabulary],
        "answers": [
            {
                "word": split.columns[answer.text],
                "code": class_numbers(session, [answer.label])[0],
                "scheme": policy.word_scheme,
                "volunteered": answer.volunteered,
            }
            for answer, policy in steps_of(session)
            if answer.kind == WORD and answer.text in split.columns
        ],
        "isSameModel": split is session.learner.split
        and loop.model.get_params() == session.learner.loop.model.get_params(),
        "setup": {
            "corpus": session.data.name,
            "fingerprint": fingerprint(session.data.texts),
            "settings": {
                "classes": classes,
                "seed": split.seed,
                "test_rows": split.test_rows.tolist(),
                "use_labels": False,
                "max_words": split.max_words,
                "starting_words": [(word, classes[code]) for word, code in start],
                "model": describe_model(loop.model, split.classes),
                "word_cost": loop.policy.word_cost,
            },
        },
    }


def _game_loop(loop: Loop) -> Loop:
    """Return the loop that the page plays: GRADS from the same words, on a graph that fits."""
    split, edges = loop.split, loop.graph.X.nnz
    words = {split.text(node): code for node, code in loop.start.items() if loop.kind(node) == WORD}
    if len(split.vocabulary) > _MAX_WORDS or edges > _MAX_EDGES:
        shuffled = np.random.default_rng(0).permutation(split.train_rows)
        left_out = np.union1d(split.test_rows, shuffled[len(shuffled) * _MAX_EDGES // edges :])
        max_words = min(len(split.vocabulary), _MAX_WORDS)
        split = Split(
            split.corpus, split.classes, left_out, max_words, split.seed, truth=split.truth
        )
    # SemanticGRADS spreads words over the graph of ProbitGRADS.
    own = (ProbitGRADS() if isinstance(loop.model, SemanticGRADS) else loop.model).get_params()
    model = GRADS(**{name: own[name] for name in ("p", "mu", "min_gap") if name in own})
    start = {
        split.n_documents + split.columns[word]: code
        for word, code in words.items()
        if word in split.columns
    }
    return Loop(split, model, replace(loop.policy, interleave=0), start)


def _graph_and_orders(loop: Loop, *, has_oracle: bool) -> Scene:
    """Return the graph, the test rows and the orders of the schemes that read no labels."""
    split, graph = loop.split, loop.graph
    kernel = kernel_of(loop.model, loop.view.training)
    by_word = sparse.diags_array(inverse_root(graph.degree[graph.words]))
    labeled = np.flatnonzero(split.truth[split.test_rows] != UNLABELED)
    tested = np.random.default_rng(0).permutation(labeled)[:_MAX_TEST_ROWS]
    top = max((1 - kernel.spectral_gap()) ** 2, 0.01)

    def among_words(squares: Floats) -> Floats:
        return kernel.g.even_odd(np.sqrt(squares))[0]

    series = np.polynomial.Chebyshev.interpolate(among_words, _MAX_DEGREE, [0, top])
    nulls = graph.null_vectors(per_component=kernel.g.min_gap == 0)
    return {
        "words": split.vocabulary,
        "graph": {
            "edges": _rows(graph.normalized),
            "test": _rows(loop.features(loop.view.test)[tested] @ by_word),
            "nulls": _rows(nulls[graph.words].T),
            "atNull": kernel.g.even_odd(None)[0][0],
            "top": top,
            "series": series.trim(1e-10 * abs(series.coef[0])).coef,
            "mu": loop.model.get_params()["mu"],
        },
        "truth": split.truth[split.test_rows[tested]],
        "oracle": known_words(Oracle(), split) if has_oracle else None,
        "orders": {
            "variance": _order(loop, "variance", _RANKED_BY_VARIANCE),
            "random": _order(loop, "random", graph.n_words),
        },
    }


def _rows(matrix: Matrix) -> Scene:
    rows = sparse.csr_array(matrix)
    return {"starts": rows.indptr, "columns": rows.indices, "values": rows.data.astype(np.float32)}


def _order(loop: Loop, scheme: str, count: int) -> list[int]:
    """Return the first words that a scheme asks about, whatever the answers."""
    asking = Loop(loop.split, loop.model, replace(loop.policy, word_scheme=scheme), {})
    while len(asking.answers) < count and (node := asking.ask(WORD)) is not None:
        asking.tell(node, UNLABELED)
    return [node - loop.graph.n_documents for node, _ in asking.answers]
