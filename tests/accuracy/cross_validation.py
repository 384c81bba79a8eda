"""Drives the program from outside, as a user would: trains on some parts, and inspects the others."""

import json
import math
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from figures import Outcome, all_figures, shade_figures
from image_sets import GOOD, ROOT, TRAINING_ONLY, AccuracyError, Image, ImageSet
from rows import Figures, Row

PART_PATTERN = "parts.pattern=([^/]+)__"
ROUTES = ("accept", "review", "resample", "reject")
# File names set the order of training, and so the model: other seeds here would move the figures.
TRAINING_ORDER, INSPECTION_ORDER = 1, 2
AUDIT_ONE_IN = 5


@dataclass(frozen=True)
class Split:
    name: str
    training: list[Image]
    inspected: list[Image]


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    cpu_seconds: float


def splits(row: Row, images: Sequence[Image]) -> Iterator[Split]:
    if row.leave_out:
        inspected = [image for image in images if image.label == row.leave_out]
        parts = {image.part for image in inspected}
        yield Split(row.leave_out, [image for image in images if image.part not in parts], inspected)
        return
    for fold in sorted({image.fold for image in images} - {TRAINING_ONLY}):
        yield Split(fold, [image for image in images if image.fold != fold],
                    [image for image in images if image.fold == fold])


def shuffled(images: Sequence[Image], seed: int) -> list[Image]:
    return random.Random(seed).sample(images, len(images))


def place(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def write_training_folder(row: Row, image_set: ImageSet, images: Sequence[Image], folder: Path) -> None:
    for number, image in enumerate(shuffled(images, TRAINING_ORDER)):
        if image.label == GOOD or row.train != "good":
            stem = f"img{number:05}" if row.hide_parts else image.path.stem
            below = folder / "shades" if row.train == "shades" else folder
            place(image_set.folder / image.path, below / image.path.with_stem(stem))
            if image.annotation and row.train == "annotations":
                place(image_set.folder / image.annotation, folder / image.annotation.with_stem(stem))
    if image_set.box_classes:
        place(image_set.folder / "data.yaml", folder / "data.yaml")


def write_blind_folder(row: Row, image_set: ImageSet, images: Sequence[Image], folder: Path) -> dict[str, list[Image]]:
    """Neither names nor order tell a class. Returns the images of each part, by the id that it was given."""
    groups = defaultdict(list)
    for image in shuffled(images, INSPECTION_ORDER):
        groups[image.part if row.by_part else image.path.stem].append(image)
    parts = {f"x{number:05}": shots for number, shots in enumerate(groups.values())}
    for part, shots in parts.items():
        for number, image in enumerate(shots):
            stem = f"{part}__{number}" if row.by_part else part
            place(image_set.folder / image.path, folder / f"{stem}{image.path.suffix}")
    return parts


def match_records(lines: str, parts: dict[str, list[Image]]) -> list[Outcome]:
    records = [json.loads(line) for line in lines.splitlines()]
    if sorted(record["part"] for record in records) != sorted(parts):
        raise AccuracyError(f"the {len(records)} records are not one for each of the {len(parts)} parts")
    for record in records:
        if record["route"] not in ROUTES or not (record["score"] is None or math.isfinite(record["score"])):
            raise AccuracyError(f"this record has no valid route or score: {record}")
    return [Outcome(parts[record["part"]], record) for record in records]


def escape_bound(summary: str) -> float:
    """The share of defective parts that a training summary allows to escape: all, if it claims nothing."""
    claim = re.search(r"Escapes .* at most ([\d.]+)%", summary)
    return float(claim[1]) / 100 if claim else 1


def keep_results(folder: Path, model: Path, summary: str, outcomes: Sequence[Outcome]) -> None:
    place(model, folder / model.name)
    (folder / "summary.txt").write_text(summary)
    records = ({"label": o.label, "sources": [str(image.path) for image in o.images], **o.record} for o in outcomes)
    (folder / "records.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


@dataclass(frozen=True)
class Program:
    exe: Path
    settings: list[str]
    keep: Path | None

    def call(self, *arguments: str | Path) -> Finished:
        began, before = time.perf_counter(), os.times()
        done = subprocess.run([self.exe, *arguments], capture_output=True, text=True)
        seconds, after = time.perf_counter() - began, os.times()
        if done.returncode != 0:
            raise AccuracyError(f"{arguments[0]} ended with status {done.returncode}:\n{done.stderr[-2000:]}")
        cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
        return Finished(done.stdout, seconds, cpu_seconds)

    def training_options(self, row: Row, seed: int) -> list[str]:
        settings = [*([] if row.hide_parts else [PART_PATTERN]), *row.settings, *self.settings, f"training.seed={seed}"]
        return [*([f"--config={ROOT / row.recipe}"] if row.recipe else []), *(f"--set={text}" for text in settings)]

    def run_shift(self, row: Row, image_set: ImageSet, images: Sequence[Image], seed: int, training: Path) -> None:
        """Fills `training` as a plant would: a first model's images, and the station's export of its first shift."""
        first = set(sorted({image.part for image in images})[::2])
        write_training_folder(row, image_set, [image for image in images if image.part in first], training)
        line, model = training.with_name("line"), training.with_name("first.ksm")
        self.call("train", training, "-o", model, *self.training_options(row, seed))
        parts = write_blind_folder(row, image_set, [image for image in images if image.part not in first], line)
        records = self.call("inspect", model, line, "--format", "jsonl").output
        for number, seen in enumerate(match_records(records, parts)):
            passed, image = seen.record["route"] == "accept", seen.images[0]
            if not passed or number % AUDIT_ONE_IN == 0:
                stem = f"{image.path.stem}-{'audit' if passed else 'r'}{number}-0"
                place(image_set.folder / image.path, training / image.path.with_stem(stem))

    def measure(self, row: Row, image_set: ImageSet, seed: int) -> Figures:
        folds, trainings, inspections = [], [], []
        for split in splits(row, image_set.images):
            with tempfile.TemporaryDirectory(prefix="kilnsight-accuracy-") as name:
                training, blind, model = Path(name, "train"), Path(name, "test"), Path(name, "model.ksm")
                if row.shift:
                    self.run_shift(row, image_set, split.training, seed, training)
                else:
                    write_training_folder(row, image_set, split.training, training)
                parts = write_blind_folder(row, image_set, split.inspected, blind)
                trainings.append(self.call("train", training, "-o", model, *self.training_options(row, seed)))
                inspections.append(self.call("inspect", model, blind, "--format", "jsonl"))
                folds.append(match_records(inspections[-1].output, parts))
                if self.keep:
                    folder = self.keep / row.name / f"seed-{seed}" / f"fold-{split.name}"
                    keep_results(folder, model, trainings[-1].output, folds[-1])
        figures = (shade_figures([outcome for fold in folds for outcome in fold]) if row.train == "shades"
                   else all_figures(image_set, folds, classes_trained=row.train != "good"))
        if row.shift:
            bound = min(escape_bound(done.output) for done in trainings)
            figures |= {"escape_bound": bound, "over_bound": max(0, figures["escapes"] - bound)}
        return figures | {
            "train_s": fmean(done.seconds for done in trainings),
            "train_cpu_s": fmean(done.cpu_seconds for done in trainings),
            "inspect_s": fmean(done.seconds for done in inspections)}
