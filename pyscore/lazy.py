"""Modules that are imported when first used, so that quick commands stay quick."""

import gc
import sys
from importlib import import_module
from typing import Any


class LazyModule:
    """Unlike importlib's LazyLoader, it imports no parent package until then."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, attribute: str) -> Any:
        # An import leaves no garbage, and the search for some takes a fifth of its time.
        pauses = gc.isenabled() and self.__name__ not in sys.modules
        try:
            if pauses:
                gc.disable()
            return getattr(import_module(self.__name__), attribute)
        finally:
            if pauses:
                gc.enable()
