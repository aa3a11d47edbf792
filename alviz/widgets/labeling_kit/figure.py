"""The panels that both labelling widgets have, drawn from the values that their pages draw."""

import base64
import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import imread
from matplotlib.ticker import PercentFormatter

from alviz._labels import UNLABELED
from alviz.plots._style import BASELINE, BEST, FOCUS, plain, say
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.scene import Scene

_LINES: dict[str, dict[str, Any]] = {
    "you": {"color": FOCUS, "linewidth": 2.5, "marker": "o", "markevery": [-1], "zorder": 3},
    "oracle": {"color": BEST, "linestyle": "--"},
    "random": {"color": BASELINE, "linestyle": ":"},
    "coverage": {"color": "black", "linestyle": "--"},
    "movement": {"color": BASELINE},
}
_MAX_LINES = 12  # of text in a panel
_MAX_LETTERS = 80  # in a line


def write_lines(ax: Axes, title: str, lines: Sequence[str], top: float = 1) -> None:
    """Fill a panel with as much text as fits."""
    shown = [line[:_MAX_LETTERS] for line in lines[:_MAX_LINES]] + ["…"] * (len(lines) > _MAX_LINES)
    style: dict[str, Any] = {"ha": "center", "va": "top", "linespacing": 1.5, "in_layout": False}
    ax.text(0.5, top, plain("\n".join(shown)), transform=ax.transAxes, clip_on=True, **style)
    ax.set_title(plain(title))
    ax.set_axis_off()


def class_name(scene: Scene, code: int) -> str:
    """Return the name of the class with this number."""
    return "don’t know" if code == UNLABELED else str(scene["classes"][code])


def _question(ax: Axes, scene: Scene) -> None:
    if (question := scene["question"]) is None:
        write_lines(ax, "No question", [])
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
    write_lines(ax, f"Which class {subject}?", lines, 0.5 if is_word else 0.9)
    names = "  |  ".join([*scene["classes"], "don’t know"])
    choices = textwrap.fill(names, _MAX_LETTERS, max_lines=3, placeholder=" …")
    ax.text(0.5, -0.02, plain(choices), transform=ax.transAxes, ha="center", va="top", size=12)


def _answers(ax: Axes, scene: Scene) -> None:
    pairs = enumerate(zip(scene["answers"], scene["codes"], strict=True), 1)
    lines = [f"{number}. {name[:30]}: {class_name(scene, code)}" for number, (name, code) in pairs]
    write_lines(ax, "Your answers, newest first", lines[::-1] or ["There are none yet."])


def _doubts(ax: Axes, scene: Scene) -> None:
    lines = [
        f"{scene['answers'][index][:30]}: {class_name(scene, scene['codes'][index])}, "
        f"or {class_name(scene, code)}?"
        for index, code in scene["doubts"]
    ]
    write_lines(ax, "Doubtful labels", lines or ["No label stands out."])


def _find(ax: Axes, _: Scene) -> None:
    write_lines(ax, "Find one to label", ["Searching needs the live widget."])


def _curve(ax: Axes, scene: Scene) -> None:
    curve = scene["curve"]
    for line in curve["lines"]:
        if len(line["x"]):
            ax.plot(line["x"], line["y"], label=line["label"], **_LINES[line["role"]])
    if bar := curve["interval"]:
        ax.vlines(bar["x"], bar["low"], bar["high"], FOCUS, lw=6, alpha=0.3, label=bar["label"])
    for cost, scheme in curve["switches"]:
        ax.axvline(cost, color=BASELINE, linewidth=0.8)
        ax.text(cost, 0.98, f" {scheme}", transform=ax.get_xaxis_transform(), va="top", size=8)
    low, high = ax.get_ylim()
    ax.set(title=curve["title"], xlabel=curve["x"], ylabel=curve["y"])
    ax.set_xlim(0, max(ax.get_xlim()[1], curve["right"]))
    ax.set_ylim(0 if curve["fromZero"] else max(low, 0), np.clip(high, 0.1, 1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    add_legend(ax)


def draw_shares(ax: Axes, names: Sequence[str], bars: Mapping[str, Any]) -> None:
    """Draw one or two shares for each name."""
    if not any(np.isfinite(shares).any() for shares in bars.values()):
        say(ax, "This appears after the first answers.")
        return
    for i, (label, shares) in enumerate(bars.items()):
        places = np.arange(len(names)) + 0.4 * i - 0.2 * (len(bars) - 1)
        ax.barh(places, shares, 0.38, color=(FOCUS, BEST)[i], hatch="//" * i, label=label)
    ax.set_yticks(range(len(names)), [plain(name[:24]) for name in names])
    ax.set_xlim(0, 1)
    ax.invert_yaxis()
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    add_legend(ax)


def _classes(ax: Axes, scene: Scene) -> None:
    by_class, names = scene["byClass"], np.array(scene["classes"])
    largest = np.sort(np.argsort(-by_class["predicted"], kind="stable")[:_MAX_LINES])
    recall = {"recall": by_class["recall"][largest]} if by_class["nTested"] else {}
    bars = {"estimated share": by_class["predicted"][largest], **recall}
    draw_shares(ax, names[largest].tolist(), bars)
    if by_class["nTested"]:
        low, high = np.array(by_class["intervals"])[largest].T
        ax.hlines(np.arange(len(low)) - 0.2, low, high, "black", label="95% interval of the share")
        add_legend(ax)
    ax.set(xlabel="share", ylabel="class" if len(largest) == len(names) else "the largest classes")


def add_legend(ax: Axes) -> None:
    """Add a legend, unless it would be empty or hide the picture."""
    if 0 < len(ax.get_legend_handles_labels()[0]) <= 12:
        ax.legend(fontsize="x-small")


SHARED_PANELS = {
    "question": Panel("The question", _question),
    "curve": Panel("Progress", _curve, covered=True),
    "answers": Panel("Your answers", _answers),
    "doubts": Panel("Doubtful labels", _doubts),
    "classes": Panel("The classes", _classes),
    "find": Panel("Find one to label", _find),
}
