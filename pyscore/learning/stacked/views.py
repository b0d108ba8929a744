"""Views of a question: each turns a frame into a block of the linear model's columns."""

from typing import Protocol

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from pyscore.errors import PyscoreError
from pyscore.learning.linear import Block
from pyscore.learning.terms import TermCounts


class View(Protocol):
    def fit_transform(self, questions: pd.DataFrame) -> Block: ...

    def transform(self, questions: pd.DataFrame) -> Block: ...


class Numbers:
    """Numeric features on a log scale, standardised, and then their distances from the mean.

    The distance lets both ends of a feature raise the risk, as with very short and very long
    bodies. A missing value becomes the median, since being missing can betray the label.
    """

    def __init__(self, columns: tuple[str, ...]) -> None:
        self.columns = columns

    def fit_transform(self, questions: pd.DataFrame) -> np.ndarray:
        logs = pd.DataFrame(self._logs(questions, list(self.columns)), columns=self.columns)
        logs = logs.loc[:, logs.max() > logs.min()]
        self.names_ = logs.columns.to_numpy(dtype=str)
        self.median_ = logs.median().to_numpy(np.float32)
        self.mean_ = logs.fillna(logs.median()).mean().to_numpy(np.float32)
        self.scale_ = logs.std().to_numpy(np.float32)
        values = self._standardised(logs.to_numpy(np.float32))
        self.mean_distance_ = np.abs(values).mean(axis=0)
        return self._with_distances(values)

    def transform(self, questions: pd.DataFrame) -> np.ndarray:
        return self._with_distances(self._standardised(self._logs(questions, self.names_.tolist())))

    def _standardised(self, logs: np.ndarray) -> np.ndarray:
        logs = np.where(np.isnan(logs), self.median_, logs)
        return np.ascontiguousarray(np.clip((logs - self.mean_) / self.scale_, -4, 4))

    def _with_distances(self, values: np.ndarray) -> np.ndarray:
        return np.hstack([values, np.abs(values) - self.mean_distance_])

    @staticmethod
    def _logs(questions: pd.DataFrame, columns: list[str]) -> np.ndarray:
        values = questions[columns].to_numpy(np.float32, na_value=np.nan)
        return np.where(np.isinf(values), np.nan, np.arcsinh(values))


class Terms:
    """TF-IDF of the terms in list `columns`."""

    def __init__(self, columns: tuple[str, ...]) -> None:
        self.columns = columns

    def fit_transform(self, questions: pd.DataFrame) -> sparse.csr_matrix:
        self.counts_ = TermCounts(self.columns, min_count=2)
        counts = self.counts_.fit_transform(questions)
        self.idf_ = _idf(counts)
        return self._sublinear(counts)

    def transform(self, questions: pd.DataFrame) -> sparse.csr_matrix:
        return self._sublinear(self.counts_.transform(questions))

    def _sublinear(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        counts.data = 1 + np.log(counts.data)
        return _weighted(counts, self.idf_)


class CharacterNgrams:
    """Which n-grams of `size` characters occur in the first `length` of a text, weighted by IDF.

    They keep what terms lose: case, punctuation, stop words and spelling. They are hashed in
    NumPy, since scikit-learn's `HashingVectorizer` takes 20 times as long.
    """

    BITS = 15  # of an n-gram's hash
    BLOCK = 256  # questions at a time, which fit the CPU's cache

    def __init__(self, column: str, size: int, length: int) -> None:
        self.column = column
        self.size = size
        self.length = length

    def fit_transform(self, questions: pd.DataFrame) -> sparse.csr_matrix:
        ngrams = self._ngrams(questions)
        self.idf_ = _idf(ngrams)
        return _weighted(ngrams, self.idf_)

    def transform(self, questions: pd.DataFrame) -> sparse.csr_matrix:
        return _weighted(self._ngrams(questions), self.idf_)

    def _ngrams(self, questions: pd.DataFrame) -> sparse.csr_matrix:
        texts = questions[self.column].array
        blocks = [
            self._hash(texts[start : start + self.BLOCK].tolist())
            for start in range(0, max(len(texts), 1), self.BLOCK)
        ]
        columns, counts = map(np.concatenate, zip(*blocks, strict=True))
        return sparse.csr_matrix(
            (np.ones(len(columns), np.float32), columns, np.r_[0, counts.cumsum()]),
            shape=(len(texts), 1 << self.BITS),
        )

    def _hash(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The distinct hashes of each text in turn, and how many each text has."""
        marked = [f"\2{text[: self.length]}\3" for text in texts]
        letters = np.frombuffer("".join(marked).encode("utf-32-le"), np.uint32)
        firsts = np.arange(len(texts) + 1, dtype=np.uint32) << self.BITS
        owners = np.repeat(firsts[:-1], list(map(len, marked)))
        hashes = np.zeros(max(len(letters) - self.size + 1, 0), np.uint32)
        for shift in range(self.size):
            hashes += letters[shift : shift + len(hashes)]
            hashes *= np.uint32(0x9E3779B1)
        starts_in, ends_in = owners[: len(hashes)], owners[self.size - 1 :]
        keys = (starts_in | hashes >> (32 - self.BITS))[starts_in == ends_in]
        keys.sort()
        keys = np.compress(np.diff(keys, prepend=firsts[-1]).astype(bool), keys)
        return (keys & (1 << self.BITS) - 1).view(np.int32), np.diff(keys.searchsorted(firsts))


class Embeddings:
    """Sentence embeddings, centred, and stretched along the site's main directions of variation.

    The penalty then falls least on broad topics, which few labels are enough to judge.
    """

    def fit_transform(self, questions: pd.DataFrame) -> np.ndarray:
        self.embedded_by_ = questions["embedded_by"].iloc[0]
        vectors = np.array(questions["embedding"].tolist(), float)
        self.mean_ = vectors.mean(axis=0)
        variances, directions = np.linalg.eigh(np.cov(vectors, rowvar=False, bias=True))
        variances = variances.clip(1e-4)
        self.stretch_ = directions * np.sqrt(variances * variances.sum() / (variances @ variances))
        return self.transform(questions)

    def transform(self, questions: pd.DataFrame) -> np.ndarray:
        if (questions["embedded_by"] != self.embedded_by_).any():
            raise PyscoreError(
                "This model was trained with another embedding model. Set PYSCORE_EMBEDDING_MODEL "
                "as it was then, or run `pyscore train --model semantic` again."
            )
        vectors = np.array(questions["embedding"].tolist(), float).reshape(-1, len(self.mean_))
        return ((vectors - self.mean_) @ self.stretch_).astype(np.float32)


def _idf(counts: sparse.csr_matrix) -> np.ndarray:
    """As in `TfidfTransformer`, which needs more memory to fit and more time for one question."""
    frequencies = np.ones(counts.shape[1], np.int64)
    np.add.at(frequencies, counts.indices, 1)
    return (1 + np.log((1 + counts.shape[0]) / frequencies)).astype(np.float32)


def _weighted(counts: sparse.csr_matrix, idf: np.ndarray) -> sparse.csr_matrix:
    """Scales the columns by `idf`, then each row to length 1, in place."""
    counts.data *= idf[counts.indices]
    inplace_csr_row_normalize_l2(counts)
    return counts
