"""Measures Kilnsight on the public image sets. Ends with status 1 if a row misses a limit or cannot be measured."""

import argparse
import json
import sys
from pathlib import Path

from cross_validation import Program
from image_sets import DEFAULT_DATA, ROOT, AccuracyError, open_set, read_selection
from pages import Runs, report, write_pages
from rows import Figures, Row, read_rows

USUAL_GROUPS = ["main", "boxes"]
# The limits are set for the mean of these.
SEEDS = [1, 2, 3]


def parse_arguments(rows: list[Row]) -> argparse.Namespace:
    groups = list(dict.fromkeys(row.group for row in rows))
    parser = argparse.ArgumentParser("tests/accuracy/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="ROW",
                        help=f"rows of rows.toml, or its groups: {', '.join(groups)} "
                             f"(default: {' and '.join(USUAL_GROUPS)})")
    parser.add_argument("--exe", type=Path, default=ROOT / "build/kilnsight", help="the program (default: %(default)s)")
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, metavar="DIR",
                        help="holds the image sets (default: %(default)s)")
    parser.add_argument("--quick", action="store_true",
                        help="stop a row at the first seed with which it keeps its limits; "
                             "if no rows are named, run those marked quick")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS, metavar="N",
                        help="training seeds; name rows before this option (default: 1 2 3)")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", dest="settings",
                        help="change one setting of every row's recipe; may be repeated")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep each fold's model, summary and records here")
    parser.add_argument("--write", action="store_true", help="put the figures of the rows that were run into the docs")
    parser.add_argument("--json", action="store_true", help="print each row's figures by seed, and apply no limits")
    args = parser.parse_args()
    if unknown := set(args.names) - {row.name for row in rows} - set(groups):
        parser.error(f"no such rows or groups: {', '.join(sorted(unknown))}")
    if args.write and (args.settings or args.quick):
        parser.error("--write publishes whole runs of the rows as they stand, so it excludes --set and --quick")
    return args


def choose(rows: list[Row], names: list[str], quick: bool) -> list[Row]:
    if quick and not names:
        return [row for row in rows if row.quick]
    return [row for row in rows if {row.name, row.group} & set(names or USUAL_GROUPS)]


def run_row(row: Row, args: argparse.Namespace) -> Runs:
    selection = read_selection(row.set)
    image_set = open_set(args.data / row.set, selection)
    if image_set.sha256() != selection.sha256:
        print(f"warning: the files in {image_set.folder} are not those of the published figures", file=sys.stderr)
    program = Program(args.exe.resolve(), args.settings, args.keep)
    runs: dict[int, Figures] = {}
    for seed in args.seeds:
        runs[seed] = program.measure(row, image_set, seed)
        # One seed strays further than the mean of three. So a quick run does not fail on one, nor loosen the limits
        # for it: it goes on to the next.
        if args.quick and not row.missed(list(runs.values())):
            break
    return runs


def main() -> int:
    rows = read_rows()
    args = parse_arguments(rows)
    if args.json:
        print(json.dumps({row.name: run_row(row, args) for row in choose(rows, args.names, args.quick)}))
        return 0
    passed: list[str] = []
    skipped, failed = [], []
    for row in choose(rows, args.names, args.quick):
        if not (args.data / row.set).is_dir():
            print(f"{row.name}: skipped, since {args.data / row.set} is missing; see docs/accuracy.md", flush=True)
            skipped.append(row.name)
            continue
        try:
            runs = run_row(row, args)
        except (AccuracyError, OSError) as error:
            print(f"{row.name}: NOT MEASURED: {error}", flush=True)
            failed.append(row.name)
            continue
        print(report(row, runs), flush=True)
        (failed if row.missed(list(runs.values())) else passed).append(row.name)
        if args.write:
            write_pages(rows, {row.name: runs})
    print(f"{len(passed)} passed, {len(skipped)} skipped, {len(failed)} failed", *failed, sep="\n  ")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
