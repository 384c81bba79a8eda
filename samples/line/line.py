"""A simulated line: tiles pass a camera that writes to a hot folder, and a PLC sorts them by the station's verdicts."""

import argparse
import contextlib
import logging
import random
import shutil
import sys
import time
from pathlib import Path

from plc import Plc

SCAN_SECONDS = 0.02
CONNECT_SECONDS = 30


class Camera:
    """Shows the sample images in turn, in a shuffled order. Some of them are failed captures."""

    def __init__(self, images: Path, folder: Path) -> None:
        self.folder = folder
        self.images = sorted(images.glob("*.jpg"))
        random.Random(1).shuffle(self.images)
        self.retakes = [image for image in self.images if image.stem.endswith("good")]
        self.shown: dict[int, Path] = {}
        self.last: Path | None = None

    def shoot(self, part: int) -> None:
        image = self.images[part % len(self.images)]
        if part in self.shown or image == self.last:
            image = random.choice([other for other in self.retakes if other != self.last])
        self.shown[part] = self.last = image
        # Under a temporary name first, as an FTP client does.
        partial = self.folder / f"tile_{part:06}.jpg.part"
        shutil.copyfile(image, partial)
        partial.rename(partial.with_suffix(""))


def connect(port: int) -> Plc:
    logging.getLogger("pymodbus").setLevel(logging.CRITICAL)
    plc = Plc(port)
    give_up = time.monotonic() + CONNECT_SECONDS
    while not plc.client.connect():
        if time.monotonic() > give_up:
            sys.exit(f"no station answers on port {port}")
        time.sleep(0.1)
    return plc


def run(plc: Plc, camera: Camera, parts: int, interval: float) -> None:
    def present(part: int) -> None:
        plc.to_trigger.append(part)
        camera.shoot(part)

    presented = sorted_out = 0
    next_part = time.monotonic()
    while sorted_out < parts:
        if presented < parts and time.monotonic() >= next_part:
            presented += 1
            present(presented)
            next_part += interval
        if result := plc.scan():
            shown = camera.shown[result.part].stem
            verdict = f"{result.route:<9} good {result.good:.2f}"
            print(f"part {result.part:<5} attempt {result.attempt}  {verdict}  ({shown})", flush=True)
            if result.route == "resample":
                present(result.part)
            else:
                del camera.shown[result.part]
                sorted_out += 1
        time.sleep(SCAN_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("hot_folder", type=Path)
    parser.add_argument("--port", type=int, default=5020)
    parser.add_argument("--parts", type=int, default=sys.maxsize, help="stop after this many")
    parser.add_argument("--interval", type=float, default=2, help="seconds between parts")
    arguments = parser.parse_args()
    camera = Camera(arguments.images, arguments.hot_folder)
    with contextlib.suppress(KeyboardInterrupt):
        run(connect(arguments.port), camera, arguments.parts, arguments.interval)


if __name__ == "__main__":
    main()
