"""Time each feature beside its peer. Let nothing else run meanwhile."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from tabulate import tabulate

from benchmarks import experiments, inducer, reading
from benchmarks.harness import Data, Row

BENCHMARKS = {
    "reading": reading.conllu_files,
    "inducer": inducer.five_thousand_contexts,
    "paper": experiments.paper_preset,
    "search": experiments.grid_search,
}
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
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        data = Data(arguments.parsed, arguments.ratings, Path(scratch))
        for name in arguments.only:
            table = tabulate(map(cells, BENCHMARKS[name](data)), HEADERS, "github", floatfmt=".3g")
            print(f"## {name}\n\n{table}\n", flush=True)


if __name__ == "__main__":
    main()
