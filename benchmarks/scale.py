"""Two million questions in two dumps under a memory limit, beside an eighth of them."""

from collections.abc import Iterator

from benchmarks.bench import Bench, Row
from benchmarks.measure import Cost, emptied
from pyscore import Workspace

LIMIT = 4_000_000_000
COPIES = (243, 1944)


def scale(bench: Bench) -> Iterator[Row]:
    small, large = (_steps(bench, bench.copies(copies)) for copies in COPIES)
    for work, cost in large.items():
        yield (
            f"under {LIMIT / 1e9:.0f} GB: {work}",
            f"{cost.seconds:.0f} s, {cost.seconds / small[work].seconds:.1f} times an eighth's; "
            f"{cost.memory / 1e9:.1f} GB of memory, {cost.scratch / 1e9:.1f} GB of temporary disk",
        )
    workspace = Workspace(bench.folder / "scale")
    yield (
        f"the warehouse of {len(workspace.labels()):,} questions",
        f"{workspace.warehouse_path.stat().st_size / 1e9:.1f} GB",
    )
    emptied(workspace.path)


def _steps(bench: Bench, copies: int) -> dict[str, Cost]:
    first, second = sorted(bench.inputs.two_archives("beer", copies).iterdir())
    emptied(bench.folder / "scale")
    commands = {
        "`add` the first dump, with half of the questions": ("add", first),
        "`build` it": ("build",),
        "`add` the second dump": ("add", second),
        "`build` that": ("build",),
        "`train` `stacked`": ("train",),
        "`train` `triage`": ("train", "--model", "triage"),
        "`predict` with both": ("predict",),
        "`queue`": ("queue",),
    }
    return {work: bench.command("scale", *each, limit=LIMIT) for work, each in commands.items()}
