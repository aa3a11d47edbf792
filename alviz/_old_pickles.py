"""A pickled pipeline names the module of each class. This serves the modules that have moved."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

# The old module, which must no longer exist, and the one that holds its classes now.
MOVED = {
    "alviz.datasets._feature": "alviz.datasets._reading.features",
    "alviz.dual._bayes": "alviz.dual._rivals",
    "alviz.dual._gefl": "alviz.dual._rivals",
    "alviz.dual._rls": "alviz.dual._rivals",
    "alviz.dual._rivals.gefl": "alviz.dual._rivals",
    "alviz.dual._rivals.least_squares": "alviz.dual._rivals",
    "alviz.dual._rivals.naive_bayes": "alviz.dual._rivals",
}


class _MovedModule(ModuleType):
    """Imports the new module only when a pickle asks for a class, so `import alviz` stays quick."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # tools ask every module for its __file__
            raise AttributeError(name)
        return getattr(import_module(MOVED[self.__name__]), name)


sys.modules.update({name: _MovedModule(name) for name in MOVED})
