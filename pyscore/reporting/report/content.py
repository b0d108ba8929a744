"""What the report shows."""

from dataclasses import dataclass, field
from typing import Any

from pyscore.registry.saved_models import SavedModel

Row = dict[str, Any]


@dataclass
class Study:
    """A saved model with its held-out figures and its queue. Any of the three may be missing."""

    model: SavedModel | None = None
    results: list[Row] = field(default_factory=list)  # the leading model's comes first
    rocs: dict[str, list[Row]] = field(default_factory=dict)  # by model
    precisions: dict[str, list[Row]] = field(default_factory=dict)
    calibrations: dict[str, list[Row]] = field(default_factory=dict)
    costs: list[Row] = field(default_factory=list)  # of the leading model
    groups: list[Row] = field(default_factory=list)
    importances: list[Row] = field(default_factory=list)
    ranker: SavedModel | None = None  # the model of the queue
    queue: list[Row] = field(default_factory=list)


@dataclass
class Site:
    name: str
    snapshots: list[Row]
    totals: Row
    period: str
    timeline: list[Row]
    edited_share: float | None  # of questions whose text may be post-edit
    studies: dict[str, Study]  # by task
    replay: list[Row] = field(default_factory=list)
    why_no_importances: str = ""

    @property
    def is_synthetic(self) -> bool:
        return any(snapshot["is_synthetic"] for snapshot in self.snapshots)
