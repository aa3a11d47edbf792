"""The word oracle's own panels in matplotlib."""

import numpy as np
from matplotlib.axes import Axes

from alviz.plots._style import class_color, plain
from alviz.widgets.kit.scene import Scene
from alviz.widgets.labeling_kit.figure import add_legend, class_name, draw_shares, write_lines


def draw_schemes(ax: Axes, scene: Scene) -> None:
    """Draw the share of each scheme's words that got a label."""
    rows = scene["hitRates"]
    bars = {
        label: [row[who][0] / (row[who][1] or np.nan) for row in rows]
        for who, label in (("you", "you"), ("oracle", "simulated oracle"))
        if any(row[who][1] for row in rows)
    }
    draw_shares(ax, [row["scheme"] for row in rows], bars)
    ax.set(xlabel="words that got a label", ylabel="scheme")


def draw_words(ax: Axes, scene: Scene) -> None:
    """Draw the words that lean most to each class."""
    count, names = max(10 // len(scene["classes"]), 1), list[str]()
    for code, (label, words) in enumerate(zip(scene["classes"], scene["strongest"], strict=True)):
        if len(names) < 12 and (shown := words[:count]):
            places, color = len(names) + np.arange(len(shown)), class_color(code)
            ax.barh(places, [size for _, size, _ in shown], color=color, label=plain(label[:24]))
            names += [plain(word) for word, *_ in shown]
    ax.set_yticks(range(len(names)), names)
    ax.invert_yaxis()
    ax.set(xlabel="strength of the score", ylabel="word")
    add_legend(ax)


def draw_sentence(ax: Axes, scene: Scene) -> None:
    """Draw each word's part in the typed sentence's score."""
    if (explanation := scene["explanation"]) is None:
        write_lines(ax, "Score a sentence", ["No sentence has been typed."])
        return
    lines = [f"{word} {size:+.3f}" for word, size in explanation["parts"]]
    write_lines(ax, f"Predicted: {class_name(scene, explanation['code'])}", lines)
