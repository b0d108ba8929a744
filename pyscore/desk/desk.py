"""What the desk's routes share."""

from typing import Any

from fastapi import HTTPException

from pyscore.desk import deciding
from pyscore.desk.gate import Gate
from pyscore.desk.keeper import Keeper
from pyscore.desk.shelf import Row, Shelf
from pyscore.errors import WarehouseHeld
from pyscore.registry.registry import Registry
from pyscore.scoring.scorer import Scorer

SECONDS_TO_WAIT_FOR_BUILD = 3600


class Desk:
    def __init__(self, registry: Registry) -> None:
        self.folder = folder = registry.folder
        self.shelf, self.gate = Shelf(folder.path), Gate(folder)
        self.keeper = Keeper(folder, self.shelf, self.gate)
        self._scorer = Scorer(registry)

    def site(self, name: str | None) -> tuple[str, dict[str, Row]]:
        """The site of this name, or else the first, and every site's facts."""
        sites = self.shelf.sites()
        if not sites:
            raise HTTPException(
                503, "There is no queue yet. It comes when `pyscore run` or `fetch` has finished."
            )
        if name and name not in sites:
            raise HTTPException(
                404, f"There is no site {name!r:.60}. Choose one of: {', '.join(sites)}."
            )
        return name or next(iter(sites)), sites

    def decide(self, site: str, question_id: int, decision: str, seen: str = "") -> int:
        site, _ = self.site(site)
        return deciding.decide(self.folder, site, question_id, decision, self.gate, seen)

    def score(self, question: dict[str, Any]) -> Row:
        while True:
            with self.gate.entered(SECONDS_TO_WAIT_FOR_BUILD):
                try:
                    return next(self._scorer.batches(question, None, None))[0]
                except WarehouseHeld:  # A build began at that very moment.
                    continue
