"""The words and tags that are fit to be given as reasons."""

import numpy as np
import pandas as pd
from scipy import sparse, stats

from pyscore.learning import columns
from pyscore.learning.reasons import Reason

MOST = 3
MIN_RATIO = 1.5  # of the rate of positives with the term, to the site's
MAX_WORD_SHARE = 0.1  # of questions; a commoner word is the site's subject, or says nothing
FALSE_DISCOVERIES = 0.02


class TellingTerms:
    """Terms that raise the risk, and whose questions have measurably fared worse on the site."""

    def __init__(
        self,
        kind: str,
        terms: np.ndarray,
        block: sparse.csr_matrix,
        labels: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        has, known = block.sign().T, np.isfinite(labels)
        uses, positives = has @ known.astype(float), has @ np.nan_to_num(labels)
        rate = np.nansum(labels) / max(known.sum(), 1)
        tried = np.flatnonzero(
            (uses >= 10) & ((uses <= MAX_WORD_SHARE * known.sum()) | (kind == "tag"))
        )
        chances = stats.false_discovery_control(
            stats.binom.sf(positives[tried] - 1, uses[tried], rate)
        )
        is_worse = (chances <= FALSE_DISCOVERIES) & (
            positives[tried] >= MIN_RATIO * rate * uses[tried]
        )
        telling = tried[is_worse & (weights[tried] > 0)]
        self.columns = telling[np.argsort(-weights[telling], kind="stable")]
        self.kind, self.terms = kind, terms[self.columns].astype(str)

    def reason(
        self, questions: pd.DataFrame, block: sparse.csr_matrix, weights: np.ndarray
    ) -> Reason:
        found = block[:, self.columns]
        found.sort_indices()
        texts = [columns.texts(questions, name) for name in ("title", "prose", "code")]

        def words(row: int) -> str:
            terms = self.terms[
                found.indices[found.indptr[row] : found.indptr[row + 1]][:MOST]
            ].tolist()
            if self.kind == "tag":
                return f"questions tagged {' or '.join(terms)} often fare badly here"
            text = " ".join(part[row].as_py() for part in texts).lower()
            written = dict.fromkeys(f'"{_word_for(stem, text)}"' for stem in terms)
            return f"questions that say {' or '.join(written)} often fare badly here"

        return Reason(weights * (np.diff(found.indptr) > 0), words)


def _word_for(stem: str, text: str) -> str:
    """The shortest word of `text` that starts with `stem`, in which i may stand for a last y."""
    words = []
    for start in (stem, stem[:-1] + "y") if stem.endswith("i") else (stem,):
        at = text.find(start)
        while at >= 0:
            end = at + len(start)
            if not text[at - 1 : at].isalnum():
                while text[end : end + 1].isalpha():
                    end += 1
                if end - at == len(stem):
                    return text[at:end]
                words.append(text[at:end])
            at = text.find(start, end)
    return min(words, key=len, default=stem)
