"""pyscore beside the baseline, the last release, and itself on a harder input."""

import os
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks import agreement
from benchmarks.bench import LARGE, Bench, Row
from benchmarks.inputs import size_of, warmed
from benchmarks.measure import Cost, emptied, measure
from benchmarks.scoring import BULK
from pyscore import Workspace


def baseline(bench: Bench) -> Iterator[Row]:
    xml = bench.grown("beer", LARGE)
    archive = bench.inputs.packed(xml)
    unpacked, tables, features, scores = (bench.folder / "baseline" / name for name in "abcd")
    unpack = measure("benchmarks.baseline", "unpack", next(warmed(archive).iterdir()), unpacked)
    emptied(unpacked)
    # Each of pyscore's steps follows the baseline's at once, since a machine's speed drifts.
    load = measure("benchmarks.baseline", "load", next(warmed(xml).iterdir()), tables).seconds
    added = bench.command("large", "add", warmed(xml))
    derive = measure("benchmarks.baseline", "features", tables, features).seconds
    built = bench.command("large", "build")
    learn = measure("benchmarks.baseline", "predict", features, scores).seconds
    whole = unpack.seconds + load + derive + learn

    predicted = bench.calls("archives", warmed(archive), "build", "train", "predict")
    emptied(bench.folder / "archives")
    yield "archives to predictions", _ratio(whole, predicted)
    ran = bench.command("run", "run", warmed(archive))
    yield "`run`, which adds `triage`, an evaluation and the report", _ratio(whole, ran)
    yield f"{size_of(xml) / 1e9:.1f} GB of XML to tables", _ratio(load, added)
    workspace = Workspace(bench.folder / "large")
    yield f"all features of {len(workspace.labels()):,} questions", _ratio(derive, built)

    copy = shutil.copytree(bench.folder / "run", bench.folder / "copy", symlinks=True)
    os.sync()
    queued = bench.calls("copy", bench.inputs.page_after(xml), "build", "predict", "queue")
    emptied(copy)
    size = (warehouse := bench.folder / "run" / "warehouse.duckdb").stat().st_size
    further = bench.calls("run", warmed(bench.inputs.changed(xml)), "build", "predict")
    yield (
        "a further dump with every view count and 3% of the bodies changed, to predictions",
        f"{_ratio(load + derive + learn, further)}; "
        f"the file grows {warehouse.stat().st_size / size - 1:.0%}",
    )
    yield "100 new questions, to the queue", _ratio(derive + learn, queued)
    emptied(bench.folder / "run")

    shares = agreement.equal_shares(features, workspace)
    yield (
        "the baseline's answers",
        f"row counts differ in {len(agreement.differing_row_counts(tables, workspace))} tables;"
        f" {(shares == 1).sum()} of {len(shares)} columns agree on every question, and"
        f" {shares.mean():.1%} of all values",
    )
    emptied(bench.folder / "large")


def release(bench: Bench) -> Iterator[Row]:
    """On a real site."""
    times: dict[str, list[float]] = {}
    for name, code in {"released": bench.inputs.released(), "small": Path.cwd()}.items():
        workspace = emptied(bench.folder / name)
        measure("compileall", "-q", "pyscore", folder=code)
        run = measure("pyscore", "run", bench.inputs.real("beer"), "-w", workspace, folder=code)
        printed = measure("benchmarks.scoring", workspace, folder=code).messages
        times[name] = [run.seconds, *map(float, printed.split()[-2:])]
    works = ("`run` on beer", "one `score`, warm", f"`score` of {BULK:,} questions")
    for work, old, new in zip(works, *times.values(), strict=True):
        yield (
            f"{work}, beside the last release",
            f"{old / new:.1f}x ({new:.3g} s against {old:.3g} s)",
        )


def heavy_account(bench: Bench) -> Iterator[Row]:
    spread = bench.grown("iot", 40)
    inputs = {"spread": spread, "heavy": bench.inputs.with_one_owner(spread)}
    costs: dict[str, list[float]] = {name: [] for name in inputs}
    for name, xml in [*inputs.items()] * 3:
        emptied(bench.folder / name)
        bench.command(name, "add", xml)
        costs[name].append(bench.command(name, "build").seconds)
    events = Workspace(bench.folder / "heavy").query(
        "select count(*) from intermediate.int_user_events where user_id = 1"
    )
    even, heavy = map(statistics.median, costs.values())
    yield (
        f"a build where one account has {events.iloc[0, 0]:,} events, beside the same spread out",
        f"{even / heavy:.2f}x ({heavy:.1f} s against {even:.1f} s)",
    )


def _ratio(baseline: float, ours: Cost) -> str:
    return (
        f"{baseline / ours.seconds:.1f}x ({ours.seconds:.3g} s against {baseline:.0f} s; "
        f"{ours.memory / 1e9:.1f} GB)"
    )
