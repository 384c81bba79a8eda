"""A simulated line: tiles pass under the station's camera, a PLC fires it and sorts them, and an operator teaches the
product, reviews, retrains and reads the report."""

import argparse
import contextlib
import itertools
import logging
import random
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from plc import Plc, Result
from shift_operator import Operator

SCAN_SECONDS = 0.02
CONNECT_SECONDS = 30
TAUGHT_PARTS = 36
# The operator reviews and retrains after this many.
SHIFT_PARTS = 40


class Line:
    def __init__(self, belt: Path, port: int, interval: float) -> None:
        logging.getLogger("pymodbus").setLevel(logging.CRITICAL)
        self.belt, self.interval, self.plc = belt, interval, Plc(port)
        self.parts = itertools.count(1)
        self.shots = itertools.count(1)
        give_up = time.monotonic() + CONNECT_SECONDS
        while not self.plc.client.connect():
            if time.monotonic() > give_up:
                sys.exit(f"no station answers on port {port}")
            time.sleep(0.1)

    def shoot(self, part: int, image: Path) -> Result:
        """The simulated camera sees each image that comes into its folder."""
        shutil.copyfile(image, self.belt / f"{next(self.shots):09}.jpg")
        self.plc.to_trigger.append(part)
        while not (result := self.plc.scan()):
            time.sleep(SCAN_SECONDS)
        time.sleep(self.interval)
        return result

    def sort(self, image: Path) -> int:
        """Shoots a tile until it has a final route, and gives its number."""
        part = next(self.parts)
        while True:
            result = self.shoot(part, image)
            verdict = f"{result.route:<10} good {result.good:.2f}"
            print(f"part {part:<5} attempt {result.attempt}  {verdict}  ({truth(image)})", flush=True)
            if result.route != "resample":
                return part


def truth(image: Path) -> str:
    return image.parent.name


def shuffled(tiles: list[Path]) -> Iterator[Path]:
    return itertools.cycle(random.Random(1).sample(tiles, len(tiles)))


def run(line: Line, operator: Operator, tiles: Path, parts: int, by_hand: bool) -> None:
    good = sorted(tiles.glob("good/*.jpg"))
    examples = itertools.cycle(good[:TAUGHT_PARTS])
    while by_hand and not operator.has_product():
        line.shoot(next(line.parts), next(examples))
    if not operator.has_product():
        operator.teach("Celadon", TAUGHT_PARTS, lambda: line.shoot(next(line.parts), next(examples)))

    production = shuffled(good[TAUGHT_PARTS:] + [
        image for folder in ("chip", "crack", "speck") for image in sorted(tiles.glob(f"{folder}/*.jpg"))[:6]])
    truths = {line.sort(image): truth(image) for image in itertools.islice(production, min(parts, SHIFT_PARTS))}
    if not by_hand:
        operator.review(truths)
        operator.improve()
        operator.report()
    for image in itertools.islice(production, max(0, parts - SHIFT_PARTS)):
        line.sort(image)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tiles", type=Path, help="generated tiles, in class folders")
    parser.add_argument("belt", type=Path, help="the simulated camera's folder")
    parser.add_argument("--http-port", type=int, default=8080)
    parser.add_argument("--port", type=int, default=5020)
    parser.add_argument("--parts", type=int, default=sys.maxsize, help="stop after sorting this many")
    parser.add_argument("--interval", type=float, default=0.7, help="seconds between parts")
    parser.add_argument("--by-hand", action="store_true", help="leave the operator's work to you")
    arguments = parser.parse_args()
    with contextlib.suppress(KeyboardInterrupt):
        line = Line(arguments.belt, arguments.port, arguments.interval)
        run(line, Operator(arguments.http_port), arguments.tiles, arguments.parts, arguments.by_hand)


if __name__ == "__main__":
    main()
