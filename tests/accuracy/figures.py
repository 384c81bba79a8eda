"""Compares records with labels. docs/accuracy.md says what each figure means."""

import math
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, mode
from typing import Any

from image_sets import GOOD, Image, ImageSet, read_polygons

# Labelled boxes are loose, and a pinhole is a few pixels wide: so boxes are padded, and a small overlap is a match.
BOX_PADDING_PX = 8
MATCHING_IOU = 0.1
# The default of routing.automatic_above.
SURE_ABOVE = 0.8


@dataclass(frozen=True)
class Outcome:
    """What Kilnsight said of one part."""

    images: list[Image]
    record: dict[str, Any]

    @property
    def label(self) -> str:
        """A part whose shots are labelled differently has the commonest of their defects."""
        return mode([image.label for image in self.images if image.label != GOOD] or [GOOD])

    @property
    def score(self) -> float:
        """A part that could not be judged was stopped, so it ranks as the most defective."""
        return math.inf if self.record["score"] is None else float(self.record["score"])


@dataclass(frozen=True)
class Box:
    label: str
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(label: str, corners: Iterable[tuple[float, float]]) -> "Box":
        xs, ys = zip(*corners)
        return Box(label, min(xs), min(ys), max(xs), max(ys))

    def padded(self, margin: float) -> "Box":
        return Box(self.label, self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def shared_area(self, other: "Box") -> float:
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(width, 0) * max(height, 0)


def padded_iou(first: Box, second: Box) -> float:
    first, second = first.padded(BOX_PADDING_PX), second.padded(BOX_PADDING_PX)
    shared = first.shared_area(second)
    return shared / (first.area() + second.area() - shared)


def share(outcomes: Iterable[Outcome], field: str, value: str) -> float:
    return fmean(outcome.record[field] == value for outcome in outcomes)


def route_figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    good = [outcome for outcome in outcomes if outcome.label == GOOD]
    defective = [outcome for outcome in outcomes if outcome.label != GOOD]
    figures = {"images": sum(len(o.images) for o in outcomes), "resampled": share(outcomes, "route", "resample")}
    if good:
        figures["good_accepted"] = share(good, "route", "accept")
        figures["false_rejects"] = share(good, "reason", "defect")
        figures["damaged_frames"] = sum(outcome.record["reason"] == "damaged_frame" for outcome in good)
    if defective:
        classes = [[o for o in defective if o.label == label] for label in {o.label for o in defective}]
        figures["escapes"] = share(defective, "route", "accept")
        figures["worst_escapes"] = max(share(members, "route", "accept") for members in classes)
        figures["named_unknown"] = share(defective, "class", "unknown")
    return figures


def ranking_figures(folds: Iterable[Sequence[Outcome]]) -> dict[str, float]:
    """Means over the folds that hold both kinds of part, since the scores of two models do not compare."""
    aurocs, pg5s = [], []
    for fold in folds:
        good = [outcome.score for outcome in fold if outcome.label == GOOD]
        defective = sorted(outcome.score for outcome in fold if outcome.label != GOOD)
        if good and defective:
            aurocs.append(fmean(0.5 if high == low else high > low for low in good for high in defective))
            fifth_percentile = defective[len(defective) * 5 // 100]
            pg5s.append(fmean(score < fifth_percentile for score in good))
    return {"auroc": fmean(aurocs), "pg5": fmean(pg5s)} if aurocs else {}


def macro_f1(outcomes: Sequence[Outcome]) -> float:
    def f1(label: str) -> float:
        truly = [outcome for outcome in outcomes if outcome.label == label]
        named = [outcome for outcome in outcomes if outcome.record["class"] == label]
        return 2 * sum(outcome.label == label for outcome in named) / (len(truly) + len(named))
    return fmean(map(f1, {outcome.label for outcome in outcomes}))


def box_figures(images: Sequence[tuple[list[Box], list[Box]]]) -> dict[str, float]:
    """From each image's labelled boxes, and the boxes of its regions."""
    boxes = found = rightly_named = strays = 0
    for labelled, regions in images:
        matched = set()
        for box in labelled:
            overlaps = [padded_iou(box, region) for region in regions]
            if overlaps and max(overlaps) >= MATCHING_IOU:
                best = overlaps.index(max(overlaps))
                matched.add(best)
                found += 1
                rightly_named += regions[best].label == box.label
        boxes += len(labelled)
        strays += len(regions) - len(matched)
    return {"box_recall": found / boxes, "box_class": rightly_named / max(found, 1),
            "stray_regions": strays / len(images)}


def labelled_boxes(image_set: ImageSet, image: Image) -> list[Box]:
    assert image.annotation
    size = subprocess.check_output(["identify", "-ping", "-format", "%w %h", image_set.folder / image.path])
    polygons = read_polygons(image_set.folder / image.annotation, *map(int, size.split()))
    return [Box.around(image_set.box_classes[number], corners) for number, corners in polygons]


def region_boxes(outcome: Outcome) -> list[Box]:
    return [Box(r["class"], r["x"], r["y"], r["x"] + r["width"], r["y"] + r["height"])
            for r in outcome.record["regions"]]


def shade_figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Every image is good, and its label is its shade. One that could not be judged is named wrongly."""
    def is_right(outcome: Outcome) -> bool:
        return bool(outcome.record["shade"]) and outcome.record["shade"]["class"] == outcome.label

    sure = [o for o in outcomes if o.record["shade"] and max(o.record["shade"]["memberships"].values()) > SURE_ABOVE]
    return {"images": len(outcomes), "shades_right": fmean(map(is_right, outcomes)),
            "shades_sure": len(sure) / len(outcomes), "sure_right": sum(map(is_right, sure)) / max(len(sure), 1)}


def all_figures(image_set: ImageSet, folds: Sequence[Sequence[Outcome]], classes_trained: bool) -> dict[str, float]:
    outcomes = [outcome for fold in folds for outcome in fold]
    figures = ranking_figures(folds)
    if figures and classes_trained:
        figures["macro_f1"] = macro_f1(outcomes)
    figures |= route_figures(outcomes)
    if image_set.box_classes:
        figures |= box_figures([(labelled_boxes(image_set, o.images[0]), region_boxes(o)) for o in outcomes])
    return figures
