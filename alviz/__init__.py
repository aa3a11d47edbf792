"""Jupyter widgets for teaching and exploring active learning."""

import lazy_loader

from alviz import _old_pickles  # noqa: F401

# The names stand in __init__.pyi; each loads on first use, which keeps the import quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
