"""Times pyscore beside the baseline, and prints one table. Run it on an otherwise idle machine."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tabulate import tabulate

from benchmarks import agreement
from benchmarks.inputs import Inputs, size_of, warmed
from benchmarks.measure import Cost, emptied, measure
from benchmarks.scoring import BULK
from pyscore import Workspace

Row = tuple[str, str, str]  # the work, its target, what was measured
STEPS = ("add", "build", "train", "predict")


class Benchmark:
    def __init__(self, inputs: Inputs, scale: float) -> None:
        self.inputs, self.scale = inputs, scale
        self.folder = emptied(inputs.folder / "runs")

    def against_baseline(self) -> Iterator[Row]:
        xml = self._grown("beer", 242)
        archive = self.inputs.packed(xml)
        unpacked, tables, features, scores = (self.folder / "baseline" / n for n in "abcd")
        unpack, load, derive, learn = (
            measure("benchmarks.baseline", *stage).seconds
            for stage in [
                ("unpack", next(warmed(archive).iterdir()), unpacked),
                ("load", unpacked, tables),
                ("features", tables, features),
                ("predict", features, scores),
            ]
        )
        emptied(unpacked)
        large, tenth = self._steps("large", xml), self._steps("tenth", self._grown("beer", 24))
        packed = self._pyscore("packed", "add", warmed(archive))
        whole = self._pyscore("whole", "run", warmed(archive))

        workspace = Workspace(self.folder / "large")
        shares = agreement.equal_shares(features, workspace)
        questions = len(workspace.labels())
        size = f"{size_of(xml) / 1e9:.1f} GB"
        yield f"{size} of XML to typed tables", "5x", _ratio(load, large["add"])
        yield "the same from a BZip2 .7z", "7x", _ratio(unpack + load, packed)
        yield (
            f"all features and term counts, {questions:,} questions",
            "10x",
            _ratio(derive, large["build"]),
        )
        yield (
            "archives to predictions (`run`, with its evaluation and report)",
            "10x, at least 5x",
            _ratio(unpack + load + derive + learn, whole),
        )
        growth = (f"{step} {large[step].seconds / tenth[step].seconds:.1f}x" for step in STEPS)
        yield "ten times the data", "at most 12x", ", ".join(growth)
        yield (
            "the baseline's answers",
            "the same",
            f"row counts differ in {len(agreement.differing_row_counts(tables, workspace))} tables;"
            f" {(shares == 1).sum()} of {len(shares)} columns agree on every question, and"
            f" {shares.mean():.1%} of all values",
        )
        yield self._scoring("large", f"{questions:,} questions")

    def another_site(self) -> Iterator[Row]:
        xml = self._grown("apple.meta", 110)
        tables = self.folder / "baseline" / "e"
        load = measure("benchmarks.baseline", "load", next(warmed(xml).iterdir()), tables).seconds
        ours = self._pyscore("another", "add", warmed(xml))
        yield f"{size_of(xml) / 1e9:.1f} GB of XML from another site", "3x", _ratio(load, ours)

    def bounded_memory(self) -> Iterator[Row]:
        xml = self._grown("apple.meta", 400, snapshots=2)
        Workspace(self.folder / "capped", quiet=True).register(self.inputs.packed(xml))
        cost = self._pyscore("capped", "build", PYSCORE_MEMORY="4GB")
        yield (
            f"{size_of(xml) / 1e9:.1f} GB of XML in two archives, built under a 4 GB cap",
            "finishes, with little temporary disk",
            f"{cost.seconds:.0f} s, {cost.memory / 1e9:.1f} GB of memory, "
            f"{cost.scratch / 1e9:.1f} GB of temporary disk",
        )
        emptied(self.folder / "capped")

    def heavy_account(self) -> Iterator[Row]:
        spread = self._grown("iot", 40)
        costs = {}
        for name, xml in {"spread": spread, "heavy": self.inputs.with_one_owner(spread)}.items():
            self._pyscore(name, "add", xml)
            costs[name] = self._pyscore(name, "build").seconds
        events = Workspace(self.folder / "heavy").query(
            "select count(*) from intermediate.int_user_events where user_id = 1"
        )
        yield (
            f"one account with {events.iloc[0, 0]:,} events",
            "no slower than spread",
            f"{costs['heavy']:.1f} s, against {costs['spread']:.1f} s",
        )

    def growth(self) -> Iterator[Row]:
        sites = {"one": self.inputs.grown("beer", 1), "many": self._grown("beer", 242)}
        seconds, questions = {}, {}
        for name, xml in sites.items():
            for step in STEPS:
                self._pyscore(name, step, *[warmed(xml)] * (step == "add"))
            questions[name] = len(Workspace(self.folder / name).labels())
            seconds[name] = self._to_predictions(name, self.inputs.page_after(xml))
        yield (
            f"100 new questions on {questions['many']:,}, beside the same on {questions['one']:,}",
            "at most 1.5x",
            f"{seconds['many'] / seconds['one']:.2f}x ({seconds['many']:.1f} s against "
            f"{seconds['one']:.1f} s)",
        )
        # Beside those newer questions, the old dump would be refused as a cut.
        page_day = next(self.inputs.page_after(sites["many"]).iterdir()).name
        self._pyscore("many", "remove", sites["many"].name, page_day)
        warehouse, [dump] = self.folder / "many" / "warehouse.duckdb", sites["many"].iterdir()
        further = {
            "the same dump under a later date": (dump, "2030-01-01", "under 15%"),
            "a dump with every view count and 3% of the bodies changed": (
                self.inputs.changed(sites["many"]) / dump.name,
                "2030-04-01",
                "about what changed",
            ),
        }
        for work, (files, day, target) in further.items():
            size = warehouse.stat().st_size
            took = self._to_predictions("many", warmed(files), "--date", day)
            grown = warehouse.stat().st_size / size - 1
            yield work, target, f"the file grows {grown:.1%}; {took:.0f} s to predictions"
        yield "a build with nothing new", "", f"{self._pyscore('many', 'build').seconds:.1f} s"

    def small_site(self) -> Iterator[Row]:
        run = self._pyscore("small", "run", self.inputs.real("beer"))
        quick = {
            "--help": measure("pyscore", "--help"),
            "status": self._pyscore("small", "status"),
            "query": self._pyscore("small", "query", "select count(*) from question_labels"),
        }
        yield "`run` on one small real site (beer)", "about 20 s", f"{run.seconds:.1f} s"
        yield (
            ", ".join(f"`{command}`" for command in quick),
            "well under 1 s",
            ", ".join(f"{cost.seconds:.2f} s" for cost in quick.values()),
        )
        yield self._scoring("small", "beer")

    def _grown(self, site: str, copies: int, snapshots: int = 1) -> Path:
        return self.inputs.grown(site, max(1, round(copies * self.scale)), snapshots)

    def _pyscore(self, name: str, *arguments: str | Path, **environment: str) -> Cost:
        workspace = self.folder / name
        return measure("pyscore", *arguments, "-w", workspace, watch=workspace, **environment)

    def _steps(self, name: str, xml: Path) -> dict[str, Cost]:
        warmed(xml)
        return {step: self._pyscore(name, step, *[xml] * (step == "add")) for step in STEPS}

    def _to_predictions(self, name: str, *given: str | Path) -> float:
        commands = (("add", *given), ("build",), ("predict",))
        return sum(self._pyscore(name, *command).seconds for command in commands)

    def _scoring(self, name: str, label: str) -> Row:
        printed = measure("benchmarks.scoring", self.folder / name).messages
        one, bulk = map(float, printed.split()[-2:])
        return (
            f"`score` in a warm process, on {label}",
            "about 50 ms; 2,000 a second",
            f"{one * 1000:.0f} ms; {BULK / bulk:,.0f} a second",
        )


def _ratio(baseline: float, ours: Cost) -> str:
    return (
        f"{baseline / ours.seconds:.1f}x ({ours.seconds:.0f} s against {baseline:.0f} s; "
        f"{ours.memory / 1e9:.1f} GB)"
    )


def main() -> None:
    parts = "against_baseline another_site bounded_memory heavy_account growth small_site".split()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run this part alone")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every large input")
    parser.add_argument(
        "--shared",
        type=Path,
        default=Path("../shared"),
        help="the folder with data/dumps and tools/scale_dump.py",
    )
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(tempfile.gettempdir(), "pyscore-benchmark"),
        help="where inputs are kept between runs; it needs 35 GB",
    )
    options = parser.parse_args()
    benchmark = Benchmark(Inputs(options.shared.resolve(), options.folder.resolve()), options.scale)
    rows = [row for part in options.only or parts for row in getattr(benchmark, part)()]
    print(tabulate(rows, ["Work", "Target", "Measured"], tablefmt="github"))


if __name__ == "__main__":
    main()
