"""Measures Kilnsight on two cores, and prints the results as a Markdown table."""

import argparse
import os
import re
import sys
import time
from pathlib import Path

from bench import ROOT, Bench
from process import BenchmarkError
from rows import SLOW, USUAL, Row

CORES = 2


def parse_arguments() -> argparse.Namespace:
    measurements = {measure.__name__: measure for measure in USUAL + SLOW}
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kilnsight")
    parser = argparse.ArgumentParser("tests/benchmarks/run", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROWS",
                        help=f"any of {', '.join(measurements)} (default: all but the last five, which are slow)")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared",
                        help="holds the image sets in data/ (default: %(default)s)")
    parser.add_argument("--cache", type=Path, default=cache,
                        help="keeps peers, models and generated images (default: %(default)s)")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(measurements):
        parser.error(f"no such rows: {', '.join(unknown)}")
    args.measurements = [measurements[name] for name in args.rows] or USUAL
    return args


def hardware() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return f"Measured on {len(os.sched_getaffinity(0))} cores of {processor[0]}, with {gibibytes:.0f} GiB of memory."


def print_table(rows: list[Row]) -> None:
    print("| measure | result | floor | aim | from |\n|---|---|---|---|---|")
    for row in rows:
        print(f"| {row.measure} | {row.result} | {row.floor} | {row.aim} | {row.basis} |")
    print(f"\n{hardware()}")


def main() -> int:
    args = parse_arguments()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    # Where these are set, they hold NumPy's matrix products back.
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)

    bench = Bench(args.shared.resolve(), args.cache.resolve())
    rows: list[Row] = []
    failed = False
    began = time.monotonic()
    for measure in args.measurements:
        print(f"{measure.__name__} (at {time.monotonic() - began:.0f} s)", file=sys.stderr)
        try:
            for row in measure(bench):
                print(f"  {row.measure}: {row.result} ({row.basis})", file=sys.stderr)
                rows.append(row)
        except BenchmarkError as error:
            print(f"  not measured: {error}", file=sys.stderr)
            failed = True
    print_table(rows)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
