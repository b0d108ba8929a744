"""Times pyscore, and prints a table for each part. Run it on an otherwise idle machine."""

import argparse
import tempfile
from pathlib import Path

from tabulate import tabulate

from benchmarks.bench import Bench
from benchmarks.beside_baseline import baseline, heavy_account, release
from benchmarks.commands import commands
from benchmarks.inputs import Inputs
from benchmarks.scale import scale

USUAL = {"baseline": baseline, "release": release, "heavy-account": heavy_account}
PARTS = USUAL | {"commands": commands, "scale": scale}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[*PARTS], action="append", help="run this part alone")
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
        help="where inputs are kept between runs; it needs 25 GB, or 70 GB for `scale`",
    )
    options = parser.parse_args()
    bench = Bench(Inputs(options.shared.resolve(), options.folder.resolve()), options.scale)
    for part in options.only or USUAL:
        rows = list(PARTS[part](bench))
        print(tabulate(rows, ["Work", "Measured"], "github"), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
