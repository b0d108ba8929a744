"""What every part of the speed benchmark works with."""

from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.measure import Cost, emptied, measure

Row = tuple[str, str]  # the work, and what was measured
LARGE = 242  # copies of beer, which make 249,018 questions


class Bench:
    def __init__(self, inputs: Inputs, scale: float) -> None:
        self.inputs, self._scale = inputs, scale
        self.folder = emptied(inputs.folder / "runs")

    def copies(self, at_full_scale: int) -> int:
        return max(1, round(at_full_scale * self._scale))

    def grown(self, site: str, copies: int) -> Path:
        return self.inputs.grown(site, self.copies(copies))

    def command(self, name: str, *arguments: str | Path, limit: int | None = None) -> Cost:
        """A pyscore command on the workspace `name`, which is ended if it passes `limit` bytes."""
        workspace = self.folder / name
        return measure("pyscore", *arguments, "-w", workspace, watch=workspace, limit=limit)

    def calls(self, name: str, files: Path, *methods: str) -> Cost:
        """One Python process, which registers `files` and then calls methods of `Workspace`."""
        return measure("benchmarks.calls", self.folder / name, files, *methods)
