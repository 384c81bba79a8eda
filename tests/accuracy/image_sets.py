"""The public image sets: the project's record of each in sets/, and its files on disk.

A record lists the parts of each fold. A part with several images lists its shots, and the file of one is named
PART__SHOT. Records hold no labels: an image's class is the folder that it lies in.
"""

import hashlib
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
DEFAULT_DATA = ROOT.parent / "shared/data"
SET_NAMES = sorted(path.stem for path in HERE.glob("sets/*.toml"))
GOOD = "good"
# The images of this fold are always trained on, and never inspected.
TRAINING_ONLY = "train"


class AccuracyError(Exception):
    """A measurement could not be made, or would not mean what its row says."""


@dataclass(frozen=True)
class Entry:
    stem: str
    part: str
    fold: str


@dataclass(frozen=True)
class Selection:
    """What the project takes from a public repository."""

    repository: str
    commit: str
    sha256: str
    entries: list[Entry]


@dataclass(frozen=True)
class Image:
    """Its paths are relative to the set's folder."""

    path: Path
    annotation: Path | None
    label: str
    part: str
    fold: str


@dataclass(frozen=True)
class ImageSet:
    folder: Path
    images: list[Image]
    box_classes: dict[str, str]

    def sha256(self) -> str:
        """A digest of the names and contents of the images and their annotations."""
        digest = hashlib.sha256()
        for image in self.images:
            for path in filter(None, (image.path, image.annotation)):
                digest.update(path.as_posix().encode())
                digest.update((self.folder / path).read_bytes())
        return digest.hexdigest()


def read_selection(name: str) -> Selection:
    record = tomllib.loads((HERE / f"sets/{name}.toml").read_text())
    entries = []
    for fold, parts in record.pop("folds").items():
        if isinstance(parts, str):
            entries += [Entry(part, part, fold) for part in parts.split()]
        else:
            entries += [Entry(f"{part}__{shot}", part, fold) for part in parts for shot in parts[part].split()]
    return Selection(entries=entries, **record)


def read_box_classes(folder: Path) -> dict[str, str]:
    """The class names of a set in YOLO's layout, by their numbers. Other sets have none."""
    names = folder / "data.yaml"
    return dict(re.findall(r"^ +(\d+): *(\S+)", names.read_text(), re.MULTILINE)) if names.exists() else {}


def read_polygons(labels: Path, width: int, height: int) -> list[tuple[str, list[tuple[float, float]]]]:
    """The class number and the corners, in pixels, of each line of a YOLO label file."""
    lines = [line.split() for line in labels.read_text().splitlines() if line.strip()]
    return [(number, [(float(x) * width, float(y) * height) for x, y in zip(values[::2], values[1::2])])
            for number, *values in lines]


def open_set(folder: Path, selection: Selection) -> ImageSet:
    box_classes = read_box_classes(folder)
    paths = {file.stem: file.relative_to(folder) for file in folder.glob("*/*") if file.suffix in (".jpg", ".png")}
    if missing := [entry.stem for entry in selection.entries if entry.stem not in paths]:
        raise AccuracyError(f"{folder} lacks {len(missing)} of its images, such as {missing[0]}")

    def locate(entry: Entry) -> Image:
        path = paths[entry.stem]
        if box_classes:
            return Image(path, Path("labels", f"{entry.stem}.txt"), "defective", entry.part, entry.fold)
        mask = "masks" / path.with_suffix(".png")
        return Image(path, mask if (folder / mask).exists() else None, path.parent.name, entry.part, entry.fold)

    return ImageSet(folder, sorted(map(locate, selection.entries), key=lambda image: str(image.path)), box_classes)
