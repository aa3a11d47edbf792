"""The batch labeller's map in matplotlib."""

from matplotlib.axes import Axes

from alviz._labels import UNLABELED
from alviz.plots._style import BASELINE, FOCUS, class_style, plain, scatter
from alviz.widgets.kit.scene import Scene


def draw_map(ax: Axes, scene: Scene) -> None:
    """Draw rows small by predicted class and large by label, with the batch ringed."""
    view = scene["map"]
    points, predicted = view["points"], view["predicted"]
    scatter(ax, points[predicted == UNLABELED], s=6, color=BASELINE, alpha=0.5, linewidths=0)
    for code, name in enumerate(scene["classes"]):
        style = class_style(code)
        scatter(ax, points[predicted == code], s=10, alpha=0.4, linewidths=0, **style)
        own = view["labeled"][view["codes"] == code]
        scatter(ax, own, s=50, edgecolors="black", zorder=3, label=plain(name), **style)
    scatter(ax, view["waiting"], s=110, facecolors="none", edgecolors=FOCUS, label="to label")
    ax.set(title=view["title"], xlabel=plain(view["axes"][0]), ylabel=plain(view["axes"][1]))
    if len(scene["classes"]) <= 12:
        ax.legend(fontsize="x-small", loc="upper left", bbox_to_anchor=(1, 1))
