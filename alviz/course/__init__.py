"""The checker for the lessons' exercises, and what the lessons of class 4 work with."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
