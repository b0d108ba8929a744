"""Sentence embeddings of questions, computed once for each text and kept in the workspace."""

import hashlib
import os
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.learning.catalog import recipes
from pyscore.warehouse.connection import settings
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.progress import logger

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FOLDER_VARIABLE = "PYSCORE_EMBEDDING_MODEL"
TOKENIZER = "tokenizer.json"
NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
MAX_TOKENS = 256
BATCH = 500  # an interrupted run keeps the batches that it finished
_PROGRESS_ROWS = 4 * BATCH


def complete(folder: Folder, questions: pd.DataFrame, *models: str) -> pd.DataFrame:
    """`questions`, with embeddings if one of these models needs them."""
    if any(recipe.needs_embeddings for name, recipe in recipes().items() if name in models):
        return attach(questions, folder.path, folder.say)
    return questions


def attach(
    questions: pd.DataFrame, workspace_path: Path, say: Callable[[str], None] = logger.info
) -> pd.DataFrame:
    """`questions` with `embedding`, and `embedded_by`, the fingerprint of the network."""
    folder = workspace_path / "embeddings"
    encoder = _encoder(folder, os.environ.get(FOLDER_VARIABLE))
    texts = (questions["title"] + "\n" + questions["prose"].str.slice(0, 8 * MAX_TOKENS)).tolist()
    distinct = list(dict.fromkeys(texts))
    vectors: dict[str, np.ndarray] = {}
    path = folder / f"{encoder.fingerprint}.sqlite"
    try:
        folder.mkdir(exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as store:
            store.execute("create table if not exists vectors (digest blob primary key, vector)")
            for start in range(0, len(distinct), BATCH):
                if start and not start % _PROGRESS_ROWS:
                    say(f"  {start:,} of {len(distinct):,} questions embedded")
                vectors |= _look_up(distinct[start : start + BATCH], store, encoder)
    except (sqlite3.Error, OSError) as error:
        raise PyscoreError(
            f"The embedding cache {path} cannot be used: {error}. "
            "Check that it can be written, or delete it to have it made again."
        ) from None
    embedding = pd.Series([vectors[text] for text in texts], questions.index, dtype=object)
    return questions.assign(embedding=embedding, embedded_by=encoder.fingerprint)


class Encoder:
    """A sentence-transformers network in ONNX form, with mean pooling."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        network = next((folder / name for name in NETWORKS if (folder / name).is_file()), None)
        if network is None or not (folder / TOKENIZER).is_file():
            raise PyscoreError(
                f"{folder} holds no embedding model: it needs {TOKENIZER} and one of "
                f"{', '.join(NETWORKS)}. Set {FOLDER_VARIABLE} to a copy of {REPOSITORY}, "
                "or unset it to download one."
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # questions run side by side instead
        try:
            tokenizer = Tokenizer.from_file(folder / TOKENIZER)
            tokenizer.truncation, tokenizer.padding = Truncation(max_length=MAX_TOKENS), None
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
            self._inputs = [given.name for given in self._session.get_inputs()]
            self.encode("")
        except Exception as error:  # onnxruntime's errors share no narrower class
            raise PyscoreError(
                f"The embedding model in {folder} cannot be run: {error}\n"
                f"Replace the folder with a fresh copy of {REPOSITORY}."
            ) from None
        digest = hashlib.sha256(network.read_bytes() + (folder / TOKENIZER).read_bytes())
        self.fingerprint = digest.hexdigest()[:16]

    def encode(self, text: str) -> bytes:
        """A unit vector, as 16-bit floats.

        A quantised network scales by the whole batch, so in a batch a question's vector would
        depend on its neighbours.
        """
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        mean = tokens.mean(axis=0)
        return bytes((mean / np.linalg.norm(mean)).astype("<f2"))


def _look_up(
    texts: list[str], store: sqlite3.Connection, encoder: Encoder
) -> dict[str, np.ndarray]:
    digests = {hashlib.sha256(text.encode()).digest()[:16]: text for text in texts}
    slots = ", ".join("?" * len(digests))
    known = dict(store.execute(f"select * from vectors where digest in ({slots})", [*digests]))
    missing = [digest for digest in digests if digest not in known]
    with ThreadPoolExecutor(int(settings().get("threads", os.cpu_count() or 1))) as pool:
        new = dict(zip(missing, pool.map(encoder.encode, map(digests.get, missing)), strict=True))
    with store:
        store.executemany("insert or ignore into vectors values (?, ?)", new.items())
    return {digests[key]: np.frombuffer(vector, "<f2") for key, vector in (known | new).items()}


@cache
def _encoder(folder: Path, chosen: str | None) -> Encoder:
    missing = [n for n in ("huggingface_hub", "onnxruntime", "tokenizers") if not find_spec(n)]
    if missing:
        raise PyscoreError(
            f"The semantic model needs {', '.join(missing)}. Install the extra by running "
            '`pip install ".[semantic]"` in the pyscore checkout, or use the stacked model.'
        )
    return Encoder(Path(chosen).expanduser() if chosen else _download(folder / "model"))


def _download(folder: Path) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # it keeps a cache outside the workspace
    from huggingface_hub import hf_hub_download

    for name in (TOKENIZER, NETWORKS[0]):
        try:
            if not (folder / name).is_file():
                hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder)
        except Exception as error:  # the hub's client lets its HTTP library's errors through
            raise PyscoreError(
                f"{name} of {REPOSITORY} could not be downloaded: {error}\nTry again when online, "
                f"or set {FOLDER_VARIABLE} to a folder that holds a copy of the model."
            ) from None
    return folder
