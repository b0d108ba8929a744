"""Modules that are imported when first used, so that quick commands stay quick."""

from importlib import import_module
from typing import Any


class LazyModule:
    """Unlike importlib's LazyLoader before Python 3.12.3, it is safe to share between threads."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self.__name__), attribute)
