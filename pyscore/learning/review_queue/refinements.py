"""Tails of the quality functions, and the refinements of a queue that they make."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.learning.thresholds import parse_share

# Each metric set's symbol in the paper.
SYMBOLS = {"stack_overflow": "M_SO", "readability": "M_R", "popularity": "M_P"}

QUANTILES = (0.05, 0.10, 0.15, 0.20, 0.25, 0.33, 0.40, 0.50, 0.60, 0.75, 0.90)


@dataclass(frozen=True)
class Tail:
    """A(M, q), the best share q of questions by the function of M, or D(M, q), the worst."""

    end: str
    metric_set: str
    share: float

    def __post_init__(self) -> None:
        if self.metric_set not in SYMBOLS:
            raise PyscoreError(
                f"There is no metric set {self.metric_set!r}. Choose one of: {', '.join(SYMBOLS)}."
            )

    def __str__(self) -> str:
        share = f"{self.share:.2f}" if round(self.share, 2) == self.share else self.share
        return f"{self.end}({SYMBOLS[self.metric_set]}, {share})"

    def holds(self, ranked: pd.DataFrame) -> np.ndarray:
        """A tied or unranked question is outside A and inside D, so it stays in the queue."""
        below = ranked[f"{self.metric_set}_quantile"].to_numpy()
        return below >= round(1 - self.share, 9) if self.end == "A" else ~(below >= self.share)


@dataclass(frozen=True)
class Refinement:
    """The queue less the union of the A tails, intersected with each D tail."""

    tails: tuple[Tail, ...] = ()

    @classmethod
    def of(
        cls,
        drop_best: Mapping[str, float | str] | None = None,
        keep_worst: Mapping[str, float | str] | None = None,
    ) -> Refinement:
        ends = {"A": drop_best or {}, "D": keep_worst or {}}
        tails = (
            Tail(end, name, parse_share(f"tail of {name}", share))
            for end, shares in ends.items()
            for name, share in shares.items()
        )
        return cls(tuple(tails))

    def __str__(self) -> str:
        best = [str(tail) for tail in self.tails if tail.end == "A"]
        name = " ∩ ".join(["RQ", *(str(tail) for tail in self.tails if tail.end == "D")])
        union = " \N{UNION} ".join(best)
        if not best:
            return name
        return f"{name} \\ ({union})" if len(best) > 1 else f"{name} \\ {union}"

    def keeps(self, queue: pd.DataFrame) -> np.ndarray:
        kept = np.ones(len(queue), dtype=bool)
        for tail in self.tails:
            kept &= tail.holds(queue) == (tail.end == "D")
        return kept


# The rows of the paper's Table V, in its order.
PAPER_REFINEMENTS = (
    Refinement.of({"popularity": 0.25}),
    Refinement.of({"popularity": 0.25, "stack_overflow": 0.05}),
    Refinement.of({"readability": 0.25, "popularity": 0.10}),
    Refinement.of({"popularity": 0.33}),
    Refinement.of({"readability": 0.33}),
    Refinement.of({"readability": 0.40}),
    Refinement.of({"popularity": 0.40}),
    Refinement.of(keep_worst={"popularity": 0.40}),
    Refinement.of(keep_worst={"readability": 0.40}),
)


def candidates() -> Iterator[Refinement]:
    """The refinements that a goal chooses from, simplest first. The paper's nine are among them."""
    yield Refinement()
    for metric_set, share in product(SYMBOLS, QUANTILES):
        yield Refinement.of({metric_set: share})
        yield Refinement.of(keep_worst={metric_set: share})
    for pair, shares in product(combinations(SYMBOLS, 2), product(QUANTILES, repeat=2)):
        yield Refinement.of(dict(zip(pair, shares, strict=True)))
