"""Saving and loading one workspace's fitted models."""

from dataclasses import replace
from typing import Any

import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.learning.trained import TrainedModel
from pyscore.registry import model_files, saved_models
from pyscore.registry.saved_models import SavedModel
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import one_site

MODELS_IN_MEMORY = 200


class Registry:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.trusted: set[str] = set()  # the user's own classes and functions, by full name
        self._loaded: dict[str, TrainedModel] = {}

    def table(self) -> pd.DataFrame:
        with self.folder.connect() as connection:
            return pd.DataFrame(saved_models.read(connection))

    def current(self, site: str | None) -> TrainedModel:
        with self.folder.connect() as connection:
            site = one_site(connection, site)
            return self.load(saved_models.find(saved_models.read(connection), site))

    def load(self, saved: SavedModel) -> TrainedModel:
        file = saved.file  # named after its checksum, so a cached model is never out of date
        model = self._loaded.get(file) or model_files.read(self.folder.models / file, self.trusted)
        self._loaded[file] = model
        for old in list(self._loaded)[:-MODELS_IN_MEMORY]:
            self._loaded.pop(old, None)
        return replace(model, point=replace(model.point, threshold=saved.threshold))

    def pack_custom(self, model: TrainedModel, card: dict[str, Any], rows: pd.DataFrame) -> bytes:
        """The file of a user's estimator, tried out so that it is sure to load."""
        try:
            content = model_files.pack(model, card, rows)
            foreign = model_files.foreign_types(content)
            model_files.unpack(content, foreign)
        except Exception as error:
            raise PyscoreError(
                f"{card['model']} cannot be saved without pickle: {error}. Replace any lambda or "
                "local definition in it by one at the top level of a module."
            ) from None
        if foreign:
            self.trusted.update(foreign)  # they came from the caller's code, not from a file
            self.folder.say(
                f"To load it elsewhere, pass `Workspace.trust` these: {', '.join(foreign)}."
            )
        return content
