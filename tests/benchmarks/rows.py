"""Each function measures some rows of the table."""

import json
import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import ANOMALIB, HERE, KILNSIGHT, MAGNETIC_PARTS, PROGRAMS, Bench, images_in
from process import BenchmarkError, fastest, run

PEERS = {"padim": "PaDiM", "patchcore": "PatchCore"}
PEER_IMAGES = 200


@dataclass(frozen=True)
class Row:
    measure: str
    result: str
    basis: str
    floor: str = ""
    aim: str = ""


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def time_ratio(measure: str, above: float, below: float, floor: str = "", aim: str = "", note: str = "") -> Row:
    return Row(measure, f"{above / below:.2f}×", f"{duration(above)} / {duration(below)}{note}", floor, aim)


def glazed_seconds(bench: Bench, threads: int) -> float:
    dataset = bench.data("glazed-tile")
    return bench.inspect(bench.model(dataset), dataset / "images", threads).seconds


def magnetic_seconds(bench: Bench) -> float:
    dataset = bench.data("magnetic-tile")
    return bench.inspect(bench.model(dataset, *MAGNETIC_PARTS), bench.selection(images_in(dataset)), 2).seconds


def generated_model(bench: Bench) -> Path:
    return bench.model(bench.tiles(30, 512, 512), "--set", "checks.frame_size=off")


def decode(bench: Bench) -> Iterator[Row]:
    images = images_in(bench.data("glazed-tile"))
    decoding = fastest(PROGRAMS / "read_images", *images).seconds - fastest(PROGRAMS / "read_images").seconds
    inspecting = glazed_seconds(bench, 1) - fastest(KILNSIGHT, "--version").seconds
    yield time_ratio("`inspect -j 1` on `glazed-tile`, against decoding with libjpeg-turbo",
                     inspecting, decoding, "at most 2.5×", "1.5×", ", less start-up")


def threads(bench: Bench) -> Iterator[Row]:
    yield time_ratio("2 threads against 1, for the `glazed-tile` folder",
                     glazed_seconds(bench, 1), glazed_seconds(bench, 2), "1.85×", "1.95×")
    dataset = bench.data("glazed-tile")
    one, two = (bench.kernel("inspect", count, MODEL=bench.model(dataset), IMAGE=images_in(dataset)[0])["seconds"]
                for count in (1, 2))
    yield time_ratio("2 threads against 1, for one decoded 10-megapixel image", one, two, "1.6×", "1.9×")


def train(bench: Bench) -> Iterator[Row]:
    dataset = bench.data("magnetic-tile")
    training = bench.train(dataset, *MAGNETIC_PARTS)
    yield time_ratio("`train` on `magnetic-tile`, against inspecting it once",
                     training.seconds, magnetic_seconds(bench), "at most 40×", "10×")
    training = bench.train(bench.data("glazed-tile"))
    yield Row("`train` on `glazed-tile`", duration(training.seconds), "20 whole tiles", "at most 18 s", "9 s")
    yield Row("peak memory for that", f"{training.megabytes:.0f} MB", "on two threads", "at most 485 MB")


def anomalib(bench: Bench) -> Iterator[Row]:
    images = images_in(bench.data("magnetic-tile"))
    few, many = images[:8], images[::max(1, len(images) // PEER_IMAGES)]
    rates = {}
    for peer, title in PEERS.items():
        command = (bench.python("anomalib"), ANOMALIB, "inspect", bench.peer_model(peer))
        start_up, whole = (fastest(*command, bench.selection(files)).seconds for files in (few, many))
        if whole < 1.5 * start_up:
            raise BenchmarkError(f"{title} had too few images to tell its speed from its start-up")
        rates[title] = (len(many) - len(few)) / (whole - start_up)
    ours = len(images) / magnetic_seconds(bench)
    basis = ", ".join(f"{name} {rate:.1f}" for name, rate in {"Kilnsight": ours, **rates}.items())
    yield Row("parts a second on `magnetic-tile`, against the faster anomalib model",
              f"{ours / max(rates.values()):.1f}×", basis, "30×", "60×")


def cmeans(bench: Bench) -> Iterator[Row]:
    samples = bench.samples()
    one, two = (bench.kernel("cmeans", count, SAMPLES=samples) for count in (1, 2))
    peers = {
        "scikit-fuzzy": json.loads(run(bench.python("classic"), HERE / "peers/classic.py", "cmeans", samples).output),
        "e1071": json.loads(run("Rscript", HERE / "peers/cmeans.R", samples).output),
    }
    results = {"Kilnsight": two, "on one thread": one, **peers}
    for name, result in results.items():
        if result["iterations_done"] != 20 or not math.isclose(result["objective"], two["objective"], rel_tol=1e-6):
            raise BenchmarkError(f"c-means ({name}) did other work than the rest: {results}")
    basis = ", ".join(f"{name} {duration(result['seconds'])}" for name, result in results.items())
    yield Row("fuzzy c-means, 100,000 × 24, 32 centres, 20 iterations, against the faster peer",
              f"{min(peer['seconds'] for peer in peers.values()) / two['seconds']:.1f}×", basis, "20×", "50×")


def texture(bench: Bench) -> Iterator[Row]:
    image = images_in(bench.tiles(1, 1000, 1000))[0]
    for stage in ("glcm", "lbp"):
        peer = json.loads(run(bench.python("classic"), HERE / "peers/classic.py", stage, image).output)
        yield time_ratio(f"{stage.upper()} of a megapixel on one thread, against scikit-image",
                         peer["seconds"], bench.kernel(f"texture/{stage}", 1, IMAGE=image)["seconds"])


def line_scan(bench: Bench) -> Iterator[Row]:
    model, folder = generated_model(bench), bench.tiles(1, 8192, 6000)
    # A second decoding has no start-up and no fresh memory to pay for.
    once, twice = (fastest(PROGRAMS / "read_images", *images_in(folder) * count).seconds for count in (1, 2))
    yield time_ratio("one 8192 × 6000 colour frame from memory on two threads, against decoding its JPEG on one",
                     bench.kernel("inspect", 2, MODEL=model, IMAGE=images_in(folder)[0])["seconds"],
                     twice - once, "at most 1.5×", "1×")
    done = bench.inspect(model, folder, 2)
    yield Row("peak memory to inspect that JPEG", f"{done.megabytes:.0f} MB",
              f"the whole command takes {duration(done.seconds)}", "at most 350 MB", "250 MB")


def first_stage(bench: Bench) -> Iterator[Row]:
    for name in ("glazed-crops", "magnetic-tile", "kolektor", "solar-cells"):
        good = bench.data(name) / "good"
        model = bench.cache / "good-only.ksm"
        run(KILNSIGHT, "train", good, "-o", model)
        defective = [image for image in sorted(good.parent.glob("*/*.*")) if image.parent.name not in ("good", "masks")]
        sums = json.loads(run(PROGRAMS / "first_stage", model, *defective).output)
        yield Row(f"recall of the first stage on the defective images of `{name}`",
                  f"{sums['still_stopped']} of {sums['stopped']} stops",
                  f"{sums['still_regions']} of {sums['regions']} regions")


def commands(bench: Bench) -> Iterator[Row]:
    small, large = bench.tiles(200, 300, 300), bench.product(12, 0, 0)
    output = bench.cache / "output"

    def each_image(dataset: Path, words: list[str]) -> str:
        places = {"MODEL": bench.model(dataset), "IMAGES": dataset / "good", "DATASET": dataset, "DIR": output,
                  "FILE": bench.cache / "output.ksm"}
        shutil.rmtree(output, ignore_errors=True)
        return duration(fastest(KILNSIGHT, *(places.get(word, word) for word in words)).seconds
                        / len(images_in(dataset)))

    for line in ("inspect MODEL IMAGES", "inspect MODEL IMAGES --report DIR", "evaluate MODEL DATASET",
                 "features IMAGES", "check IMAGES", "check IMAGES -o DIR", "train DATASET -o FILE"):
        yield Row(f"`{line}`, for each image of 10 megapixels", each_image(large, line.split()),
                  f"{each_image(small, line.split())} for each of 300 × 300")
    first = images_in(small)[0]
    yield Row("`inspect` of one such small image, start-up included",
              duration(fastest(KILNSIGHT, "inspect", bench.model(small), first).seconds),
              f"`--version` takes {duration(fastest(KILNSIGHT, '--version').seconds)}")


def neighbours(bench: Bench) -> Iterator[Row]:
    for features in (4, 8, 24):
        few, many = (fastest(KILNSIGHT, "table", "classify", table, "--train", table, "--label", "class", "--method",
                             "neighbours", "--format", "csv").seconds
                     for table in (bench.table(5000, features), bench.table(50_000, features)))
        yield time_ratio(f"`table classify --method neighbours`, 50,000 rows against 5,000, of {features} features",
                         many, few)


def scaling(bench: Bench) -> Iterator[Row]:
    model = generated_model(bench)
    large, small = (bench.kernel("inspect", 1, MODEL=model, IMAGE=images_in(bench.tiles(1, *size))[0])["seconds"]
                    for size in ((4000, 2500), (1000, 1000)))
    yield time_ratio("time for 10 megapixels against 1, decoded, on one thread", large, small, "at most 11×")

    start_up, few, many = (bench.inspect(model, bench.tiles(count, 128, 128), 2) for count in (1, 1000, 10_000))
    yield time_ratio("time for 10,000 files against 1,000", many.seconds - start_up.seconds,
                     few.seconds - start_up.seconds, "at most 11×", note=", less start-up")
    yield Row("peak memory to inspect 10,000 files against 1,000", f"{many.megabytes / few.megabytes:.2f}×",
              f"{many.megabytes:.0f} MB / {few.megabytes:.0f} MB", "no growth")


def sorting(bench: Bench) -> Iterator[Row]:
    def seconds(model: Path, images: list[Path]) -> tuple[float, float]:
        """The mean for a tile when its face is first met, and the best of three times after that."""
        times = [float(line) for line in run(PROGRAMS / "time_inspections", model, *images * 4).output.split()]
        count = len(images)
        return sum(times[:count]) / count, sum(min(times[count + k::count]) for k in range(count)) / count

    model = bench.model(bench.product(48, 24, 0))
    first, printed = seconds(model, images_in(bench.product(24, 24, 60)))
    _, plain = seconds(bench.model(bench.product(12, 0, 0)), images_in(bench.product(4, 0, 60)))
    yield time_ratio("a printed 10-megapixel tile of 24 faces and two shades, against a plain one", printed, plain,
                     "at most 1.5×", note=f"; {duration(first)} when its face is first met")
    yield Row("size of that model", f"{model.stat().st_size / 2**20:.0f} MiB", "24 faces", "at most 256 MiB")


def train_memory(bench: Bench) -> Iterator[Row]:
    few, many = (bench.train(bench.tiles(count, 128, 128)) for count in (1000, 10_000))
    yield Row("peak memory to train on 10,000 files against 1,000", f"{many.megabytes / few.megabytes:.2f}×",
              f"{many.megabytes:.0f} MB / {few.megabytes:.0f} MB", "bounded")


def backbone(bench: Bench) -> Iterator[Row]:
    dataset, model = bench.data("glazed-tile"), bench.cache / "backbone.ksm"
    run(KILNSIGHT, "train", dataset, "-o", model, "--set", "stages.backbone=facebook/dinov2-small")
    images = images_in(dataset)
    each = sorted(float(line) for line in run(PROGRAMS / "time_inspections", model, *images).output.split())
    yield Row("a 10-megapixel tile with the backbone, on one thread", duration(each[len(each) // 2]),
              f"{duration(bench.inspect(model, dataset / 'images', 2).seconds / len(images))} each in a "
              "folder on two threads, start-up included", "at most 300 ms")
    ours = bench.kernel("backbone", 2)["seconds"]
    peer = json.loads(run(bench.python("anomalib"), HERE / "peers/dinov2.py").output)
    basis = ", ".join(f"PyTorch in {number} {duration(seconds)}" for number, seconds in peer.items())
    yield Row("the backbone on two threads, against PyTorch at its fastest", f"{min(peer.values()) / ours:.2f}×",
              f"Kilnsight {duration(ours)}, {basis}", "1×", "2×")


def accuracy(bench: Bench) -> Iterator[Row]:
    for row in ("kolektor-good", "solar-good", "magnetic-good"):
        for peer, name in PEERS.items():
            figures = bench.accuracy(row, ANOMALIB, f"--set=peer={peer}")
            yield Row(f"AUROC of {name} on the folds of `{row}`", f"{figures['auroc']:.3f}",
                      f"{figures['pg5']:.0%} of good images rank below 95% of defective ones")


Measurement = Callable[[Bench], Iterator[Row]]
USUAL: list[Measurement] = [decode, threads, train, anomalib, cmeans, texture, line_scan, commands, neighbours,
                            scaling]
SLOW: list[Measurement] = [first_stage, sorting, backbone, train_memory, accuracy]
