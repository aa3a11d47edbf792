"""What all figures share: one meaning per colour, and users' text kept as text."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from alviz._checks import Floats

# After Okabe and Ito's colour-blind-safe hues; the widgets' theme.js gives the same meanings.
CLASSES = ("#c85200", "#0072b2", "#8a8a00", "#56b4e9", "#8c564b", "#4d5d6c")
CLASS_MARKERS = ("v", "o", "s", "D", "P", "X")
FOCUS = "#7b3fbf"  # what is being chosen or followed: the batch, the selected curve
BEST = "#00845f"  # the reference to beat: swap, the proven optimum, the simulated oracle
BASELINE = "#767676"  # random choices, and whatever stands in the background
RIVALS = (FOCUS, "#b07800", "#c2388f", "#008fa3", "#222222", "#5b7c00")  # methods side by side
DASHES = ("-", "--", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)), (0, (2, 1)))


def class_color(code: int) -> str:
    """Return the colour of the class with this number."""
    return CLASSES[code % len(CLASSES)]


def class_style(code: int) -> dict[str, Any]:
    """Return the colour and marker of the class with this number."""
    marker = CLASS_MARKERS[(code + code // len(CLASSES)) % len(CLASS_MARKERS)]
    return {"color": class_color(code), "marker": marker}


def axes_or_new(ax: Axes | None) -> Axes:
    """Return ax, or the axes of a new pyplot figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # only here: widgets draw on figures pyplot never sees

    return plt.subplots(layout="constrained")[1]


def plain(text: object) -> str:
    """Escape text so that matplotlib neither reads it as maths nor drops it from a legend."""
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def say(ax: Axes, text: str) -> None:
    """Put a sentence in the place of a picture."""
    ax.text(0.5, 0.5, text, ha="center", va="center", wrap=True)
    ax.set_axis_off()


def add_to_title(ax: Axes, detail: str) -> None:
    """Follow the title with what holds for this one picture."""
    ax.set_title(f"{ax.get_title()}: {detail}")


def scatter(ax: Axes, points: Floats, **style: Any) -> None:
    """Draw points that are given as rows of two coordinates."""
    ax.scatter(points[:, 0], points[:, 1], **style)


def accuracy_axis(ax: Axes) -> None:
    """Write the y axis in percent, and stop it at 100%."""
    ax.set_ylim(top=min(ax.get_ylim()[1], 1.0), auto=None)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
