#!/usr/bin/env python3
"""anomalib's PaDiM and PatchCore behind Kilnsight's `train` and `inspect` commands, run by OpenVINO.

    anomalib_cli.py train DATASET -o MODEL --set peer=padim|patchcore
    anomalib_cli.py inspect MODEL FOLDER --format jsonl

Only `score` means anything in its records: the peers are not calibrated, so every part goes to review.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import openvino
from numpy.typing import NDArray
from PIL import Image

SIDE = 256
IMAGES_IN_BATCH = 4


def images_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.suffix in (".jpg", ".png"))


def batches(files: list[Path]) -> list[list[Path]]:
    return [files[first:first + IMAGES_IN_BATCH] for first in range(0, len(files), IMAGES_IN_BATCH)]


def load_pixels(files: list[Path]) -> NDArray[np.uint8]:
    """Resized as anomalib does by default."""
    return np.stack([Image.open(file).resize((SIDE, SIDE), Image.Resampling.BILINEAR).convert("RGB") for file in files])


def train(args: argparse.Namespace) -> None:
    # Imported here, so that inspection does not wait for PyTorch.
    from anomalib_models import export, fit

    peer = dict(setting.split("=", 1) for setting in args.set)["peer"]
    scorer = fit(peer, map(load_pixels, batches(images_in(args.dataset / "good"))))
    args.o.mkdir(parents=True, exist_ok=True)
    export(scorer, (IMAGES_IN_BATCH, SIDE, SIDE, 3), args.o / "model.onnx")


def inspect(args: argparse.Namespace) -> None:
    model = openvino.compile_model(args.model / "model.onnx", "CPU", {"PERFORMANCE_HINT": "THROUGHPUT"})
    scores: dict[Path, float] = {}

    def keep_scores(request: Any, files: list[Path]) -> None:
        scores.update(zip(files, request.get_output_tensor().data.ravel().tolist()))

    queue = openvino.AsyncInferQueue(model)
    queue.set_callback(keep_scores)
    for files in batches(images_in(args.folder)):
        padded = (files * IMAGES_IN_BATCH)[:IMAGES_IN_BATCH]
        queue.start_async(load_pixels(padded), files)
    queue.wait_all()
    for file, score in sorted(scores.items()):
        part = str(file.relative_to(args.folder).with_suffix(""))
        print(json.dumps({"part": part, "score": score, "route": "review", "reason": "uncalibrated", "class": ""}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    training = commands.add_parser("train")
    training.add_argument("dataset", type=Path)
    training.add_argument("-o", type=Path, required=True)
    training.add_argument("--set", action="append", required=True)
    training.set_defaults(run=train)
    inspection = commands.add_parser("inspect")
    inspection.add_argument("model", type=Path)
    inspection.add_argument("folder", type=Path)
    inspection.add_argument("--format", choices=["jsonl"])
    inspection.set_defaults(run=inspect)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
