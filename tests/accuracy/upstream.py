"""Lays out the public image sets from checkouts of their repositories. Needs Debian's python3-opencv."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from cross_validation import place
from figures import Box
from image_sets import (DEFAULT_DATA, GOOD, SET_NAMES, AccuracyError, open_set, read_box_classes, read_polygons,
                        read_selection)

CROP_SIDE_PX, CROP_QUALITY = 384, 97


def find(checkout: Path, pattern: str) -> Path:
    matches = list(checkout.glob(pattern))
    if len(matches) != 1:
        raise AccuracyError(f"{checkout} has {len(matches)} files that match {pattern}, but must have one")
    return matches[0]


def save(pixels: np.ndarray, target: Path, *options: int) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(cv2.imencode(target.suffix, pixels, options)[1].tobytes())


def magnetic_tile(checkout: Path, stem: str, folder: Path) -> None:
    shot = stem.partition("__")[2]
    source = find(checkout, f"MT_*/Imgs/{shot.replace('_', '_num_')}.jpg")
    label = source.parents[1].name.removeprefix("MT_").lower().replace("free", GOOD)
    place(source, folder / label / f"{stem}.jpg")
    if label != GOOD:
        mask = find(source.parent, f"{source.stem}.png")
        save(cv2.imread(str(mask), cv2.IMREAD_GRAYSCALE), folder / "masks" / label / f"{stem}.png")


def tile_files(checkout: Path, part: str) -> tuple[Path, Path]:
    name = f"_MG_{part.removeprefix('tile')}_jpg.rf.*"
    return find(checkout, f"*/images/{name}.jpg"), find(checkout, f"*/labels/{name}.txt")


def glazed_tile(checkout: Path, stem: str, folder: Path) -> None:
    photograph, labels = tile_files(checkout, stem)
    place(photograph, folder / "images" / f"{stem}.jpg")
    place(labels, folder / "labels" / f"{stem}.txt")
    names = "".join(f"  {number}: {name}\n" for number, name in read_box_classes(checkout).items())
    (folder / "data.yaml").write_text(f"names:\n{names}")


def glazed_crop(checkout: Path, stem: str, folder: Path) -> None:
    """A crop that no box touches is good. Any other has the class of the box that lies most fully in it."""
    part, _, corner = stem.partition("__")
    left, top = map(int, corner.split("_"))
    photograph, labels = tile_files(checkout, part)
    pixels, names = cv2.imread(str(photograph)), read_box_classes(checkout)
    height, width = pixels.shape[:2]
    boxes = [Box.around(names[number], corners) for number, corners in read_polygons(labels, width, height)]
    crop = Box(GOOD, left, top, left + CROP_SIDE_PX, top + CROP_SIDE_PX)
    touching = [box for box in boxes if box.shared_area(crop) > 0]
    label = max(touching, key=lambda box: box.shared_area(crop) / box.area(), default=crop).label
    save(pixels[top:top + CROP_SIDE_PX, left:left + CROP_SIDE_PX], folder / label / f"{stem}.jpg",
         cv2.IMWRITE_JPEG_QUALITY, CROP_QUALITY)


def line_crop(checkout: Path, stem: str, folder: Path) -> None:
    source = find(checkout, f"2_defect_blending/targets/other_categories/{stem.capitalize()}.png")
    place(source, folder / GOOD / f"{stem}.png")


def kolektor(checkout: Path, stem: str, folder: Path) -> None:
    source = find(checkout, f"Datasets/images/*/{stem.removeprefix('k')}.jpg")
    labels = checkout / "Datasets/labels" / source.parent.name / f"{source.stem}.txt"
    mask = np.zeros_like(cv2.imread(str(source), cv2.IMREAD_GRAYSCALE))
    height, width = mask.shape
    polygons = read_polygons(labels, width, height) if labels.exists() else []
    place(source, folder / ("crack" if polygons else GOOD) / f"{stem}.jpg")
    for _, corners in polygons:
        cv2.fillPoly(mask, [np.array(corners).astype(np.int32)], 255)
    if polygons:
        save(mask, folder / "masks/crack" / f"{stem}.png")


def solar_cell(checkout: Path, stem: str, folder: Path) -> None:
    """The selection has only cells whose probability of a defect is 0 or 1."""
    labels = find(checkout, "**/labels.csv")
    probabilities = dict(line.split()[:2] for line in labels.read_text().splitlines())
    name = f"images/{stem}.png"
    place(labels.parent / name, folder / ("defective" if float(probabilities[name]) else GOOD) / f"{stem}.png")


def marble_tile(checkout: Path, stem: str, folder: Path) -> None:
    source = find(checkout, f"images/*/{stem.removeprefix('d')}_0.jpg")
    place(source, folder / source.parent.name / f"{stem}.jpg")


# Each puts one image of its set, with any annotation, from the checkout into the set's folder.
IMPORTERS: dict[str, Callable[[Path, str, Path], None]] = {
    "glazed-crops": glazed_crop,
    "glazed-tile": glazed_tile,
    "graded-marble": marble_tile,
    "kolektor": kolektor,
    "line-crops": line_crop,
    "magnetic-tile": magnetic_tile,
    "solar-cells": solar_cell,
}


def prepare(name: str, checkouts: Path, data: Path) -> None:
    selection, folder = read_selection(name), data / name
    checkout = checkouts / selection.repository.rpartition("/")[2]
    if not folder.exists():
        if not checkout.is_dir():
            raise AccuracyError(f"there is no checkout yet. Make it with\n"
                                f"  git clone {selection.repository}.git {checkout}\n"
                                f"  git -C {checkout} checkout {selection.commit}")
        data.mkdir(parents=True, exist_ok=True)
        # The set takes its place only when it is whole.
        with tempfile.TemporaryDirectory(dir=data) as scratch:
            for entry in selection.entries:
                IMPORTERS[name](checkout, entry.stem, Path(scratch, name))
            shutil.move(Path(scratch, name), folder)
    if open_set(folder, selection).sha256() != selection.sha256:
        raise AccuracyError(f"the files in {folder} are not those of the published figures. Is the checkout at "
                            f"{selection.commit}? To lay them out again, remove that folder.")


def main() -> int:
    parser = argparse.ArgumentParser("tests/accuracy/prepare", description=__doc__)
    parser.add_argument("checkouts", type=Path, metavar="CHECKOUTS", help="holds each repository, under its own name")
    parser.add_argument("names", nargs="*", metavar="SET", help=f"any of {', '.join(SET_NAMES)} (default: all)")
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, metavar="DIR",
                        help="where the sets go; one that is there already is only checked (default: %(default)s)")
    args = parser.parse_args()
    if unknown := set(args.names) - set(SET_NAMES):
        parser.error(f"no such sets: {', '.join(sorted(unknown))}")
    failed = False
    for name in args.names or SET_NAMES:
        try:
            prepare(name, args.checkouts, args.data)
            print(f"{name}: ready, and the same to the byte as for the published figures")
        except (AccuracyError, OSError) as error:
            print(f"{name}: {error}")
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
