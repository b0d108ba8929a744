"""What the report shows."""

from dataclasses import dataclass, field
from typing import Any

from pyscore.registry.saved_models import SavedModel

Row = dict[str, Any]

OUTCOMES = ("low_quality", "closed", "deleted")


@dataclass
class Queue:
    """The first of a site's open questions, by one model."""

    model: SavedModel
    open_questions: int
    in_sample: int  # of the open questions
    questions: list[Row]
    packed: str = ""  # the same, for the page's script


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
    queue: Queue | None = None


@dataclass
class Site:
    name: str
    snapshots: list[Row]
    totals: Row
    asked_a_day: float | None
    period: str
    timeline: list[Row]
    tags: list[Row]
    edited_share: float | None  # of questions whose text may be post-edit
    studies: dict[str, Study]  # by task
    replay: list[Row]
    why_no_importances: str = ""

    @property
    def is_synthetic(self) -> bool:
        return any(snapshot["is_synthetic"] for snapshot in self.snapshots)

    @property
    def known_outcomes(self) -> list[str]:
        return [name for name in OUTCOMES if self.totals[f"{name}_known"]]

    @property
    def models(self) -> list[SavedModel]:
        """The saved ones that are shown."""
        studies = self.studies.values()
        found = [m for s in studies for m in (s.model, s.queue.model if s.queue else None) if m]
        return list({model.model: model for model in found}.values())

    @property
    def names(self) -> tuple[list[str], list[str]]:
        """Of every target and every model that is shown."""
        pairs = [(model.target, model.model) for model in self.models]
        pairs += [(row["target"], row["model"]) for s in self.studies.values() for row in s.results]
        targets = [*OUTCOMES, *(target for target, _ in pairs)]
        return list(dict.fromkeys(targets)), list(dict.fromkeys(model for _, model in pairs))
