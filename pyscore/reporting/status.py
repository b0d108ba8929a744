"""A workspace's state as a person reads it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyscore.formatting.tables import render
from pyscore.formatting.terminal import inert

Rows = list[dict[str, Any]]


@dataclass
class Status:
    """What `status` and `run` give. Each table is a list of dicts; `str` lays them all out."""

    path: Path
    snapshots: Rows = field(default_factory=list)
    labels: Rows = field(default_factory=list)
    models: Rows = field(default_factory=list)
    quality: Rows = field(default_factory=list)
    riskiest: Rows = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    next_steps: dict[str, str] = field(default_factory=dict)  # command: what it does

    def __str__(self) -> str:
        tables = {
            "Snapshots": self.snapshots,
            "Labels": self.labels,
            "Models": self.models,
            "Quality on the newest half of the questions, held out in five folds": self.quality,
            "Riskiest open questions": self.riskiest,
        }
        parts = [f"Workspace {self.path}"]
        parts += [f"{title}\n{render(rows)}" for title, rows in tables.items() if rows]
        parts += ["\n".join(self.notes)] if self.notes else []
        width = max(map(len, self.next_steps), default=0)
        steps = [f"  {command:{width}}  # {what}" for command, what in self.next_steps.items()]
        return inert("\n\n".join([*parts, "\n".join(["Next", *steps])]))

    __repr__ = __str__
