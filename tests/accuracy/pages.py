"""Puts figures into words, and into the marked tables of the docs.

A marked table has a line for each row of one group. Its header chooses the figures, by the titles below; any other
column is prose, and is left as it is.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from image_sets import ROOT
from rows import Figures, Limit, Row

PAGES = [ROOT / "docs/accuracy.md", ROOT / "docs/fuzzy-methods.md"]
MARKED_TABLE = re.compile(r"(?P<marker><!-- tests/accuracy/run --write (?P<group>\S+) -->\n\n)(?P<table>(\|.*\n)+)")
# In a cell, this parts the measurement from its limit.
BREAK = "<br>"

# A row's figures, by seed.
Runs = Mapping[int, Figures]


@dataclass(frozen=True)
class Column:
    title: str
    decimals: int = 1
    unit: str = "%"

    def scaled(self, value: float) -> float:
        return 100 * value if self.unit == "%" else value

    def measurement(self, values: Sequence[float]) -> str:
        mean, low, high = (f"{self.scaled(x):.{self.decimals}f}" for x in (fmean(values), min(values), max(values)))
        return mean + self.unit + (f" ({low}–{high})" if low != high else "")

    def limit(self, limit: Limit) -> str:
        return f"{'≥' if limit.is_floor else '≤'} {self.scaled(limit.bound):g}{self.unit}"


COLUMNS = {
    "images": Column("images", 0, ""),
    "auroc": Column("AUROC", 3, ""),
    "pg5": Column("good at 5% escapes"),
    "macro_f1": Column("macro F1", 2, ""),
    "good_accepted": Column("good accepted"),
    "escapes": Column("escapes"),
    "worst_escapes": Column("worst escapes"),
    "escape_bound": Column("bound in the summary"),
    "over_bound": Column("escapes over it"),
    "false_rejects": Column("false rejects"),
    "resampled": Column("resampled"),
    "damaged_frames": Column("damaged frames", 1, ""),
    "named_unknown": Column("named `unknown`"),
    "box_recall": Column("boxes found"),
    "box_class": Column("of those, rightly named"),
    "stray_regions": Column("strays", 1, ""),
    "shades_right": Column("named rightly"),
    "shades_sure": Column("sure enough to pass"),
    "sure_right": Column("of those, named rightly"),
    "train_s": Column("time to train", 1, " s"),
    "train_cpu_s": Column("CPU time to train", 0, " s"),
    "inspect_s": Column("time to inspect", 1, " s"),
}


def measurement(figure: str, runs: Runs) -> str:
    values = [figures[figure] for figures in runs.values() if figure in figures]
    return COLUMNS[figure].measurement(values) if values else ""


def limits(figure: str, row: Row) -> list[str]:
    return [COLUMNS[figure].limit(limit) for limit in row.limits() if limit.figure == figure]


def report(row: Row, runs: Runs) -> str:
    """A row's figures beside their limits, for the terminal."""
    missed = [limit.figure for limit in row.missed(list(runs.values()))]
    lines = [f"{row.name}, seeds {' '.join(map(str, runs))}: {'MISSED ' + ', '.join(missed) if missed else 'ok'}"]
    lines += [f"  {figure:<16}{text:<24}{' '.join(limits(figure, row))}".rstrip()
              for figure in COLUMNS if (text := measurement(figure, runs))]
    return "\n".join(lines)


def updated_cells(cells: Mapping[str, str], row: Row, runs: Runs | None) -> dict[str, str]:
    """Limits are always brought up to date; measurements only if the row was run."""
    updated = {**cells, "row": f"`{row.name}`"}
    if runs:
        updated["seeds"] = " ".join(map(str, runs))
    for figure, column in COLUMNS.items():
        measured = measurement(figure, runs) if runs else cells.get(column.title, "").partition(BREAK)[0]
        updated[column.title] = BREAK.join([measured, *limits(figure, row)])
    return updated


def rewritten(page: str, rows: Sequence[Row], results: Mapping[str, Runs]) -> str:
    def rewrite_table(match: re.Match[str]) -> str:
        header, rule, *body = match["table"].splitlines()
        titles, *lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in [header, *body])
        published = {line[0].strip("`"): dict(zip(titles, line)) for line in lines}
        table = [header, rule]
        for row in rows:
            if row.group == match["group"]:
                cells = updated_cells(published.get(row.name, {}), row, results.get(row.name))
                table.append(f"| {' | '.join(cells.get(title, '') for title in titles)} |")
        return match["marker"] + "\n".join(table) + "\n"
    return MARKED_TABLE.sub(rewrite_table, page)


def write_pages(rows: Sequence[Row], results: Mapping[str, Runs]) -> None:
    for page in PAGES:
        page.write_text(rewritten(page.read_text(), rows, results))
