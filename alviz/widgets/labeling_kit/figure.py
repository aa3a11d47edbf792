"""The panels of the two labelling widgets, drawn from the values that their pages draw."""

import base64
import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import imread
from matplotlib.ticker import PercentFormatter

from alviz._checks import Floats
from alviz._labels import UNLABELED
from alviz.plots._style import BASELINE, BEST, CLASS_MARKERS, CLASSES, FOCUS, plain, say
from alviz.widgets.kit.figure import Panel

_Scene: TypeAlias = Mapping[str, Any]

_LINES: dict[str, dict[str, Any]] = {
    "you": {"color": FOCUS, "linewidth": 2.5, "marker": "o", "markevery": [-1], "zorder": 3},
    "oracle": {"color": BEST, "linestyle": "--"},
    "random": {"color": BASELINE, "linestyle": ":"},
    "coverage": {"color": "black", "linestyle": "--"},
    "movement": {"color": BASELINE},
}
_MAX_LINES = 12  # of text in a panel
_MAX_LETTERS = 80  # in a line


def _write(ax: Axes, title: str, lines: Sequence[str], top: float = 1) -> None:
    shown = [line[:_MAX_LETTERS] for line in lines[:_MAX_LINES]] + ["…"] * (len(lines) > _MAX_LINES)
    style: dict[str, Any] = {"ha": "center", "va": "top", "linespacing": 1.5, "in_layout": False}
    ax.text(0.5, top, plain("\n".join(shown)), transform=ax.transAxes, clip_on=True, **style)
    ax.set_title(plain(title))
    ax.set_axis_off()


def _class_name(scene: _Scene, code: int) -> str:
    return "don’t know" if code == UNLABELED else str(scene["classes"][code])


def _question(ax: Axes, scene: _Scene) -> None:
    if (question := scene["question"]) is None:
        _write(ax, "No question", [])
        return
    is_word = question["kind"] == "word"
    subject = "does this word suggest" if is_word else f"is {question['name']}"
    lines = [f"{name}: {value}" for name, value in question.get("fields", [])]
    if is_word:
        ax.text(0.5, 0.6, plain(question["text"]), ha="center", size=40, weight="bold")
        lines = [f"…{a[-30:]}{word}{b[:30]}…" for a, word, b in question["contexts"]]
    elif "picture" in question:
        content = base64.b64decode(question["picture"].partition(",")[2])
        ax.imshow(imread(io.BytesIO(content)), cmap="gray", vmin=0, vmax=1)
    elif "text" in question:
        lines = textwrap.wrap(question["text"], _MAX_LETTERS)
    _write(ax, f"Which class {subject}?", lines, 0.5 if is_word else 0.9)
    choices = textwrap.fill("  |  ".join([*scene["classes"], "don’t know"]), _MAX_LETTERS)
    ax.text(0.5, -0.02, plain(choices), transform=ax.transAxes, ha="center", va="top", size=12)


def _answers(ax: Axes, scene: _Scene) -> None:
    pairs = enumerate(zip(scene["answers"], scene["codes"], strict=True), 1)
    lines = [f"{number}. {name[:30]}: {_class_name(scene, code)}" for number, (name, code) in pairs]
    _write(ax, "Your answers, newest first", lines[::-1] or ["There are none yet."])


def draw_sentence(ax: Axes, scene: _Scene) -> None:
    """Draw each word's part in the typed sentence's score."""
    if (explanation := scene["explanation"]) is None:
        _write(ax, "Score a sentence", ["No sentence has been typed."])
        return
    lines = [f"{word} {size:+.3f}" for word, size in explanation["parts"]]
    _write(ax, f"Predicted: {_class_name(scene, explanation['code'])}", lines)


def _find(ax: Axes, _: _Scene) -> None:
    _write(ax, "Find one to label", ["Searching needs the live widget."])


def _curve(ax: Axes, scene: _Scene) -> None:
    curve = scene["curve"]
    for line in curve["lines"]:
        if len(line["x"]):
            ax.plot(line["x"], line["y"], label=line["label"], **_LINES[line["role"]])
    for cost, scheme in curve["switches"]:
        ax.axvline(cost, color=BASELINE, linewidth=0.8)
        ax.text(cost, 0.98, f" {scheme}", transform=ax.get_xaxis_transform(), va="top", size=8)
    low, high = ax.get_ylim()
    ax.set(title=curve["title"], xlabel=curve["x"], ylabel=curve["y"])
    ax.set_xlim(0, max(ax.get_xlim()[1], curve["right"]))
    ax.set_ylim(0 if curve["fromZero"] else max(low, 0), np.clip(high, 0.1, 1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(ax)


def _shares(ax: Axes, names: Sequence[str], bars: Mapping[str, Any]) -> None:
    """Draw one or two shares for each name."""
    if not any(np.isfinite(shares).any() for shares in bars.values()):
        say(ax, "This appears after the first answers.")
        return
    for i, (label, shares) in enumerate(bars.items()):
        places = np.arange(len(names)) + 0.4 * i - 0.2 * (len(bars) - 1)
        ax.barh(places, shares, 0.38, color=(FOCUS, BEST)[i], hatch="//" * i, label=label)
    ax.set_yticks(range(len(names)), list(map(plain, names)))
    ax.set_xlim(0, 1)
    ax.invert_yaxis()
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    _legend(ax)


def _classes(ax: Axes, scene: _Scene) -> None:
    by_class = scene["byClass"]
    recall = {"recall": by_class["recall"]} if by_class["nTested"] else {}
    _shares(ax, scene["classes"], {"predicted share": by_class["predicted"], **recall})
    ax.set(xlabel="share", ylabel="class")


def draw_schemes(ax: Axes, scene: _Scene) -> None:
    """Draw the share of each scheme's words that got a label."""
    rows = scene["hitRates"]
    bars = {
        label: [row[who][0] / (row[who][1] or np.nan) for row in rows]
        for who, label in (("you", "you"), ("oracle", "simulated oracle"))
        if any(row[who][1] for row in rows)
    }
    _shares(ax, [row["scheme"] for row in rows], bars)
    ax.set(xlabel="words that got a label", ylabel="scheme")


def draw_words(ax: Axes, scene: _Scene) -> None:
    """Draw the words that lean most to each class."""
    count, names = max(10 // len(scene["classes"]), 1), list[str]()
    for code, (label, words) in enumerate(zip(scene["classes"], scene["strongest"], strict=True)):
        if shown := words[:count]:
            places, color = len(names) + np.arange(len(shown)), CLASSES[code % len(CLASSES)]
            ax.barh(places, [size for _, size, _ in shown], color=color, label=plain(label))
            names += [plain(word) for word, *_ in shown]
    ax.set_yticks(range(len(names)), names)
    ax.invert_yaxis()
    ax.set(xlabel="strength of the score", ylabel="word")
    _legend(ax)


def draw_map(ax: Axes, scene: _Scene) -> None:
    """Draw rows small by predicted class and large by label, with the batch ringed."""
    view = scene["map"]
    points, predicted = view["points"], view["predicted"]
    ax.scatter(*_xy(points[predicted == UNLABELED]), s=6, color=BASELINE, alpha=0.5, linewidths=0)
    for code, name in enumerate(scene["classes"]):
        marker = CLASS_MARKERS[(code + code // len(CLASSES)) % len(CLASS_MARKERS)]
        style: dict[str, Any] = {"color": CLASSES[code % len(CLASSES)], "marker": marker}
        ax.scatter(*_xy(points[predicted == code]), s=10, alpha=0.4, linewidths=0, **style)
        own = view["labeled"][view["codes"] == code]
        ax.scatter(*_xy(own), s=50, edgecolors="black", zorder=3, label=plain(name), **style)
    ax.scatter(*_xy(view["waiting"]), s=110, facecolors="none", edgecolors=FOCUS, label="to label")
    ax.set(title=view["title"], xlabel=plain(view["axes"][0]), ylabel=plain(view["axes"][1]))
    if len(scene["classes"]) <= 12:
        ax.legend(fontsize="x-small", loc="upper left", bbox_to_anchor=(1, 1))


def _legend(ax: Axes) -> None:
    if 0 < len(ax.get_legend_handles_labels()[0]) <= 12:
        ax.legend(fontsize="x-small")


def _xy(points: Floats) -> tuple[Floats, Floats]:
    return points[:, 0], points[:, 1]


SHARED_PANELS = {
    "question": Panel("The question", _question),
    "curve": Panel("Progress", _curve, covered=True),
    "answers": Panel("Your answers", _answers),
    "classes": Panel("The classes", _classes),
    "find": Panel("Find one to label", _find),
}
