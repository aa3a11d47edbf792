"""`DiffusionGraph`: click a word or a document, and see its label spread."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import traitlets

from alviz._checks import Floats
from alviz._labels import UNLABELED
from alviz.datasets._corpus import Corpus
from alviz.dual._estimator import fit_nodes
from alviz.dual._grads import GRADS
from alviz.dual._graph import Graph
from alviz.dual._probit import ProbitGRADS
from alviz.dual._split import Split
from alviz.dual._vocabulary import find_word
from alviz.plots._diffusion import (
    MAX_GRAPH_DOCUMENTS,
    MAX_GRAPH_WORDS,
    Spread,
    is_small,
    leanings,
    n_strongest,
    semantic_plane,
    short,
    spread,
)
from alviz.widgets.diffusion_graph import figure
from alviz.widgets.diffusion_graph.model import (
    EXAMPLE,
    EXAMPLE_LABELS,
    SENTENCES,
    Given,
    as_nodes,
    as_settings,
    carried_over,
    check_labels,
    check_list,
    choose_classes,
    lines_to_edit,
    node_frame,
    partial_labels,
    retyped,
    telling_words,
    unsplit,
)
from alviz.widgets.kit.corpus import MODELS, CorpusWidget
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import Setting, choice, number, whole
from alviz.widgets.kit.work import Job

_OF_THE_DATA = ("sentences", "classes", "word_labels", "document_labels", "reach")
# The paper's kernel makes the scores balance within each piece of a graph, so a lone sentence
# would lean against its own labelled word. With a floor under the eigenvalues they balance over
# the whole graph instead.
_FLOOR_FOR_PIECES = 0.1
# ProbitGRADS's defaults suit corpora. On a few sentences they would stop labels after four edges.
_FEW_SENTENCES: dict[str, Any] = {"min_gap": 0.02, "smoothing": 0.0}
_States = tuple[dict[str, Any], ...]


@dataclass
class _Prepared:
    """What changes with the texts and classes alone, so that a click costs one small solve."""

    key: Any
    split: Split
    planes: dict[int, Floats] = field(default_factory=dict)  # by p


class DiffusionGraph(CorpusWidget):
    """Label words and documents by clicking, and see `GRADS` spread the labels over their graph.

    Up to 20 documents and 45 words are drawn as the bipartite graph. A larger corpus is solved
    whole, on tf-idf of its 1,500 commonest words, and a sample is drawn on the semantic map. If
    the graph falls into pieces which share no word, the model is ``GRADS(min_gap=0.1)``, whose
    scores are centred over the whole graph and not within each piece.
    Every parameter is also an attribute that can be set later; other data clears the labels.

    Parameters
    ----------
    data : name, path, DataFrame, list of str or Corpus, default "sentences"
        Anything that `load_corpus` takes.
    sentences : list of str, optional
        Texts that stand in for the data's; the box for typing sets this.
    word_labels : dict, optional
        Such as ``{"dull": "neg"}``. By default, if every document's class is known, the word of
        highest information gain for each class.
    document_labels : dict, optional
        From row position to class. By default the corpus's own labels, if it is partly labelled.
    classes : list, optional
        By default those of the corpus and the labels, or else "neg" and "pos".
    model : {"grads", "probit"}
        The paper's model, or `ProbitGRADS`. On up to 20 documents, that has
        ``min_gap=0.02`` and ``smoothing=0``.
    p : int, optional
        By default 1 for up to 20 documents, and otherwise 5.
    mu : float, default 0.01
        For "grads".
    form : {"pseudo-inverse", "ridge"}
        For "grads". "ridge" is there to show why it fails.
    reach : int, optional
        Show only the scores of nodes up to this many edges from a label; by default all.
    panels, controls, reveal, show_controls, presentation
        The panels are "graph" (or the map), "distance" (scores by distance from the labels),
        "strongest" (the unlabelled words that lean most) and "sentences" (the box for typing).
        The controls are "label_word", "edit", "clear", "data", "model", "p", "mu" and "form".
        Ctrl+Z undoes a label or a change of the sentences, and Ctrl+Shift+Z redoes it.
    """

    _module = "diffusion_graph/view"
    _offered = (EXAMPLE, *CorpusWidget._offered)
    _panels = {
        "graph": Panel("Documents and words", figure.draw_graph),
        "distance": Panel("How far labels carry", figure.draw_distance, covered=True),
        "strongest": Panel("Strongest unlabelled words", figure.draw_strongest, covered=True),
        "sentences": Panel("Your sentences", figure.draw_lines),
    }
    _controls = ("label_word", "edit", "clear", "data", "model", "p", "mu", "form")
    _main_controls = ("label_word", "edit")
    _off_screen = ("spread", "lines")

    sentences = Setting[Any](None, check_list).tag(sync=False)  # a notebook must not store them
    word_labels = Setting[Any](None, check_labels)
    document_labels = Setting[Any](None, check_labels)
    classes = Setting[Any](None, check_list)
    model = choice("grads", {name: MODELS[name] for name in ("grads", "probit")})
    p = whole(None, low=1, high=10)
    mu = number(0.01, strict=True)
    form = choice("pseudo-inverse", {"pseudo-inverse": "pseudo-inverse", "ridge": "ridge 10⁻⁸"})
    reach = whole(None, computes=False)

    # These belong to the picture that is shown.
    _prepared: _Prepared | None = None
    _given: Given
    _nodes: pd.DataFrame
    _fitted: GRADS | ProbitGRADS | None = None
    # The texts and labels before each change, and before each undo. The page lacks the texts.
    _past: _States = ()
    _future: _States = ()

    @result
    def labels(self) -> pd.DataFrame:
        """The labelled documents and words, with the columns kind, text and label."""
        nodes = self.to_frame()
        return nodes.loc[nodes["label"].notna(), ["kind", "text", "label"]]

    @result
    def scores(self) -> dict[str, float]:
        """Each word's score. `to_frame` has the documents' too."""
        words = self.to_frame().query("kind == 'word'")
        return dict(zip(words["text"], words["score"].tolist(), strict=True))

    def _load(self, source: Any, **options: Any) -> Corpus:
        if isinstance(source, str) and source == EXAMPLE:
            return Corpus(list(SENTENCES), list(SENTENCES.values()), name=source)
        return super()._load(source, **options)

    def _is_at_hand(self, name: str) -> bool:
        return name == EXAMPLE or super()._is_at_hand(name)

    def _default_panels(self) -> tuple[str, ...]:
        return ("graph", "strongest") if self._shown["spread"].edges is None else ("graph",)

    def _release(self) -> None:
        self._prepared = self._fitted = None
        super()._release()

    @traitlets.observe("data")
    def _forget_labels(self, change: Any) -> None:
        if self._shown_for is not None and change["new"] != self._shown_for["data"]:
            self._past = self._future = ()
            self._assign(dict.fromkeys(_OF_THE_DATA))

    def _compute(self) -> Job:
        yield 0.0, "Reading the texts"
        prepared = self._prepare()
        split = prepared.split
        given = self._labeled_nodes(split)
        yield 0.4, "Building the kernel"
        training = split.view("tfidf").training
        graph = training.graph
        p = self.p or (1 if _has_few_texts(graph) else 5)
        nodes, codes = (np.array(list(each), dtype=np.intp) for each in (given, given.values()))
        # Every model has the map of the paper's kernel, so that changing it moves no node.
        if p not in prepared.planes:
            plain = fit_nodes(GRADS(p), training, split.classes, nodes[:0], codes[:0])
            prepared.planes[p] = semantic_plane(plain)
        model = fit_nodes(self._new_model(graph, p), training, split.classes, nodes, codes)
        corpus = split.corpus
        leaning = leanings(model)[1][graph.documents]
        is_tested = split.truth != UNLABELED
        is_tested[nodes[nodes < split.n_documents]] = False
        view = spread(model, prepared.planes[p], corpus.texts, split.vocabulary, given)
        scene = {
            "spread": view,
            "name": corpus.name,
            "nDocuments": graph.n_documents,
            "nWords": graph.n_words,
            "limits": (MAX_GRAPH_DOCUMENTS, MAX_GRAPH_WORDS),
            "p": p,
            "form": self.form if self.model == "grads" else None,
            "nLeaning": [np.count_nonzero(leaning == code) for code in range(len(split.classes))],
            "nRight": np.count_nonzero((leaning == split.truth)[is_tested]),
            "nTested": np.count_nonzero(is_tested),
            "lines": lines_to_edit(corpus, is_typed=self.sentences is not None),
            "isExample": corpus.texts == tuple(SENTENCES),
            "isTyped": self.sentences is not None,
        }
        self._prepared, self._given, self._fitted = prepared, given, model
        self._nodes = node_frame(model, corpus.texts, split.vocabulary, given)
        self._show(scene, _note(graph, view, p))

    @property
    def _has_own_data(self) -> bool:
        return super()._has_own_data or self.sentences is not None

    def _stand_ins(self) -> Scene:
        """Keep the start of each name on a graph, and on a map the labelled and listed words."""
        view: Spread = self._shown["spread"]
        is_named = view.is_word & (view.labels != UNLABELED) | (view.edges is not None)
        is_named[view.strongest] |= self.reveal and "strongest" in self._panels_on_show()
        names = [short(name) if is_named[i] else "" for i, name in enumerate(view.names)]
        return {"spread": replace(view, names=names), "lines": None}

    def _saved_scene(self, with_texts: bool) -> Scene:
        """Add a small graph's kernel, so that the page can be labelled with no Python."""
        view, model = self._shown["spread"], self._fitted
        if view.edges is None or not isinstance(model, GRADS):
            return super()._saved_scene(with_texts)
        solver = {
            "kernel": list(model.kernel_matrix(view.nodes, view.nodes)),
            "mu": self.mu,
            "truth": self._split.truth[view.nodes[~view.is_word]],
            "nStrongest": n_strongest(len(view.classes)),
        }
        return super()._saved_scene(with_texts) | {"solver": solver}

    def _prepare(self) -> _Prepared:
        key = self.data, self.sentences
        kept = self._prepared if self._prepared and self._prepared.key == key else None
        corpus = kept.split.corpus if kept else self._source
        if not kept and self.sentences is not None:
            corpus = retyped(corpus, self.sentences)
        used = [*(self.word_labels or {}).values(), *(self.document_labels or {}).values()]
        classes = choose_classes(self.classes, corpus, used)
        if kept and kept.split.classes.tolist() == classes.tolist():
            return kept
        return _Prepared(key, unsplit(corpus, classes))

    def _labeled_nodes(self, split: Split) -> Given:
        words, documents = self.word_labels, self.document_labels
        if words is None and self.data == EXAMPLE:
            words = {w: c for w, c in EXAMPLE_LABELS.items() if w in split.columns}
        elif words is None:
            words = telling_words(split)
        if documents is None:
            documents = partial_labels(split) if self.sentences is None else {}
        return as_nodes(split, words, documents)

    def _new_model(self, graph: Graph, p: int) -> GRADS | ProbitGRADS:
        if self.model == "probit":
            return ProbitGRADS(p, **_FEW_SENTENCES) if _has_few_texts(graph) else ProbitGRADS(p)
        needs_floor = _n_pieces(graph) > 1 and self.form != "ridge"
        return GRADS(p, self.mu, form=self.form, min_gap=_FLOOR_FOR_PIECES if needs_floor else 0.0)

    @property
    def _split(self) -> Split:
        if self._prepared is None:
            raise ValueError("This widget is closed. Run its cell again.")
        return self._prepared.split

    def _on_label(self, node: int) -> bool:
        """Move a node's label on: the last class first, which for two is the positive one."""
        self._relabel(node, self._given.get(node, len(self._split.classes)) - 1)
        return True

    def _on_label_word(self, word: str, code: int) -> int:
        """Give a word a class number, or UNLABELED, and return its node."""
        node = self._split.n_documents + find_word(word, self._split.columns, "Label a word")
        self._relabel(node, code)
        return node

    def _on_clear(self) -> None:
        self._set_labels(self._split, {})

    def _on_type(self, text: str) -> bool:
        """Take new sentences, and keep the labels of the words and sentences that remain."""
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        if not lines:
            raise ValueError("There is no sentence in the box. Type one on each line.")
        new = unsplit(retyped(self._source, lines), self._split.classes)
        given = carried_over(self._given, self._split, new)
        self._set_labels(new, given, sentences=lines)
        return True

    def _on_restore(self) -> None:
        """Go back to the data's own texts, and to the labels that it starts with."""
        self._edit(dict.fromkeys(_OF_THE_DATA))

    def _on_undo(self) -> None:
        self._past, self._future = self._travel(self._past, self._future)

    def _on_redo(self) -> None:
        self._future, self._past = self._travel(self._future, self._past)

    def _travel(self, ahead: _States, behind: _States) -> tuple[_States, _States]:
        """Go to the last of the states ahead, and return those then ahead and behind."""
        if not ahead:
            return ahead, behind
        left = {name: getattr(self, name) for name in _OF_THE_DATA}
        self._change(ahead[-1])
        return ahead[:-1], (*behind, left)

    def _edit(self, settings: dict[str, Any]) -> None:
        self._future, self._past = self._travel((settings,), self._past)

    def _relabel(self, node: int, code: int) -> None:
        given = {n: c for n, c in (self._given | {node: code}).items() if c != UNLABELED}
        self._set_labels(self._split, given)

    def _set_labels(self, split: Split, given: Given, **more: Any) -> None:
        self._edit(as_settings(split, given) | more | {"reach": None})

    def _frame(self) -> pd.DataFrame:
        return self._nodes.copy()

    def _view(self) -> figure.DiffusionView:
        reach = self.reach if self.reveal else 0
        return figure.DiffusionView(self._shown["spread"], reach, self._shown["lines"] or [])


def _has_few_texts(graph: Graph) -> bool:
    """Count only the texts, so that one more word may change the drawing but never the model."""
    return graph.n_documents <= MAX_GRAPH_DOCUMENTS


def _n_pieces(graph: Graph) -> int:
    return int(graph.component.max()) + 1


def _note(graph: Graph, view: Spread, p: int) -> str:
    notes = []
    if not is_small(graph):
        drawn = f"{np.count_nonzero(~view.is_word):,} documents and {view.is_word.sum():,} words"
        notes.append(f"The model uses the whole graph, with p = {p}. The map shows {drawn}.")
    if (n_pieces := _n_pieces(graph)) > 1:
        notes.append(f"The graph is in {n_pieces:,} pieces that share no word.")
    return " ".join(notes)
