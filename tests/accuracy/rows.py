"""Reads rows.toml: what is measured, and the limits that it must keep."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from image_sets import HERE, AccuracyError

# The value of each figure, for one seed.
Figures = Mapping[str, float]


@dataclass(frozen=True)
class Limit:
    figure: str
    bound: float
    is_floor: bool

    def holds(self, runs: Sequence[Figures]) -> bool:
        """Judges the mean of the runs. A figure that was not measured misses its limit."""
        if not runs or any(self.figure not in run for run in runs):
            return False
        # Rounded, so that a mean which equals the bound is not failed by its last bit.
        mean = round(fmean(run[self.figure] for run in runs), 9)
        return mean >= self.bound if self.is_floor else mean <= self.bound


@dataclass(frozen=True)
class Row:
    """rows.toml explains the fields."""

    group: str
    name: str
    set: str
    train: str
    quick: bool = False
    by_part: bool = False
    hide_parts: bool = False
    shift: bool = False
    leave_out: str | None = None
    recipe: str | None = None
    settings: list[str] = field(default_factory=list)
    at_least: dict[str, float] = field(default_factory=dict)
    at_most: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.train not in ("annotations", "classes", "good", "shades"):
            raise AccuracyError(f"{self.name}: train is '{self.train}', not annotations, classes, good or shades")

    def limits(self) -> list[Limit]:
        # The public frames are whole, so wherever good ones are inspected, none may be called damaged.
        ceilings = ({"damaged_frames": 0.0} if "good_accepted" in self.at_least else {}) | self.at_most
        return ([Limit(figure, bound, is_floor=True) for figure, bound in self.at_least.items()]
                + [Limit(figure, bound, is_floor=False) for figure, bound in ceilings.items()])

    def missed(self, runs: Sequence[Figures]) -> list[Limit]:
        return [limit for limit in self.limits() if not limit.holds(runs)]


def read_rows() -> list[Row]:
    groups = tomllib.loads((HERE / "rows.toml").read_text())
    return [Row(group, name, **fields) for group, rows in groups.items() for name, fields in rows.items()]
