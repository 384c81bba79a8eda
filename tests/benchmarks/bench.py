"""The programs, inputs, models and peers that the rows use. What is slow to make is kept in a cache folder."""

import array
import hashlib
import json
import os
import random
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from process import BenchmarkError, Run, fastest, run

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PROGRAMS = ROOT / "build/tests/benchmarks"
KILNSIGHT = ROOT / "build/kilnsight"
ANOMALIB = HERE / "peers/anomalib_cli.py"
PEER_PACKAGES = {
    "anomalib": ["anomalib[openvino]==2.9.0", "openvino==2026.5.1", "torch==2.16.0", "torchvision==0.29.2",
                 "transformers==5.27.1"],
    "classic": ["scikit-fuzzy==0.5.0", "scikit-image==0.26.0"],
}
# The part of a magnetic-tile image is the start of its name.
MAGNETIC_PARTS = ("--set", "parts.pattern=([^/]+)__")


def images_in(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.jpg"))


class Bench:
    def __init__(self, shared: Path, cache: Path) -> None:
        self.shared = shared
        self.cache = cache
        self.build_id = hashlib.sha256(KILNSIGHT.read_bytes()).hexdigest()[:8]
        self.inspections: dict[tuple[Path, Path, int], Run] = {}
        cache.mkdir(parents=True, exist_ok=True)

    def cached(self, name: str, make: Callable[[Path], object]) -> Path:
        path, finished = self.cache / name, self.cache / f"{name}.done"
        if not (path.exists() and finished.exists()):
            print(f"  making {path}", file=sys.stderr)
            shutil.rmtree(path, ignore_errors=True)
            make(path)
            finished.touch()
        return path

    def data(self, name: str) -> Path:
        folder = self.shared / "data" / name
        if not folder.is_dir():
            raise BenchmarkError(f"the image set {folder} is missing")
        return folder

    def tiles(self, count: int, width: int, height: int) -> Path:
        """A data set of generated good tiles."""
        return self.cached(f"tiles-{count}-{width}x{height}",
                           lambda path: run(PROGRAMS / "write_tiles", path, count, width, height))

    def product(self, count: int, faces: int, first_seed: int) -> Path:
        """Generated 10-megapixel photographs of tiles on a belt; with faces, printed and of two shades."""
        return self.cached(f"product-{count}-{faces}-{first_seed}",
                           lambda path: run(PROGRAMS / "write_tiles", path, count, 3200, 3200, faces, first_seed))

    def selection(self, files: list[Path]) -> Path:
        """A folder with copies of these files."""
        def copy(folder: Path) -> None:
            folder.mkdir()
            for number, file in enumerate(files):
                shutil.copyfile(file, folder / f"{number:05}.jpg")
        return self.cached(f"images-{hashlib.sha256(repr(files).encode()).hexdigest()[:8]}", copy)

    def samples(self) -> Path:
        """100,000 rows of 24 doubles, around 32 centres: near enough that e1071 does not converge and stop early."""
        def write(path: Path) -> None:
            draw = random.Random(1).gauss
            centres = [[draw(0, 4) for _ in range(24)] for _ in range(32)]
            values = array.array("d", (draw(mean, 1) for row in range(100_000) for mean in centres[row % 32]))
            path.write_bytes(values.tobytes())
        return self.cached("near-clusters.f64", write)

    def table(self, rows: int, features: int) -> Path:
        """Three classes of independent, normal features, which is the hardest kind for a search tree."""
        def write(path: Path) -> None:
            draw = random.Random(1).gauss
            centres = [[draw(0, 2) for _ in range(features)] for _ in range(3)]
            lines = [",".join([f"f{k}" for k in range(features)] + ["class"])]
            lines += [",".join([f"{draw(mean, 1):.4f}" for mean in centres[row % 3]] + ["abc"[row % 3]])
                      for row in range(rows)]
            path.write_text("\n".join(lines) + "\n")
        return self.cached(f"table-{rows}x{features}.csv", write)

    def model_file(self, dataset: Path) -> Path:
        return self.cache / f"{dataset.name}-{self.build_id}.ksm"

    def train(self, dataset: Path, *options: str) -> Run:
        return run(KILNSIGHT, "train", dataset, "-o", self.model_file(dataset), *options)

    def model(self, dataset: Path, *options: str) -> Path:
        """A model that this build trained."""
        if not self.model_file(dataset).exists():
            self.train(dataset, *options)
        return self.model_file(dataset)

    def python(self, peers: str) -> Path:
        """The interpreter of a virtual environment that holds these peers."""
        def install(folder: Path) -> None:
            run(sys.executable, "-m", "venv", folder)
            run(folder / "bin/pip", "install", *PEER_PACKAGES[peers])
            # Without this package, OpenVINO sends no usage statistics.
            run(folder / "bin/pip", "uninstall", "--yes", "openvino-telemetry")
        return self.cached(peers, install) / "bin/python"

    def peer_model(self, peer: str) -> Path:
        python, dataset = self.python("anomalib"), self.data("magnetic-tile")
        return self.cached(peer, lambda path: run(python, ANOMALIB, "train", dataset, "-o", path, f"--set=peer={peer}"))

    def inspect(self, model: Path, folder: Path, threads: int) -> Run:
        """Measured once for all rows. Images refused at capture cost little, so they may not be many."""
        key = (model, folder, threads)
        if key not in self.inspections:
            done = fastest(KILNSIGHT, "inspect", model, folder, "--format", "jsonl", "-j", threads)
            scores = [json.loads(line)["score"] for line in done.output.splitlines()]
            if scores.count(None) > 0.05 * len(scores):
                raise BenchmarkError(f"{scores.count(None)} of {len(scores)} parts in {folder} were not judged")
            self.inspections[key] = Run("", done.seconds, done.megabytes)
        return self.inspections[key]

    def kernel(self, name: str, threads: int, **inputs: Path) -> dict[str, float]:
        """The fastest repetition of a benchmark in kernels.cpp: `seconds` and its counters."""
        done = run(PROGRAMS / "kernels", f"--benchmark_filter=^{name}/{threads}/", "--benchmark_format=json",
                   "--benchmark_repetitions=3", environment=inputs)
        repetitions = [entry for entry in json.loads(done.output)["benchmarks"] if entry["run_type"] == "iteration"]
        best = min(repetitions, key=lambda entry: float(entry["real_time"]))
        return {**best, "seconds": best["real_time"]}

    def accuracy(self, row: str, program: Path, *options: str) -> dict[str, float]:
        """The accuracy run's figures for one of its rows."""
        path = os.pathsep.join([str(self.python("anomalib").parent), os.environ["PATH"]])
        done = run(ROOT / "tests/accuracy/run", row, "--seeds=1", "--json", f"--exe={program}",
                   f"--data={self.shared / 'data'}", *options, environment={"PATH": path})
        figures: dict[str, float] = json.loads(done.output)[row]["1"]
        return figures
