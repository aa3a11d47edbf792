"""Figures for slides and papers.

Each ``plot_x(result, ax=None)`` draws on ``ax``, by default a new figure's, and returns the axes.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
