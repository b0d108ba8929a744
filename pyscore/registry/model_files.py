"""Saved models as skops files, named after their own checksum. Loading runs no code from a file."""

import hashlib
import io
import json
import os
import re
import warnings
from collections.abc import Collection, Iterable
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import skops.io
from sklearn.exceptions import InconsistentVersionWarning

from pyscore.errors import PyscoreError
from pyscore.learning.trained import TrainedModel
from pyscore.warehouse.frames import as_frame

FORMAT_VERSION = 1
LIBRARIES = ("pyscore-toolkit", "scikit-learn", "skops", "numpy", "scipy", "pandas", "duckdb")

# Besides these: what `pyscore.learning` defines, and the estimators and arrays that skops trusts.
TRUSTED = (
    "builtins.object",
    "numpy.dtype",
    "numpy.number",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.feature_selection._mutual_info.mutual_info_classif",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.metrics._classification.accuracy_score",
    "sklearn.metrics._classification.f1_score",
    "sklearn.metrics._ranking.average_precision_score",
    "sklearn.metrics._ranking.roc_auc_score",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.metrics._scorer._Scorer",
    "sklearn.model_selection._split.KFold",
    "sklearn.model_selection._split.StratifiedKFold",
    "sklearn.model_selection._split.TimeSeriesSplit",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils.validation.check_array",
)

_SAMPLE = "sample.arrow"
_SAMPLE_ROWS = 5
_OTHER_CODE = "it was saved by other code than is installed"
_RETRAIN = "Train that model again, with `pyscore train`, to replace it."


def pack(model: TrainedModel, card: dict[str, Any], questions: pd.DataFrame | None = None) -> bytes:
    """The bytes of a model's file: a skops archive, with a readable `card.json` inside.

    A few of the `questions` go in with their probabilities, which loading must give again.
    """
    content = io.BytesIO(skops.io.dumps(model, compression=ZIP_DEFLATED, compresslevel=1))
    libraries = {name: version(name) for name in LIBRARIES}
    with ZipFile(content, "a") as archive:
        whole = {"format_version": FORMAT_VERSION, **card, "libraries": libraries}
        archive.writestr("card.json", json.dumps(whole, indent=2, default=str))
        if questions is not None:
            sample = questions.tail(_SAMPLE_ROWS).reset_index(drop=True)
            with archive.open(_SAMPLE, "w") as file:
                sample.assign(probability=model.explain(sample)[0]).to_feather(file)
    return content.getvalue()


def write(folder: Path, site: str, title: str, content: bytes) -> str:
    """Write a file whole or not at all, and give its path within `folder`."""
    path = folder / site / f"{quote(title, safe='')[:100]}-{_checksum(content)}.skops"
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return partial.replace(path).relative_to(folder).as_posix()


def read(path: Path, also_trusted: Iterable[str] = (), *, is_fitted: bool = True) -> TrainedModel:
    """Unless `is_fitted`, the estimator has only its parameters, which outlast its insides."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        raise PyscoreError(f"The saved model {path} is missing. {_RETRAIN}") from None
    if not path.stem.endswith(_checksum(content)):
        raise PyscoreError(f"{path} is damaged, or is not the file that pyscore saved. {_RETRAIN}")
    try:
        return unpack(content if is_fitted else _unfitted(content), also_trusted)
    except Exception as error:
        raise PyscoreError(f"{path} cannot be loaded: {error}. {_RETRAIN}") from None


def unpack(content: bytes, also_trusted: Iterable[str] = ()) -> TrainedModel:
    with ZipFile(io.BytesIO(content)) as archive:
        _check_format(json.loads(archive.read("card.json")))
        sample = archive.read(_SAMPLE) if _SAMPLE in archive.namelist() else None
    trusted = [*all_trusted(content), *also_trusted]
    try:
        with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
            model = skops.io.loads(content, trusted=trusted)
    except skops.io.exceptions.UntrustedTypesFoundException:
        foreign = ", ".join(foreign_types(content, trusted))
        raise ValueError(
            f"it holds {foreign}, which pyscore does not trust "
            "(if that is your own code, pass it to `Workspace.trust` first)"
        ) from None
    if not isinstance(model, TrainedModel):
        raise ValueError("it is not a pyscore model")
    if sample is not None:
        _check_answers(model, sample)
    return model


def all_trusted(content: bytes) -> list[str]:
    with ZipFile(io.BytesIO(content)) as archive:
        return [*TRUSTED, *_our_types(archive)]


def foreign_types(content: bytes, trusted: Collection[str] = ()) -> list[str]:
    known = {*trusted, *all_trusted(content)}
    return [name for name in skops.io.get_untrusted_types(data=content) if name not in known]


def seed_of(path: Path) -> int:
    """An older card has it only among the parameters, where parts with no seed have 0."""
    with suppress(OSError, BadZipFile), ZipFile(path) as archive:
        card = json.loads(archive.read("card.json"))
        named = card["parameters"] | card
        seeds = (seed for name, seed in named.items() if name.endswith(("seed", "random_state")))
        return max(filter(None, seeds), default=0)
    return 0


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _unfitted(content: bytes) -> bytes:
    """The file with None for all that was learned, which scikit-learn names with a last `_`."""
    with ZipFile(io.BytesIO(skops.io.dumps(None))) as archive:
        nothing = json.loads(archive.read("schema.json"))

    def forget(node: dict[str, Any]) -> dict[str, Any]:
        return node | {name: nothing for name in node if re.fullmatch(r"[^_].*_", name)}

    result = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as source, ZipFile(result, "w") as archive:
        schema = json.loads(source.read("schema.json"), object_hook=forget)
        archive.writestr("schema.json", json.dumps(schema))
        for name in set(source.namelist()) - {"schema.json", _SAMPLE}:
            archive.writestr(name, source.read(name))
    return result.getvalue()


def _check_format(card: dict[str, Any]) -> None:
    if card["format_version"] != FORMAT_VERSION:
        raise ValueError(
            f"it is in format {card['format_version']}, and this pyscore reads {FORMAT_VERSION}"
        )


def _check_answers(model: TrainedModel, sample: bytes) -> None:
    """Version numbers cannot tell: most releases change no estimator, and a user's has none."""
    questions = as_frame(pa.ipc.open_file(sample).read_all().replace_schema_metadata())
    saved = questions.pop("probability")
    try:
        model.importances()
        is_same = np.allclose(model.explain(questions)[0], saved, rtol=0, atol=1e-4)
    except Exception as error:
        raise ValueError(f"{_OTHER_CODE} ({error})") from None
    if not is_same:
        raise ValueError("it no longer gives the probabilities that it gave when it was saved")


def _our_types(archive: ZipFile) -> set[str]:
    """The types in a file that `pyscore.learning` defines, rather than merely imports."""
    named = set()

    def note(node: dict[str, Any]) -> None:
        if str(node.get("__module__")).startswith("pyscore.learning."):
            named.add((node["__module__"], node["__class__"]))

    json.loads(archive.read("schema.json"), object_hook=note)
    try:
        return {
            f"{module}.{name}"
            for module, name in named
            if getattr(import_module(module), name).__module__ == module
        }
    except (ImportError, AttributeError) as error:
        raise ValueError(f"{_OTHER_CODE} ({error})") from None
