"""Time each feature beside its peer. Let nothing else run meanwhile."""

import sys
import traceback
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from tempfile import TemporaryDirectory

from tabulate import tabulate

from benchmarks.harness import Data, Row

# Each module names its own benchmarks.
BENCHMARKS = {
    name: benchmark
    for module in iter_modules([str(Path(__file__).parent)])
    if module.name != "__main__"
    for name, benchmark in vars(import_module(f"benchmarks.{module.name}"))
    .get("BENCHMARKS", {})
    .items()
}
ONLY_WHEN_NAMED = ("ten-times", "inducer-large", "inducer-large-recipe")
HEADERS = ("job", "seconds", "peak GB", "peer", "its seconds", "its GB", "speed-up", "note")


def cells(row: Row) -> tuple:
    ours = row.job, row.ours.seconds, row.ours.peak_gb, row.peer_name
    if row.peer is None:
        return (*ours, None, None, None, row.note)
    return (
        *ours,
        row.peer.seconds,
        row.peer.peak_gb,
        row.peer.seconds / row.ours.seconds,
        row.note,
    )


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--parsed", type=Path, required=True, help="a folder of CoNLL-U files")
    parser.add_argument("--ratings", type=Path, required=True, help="the six public rating files")
    parser.add_argument("--corpus", type=Path, help="those CoNLL-U files, already indexed")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=BENCHMARKS,
        default=[name for name in BENCHMARKS if name not in ONLY_WHEN_NAMED],
        help=f"default: all but {', '.join(ONLY_WHEN_NAMED)}",
    )
    arguments = parser.parse_args()
    failed = []
    with TemporaryDirectory() as scratch:
        data = Data(arguments.parsed, arguments.ratings, Path(scratch), arguments.corpus)
        for name in arguments.only:
            rows = []
            try:
                for row in BENCHMARKS[name](data):
                    rows.append(cells(row))
            except Exception:
                traceback.print_exc()
                failed.append(name)
            print(f"## {name}\n\n{tabulate(rows, HEADERS, 'github', floatfmt='.3g')}\n", flush=True)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
