"""Measures the station on the generated sample tiles, and prints a Markdown table. Fails if a row misses its limit."""

import argparse
import contextlib
import http.client
import itertools
import re
import shutil
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crashes import survive_crashes
from station_rig import QUICK, Station, until

ROOT = Path(__file__).resolve().parents[3]
KILNSIGHT = ROOT / "build/kilnsight"
TIME_INSPECTIONS = ROOT / "build/tests/benchmarks/time_inspections"
WRITE_TILES = ROOT / "build/tests/benchmarks/write_tiles"
TILES = ROOT / "samples/tiles"
# One in five has a defect, so that its image, heat map and explanation are stored.
IMAGES = sorted((TILES / "train/good").glob("*.jpg"))[:20] + sorted(TILES.glob("inspect/t11[0-4]-*.jpg"))
CLIENTS = 4
# Parts a second: ten times what a fast line of tiles makes.
LINE_RATE = 33


@dataclass
class Row:
    measure: str
    result: str
    limit: str
    passed: bool


def inspect(station: Station, number: int) -> None:
    # A camera that sent an image twice would count as frozen.
    result = station.inspect(IMAGES[number % len(IMAGES)], str(number), camera=number // len(IMAGES))
    assert result["score"] is not None, result


def saturate(station: Station, numbers: range) -> float:
    """Gives parts a second."""
    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(lambda number: inspect(station, number), numbers))
    return len(numbers) / (time.perf_counter() - began)


def crashes(station: Station, _model: Path) -> Iterator[Row]:
    uploads, files = survive_crashes(station, IMAGES, rounds=50, file_interval=0.05)
    yield Row("50 `kill -9` under load", f"{uploads} uploads and {files} files, each with exactly one result",
              "none lost or repeated", True)


def memory(station: Station, _model: Path) -> Iterator[Row]:
    def resident_megabytes() -> float:
        status = Path(f"/proc/{station.process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) * 1024 / 1e6

    saturate(station, range(2000))
    warm = resident_megabytes()
    rate = saturate(station, range(2000, 10_000))
    end = resident_megabytes()
    yield Row("Memory over 10,000 parts", f"{warm:.0f} MB after 2,000; {end:.0f} MB after 10,000 ({rate:.0f} parts/s)",
              "10% more", end < 1.1 * warm)


def paced(numbers: range, interval: float) -> Iterator[tuple[int, float]]:
    began = time.perf_counter()
    for step, number in enumerate(numbers):
        due = began + step * interval
        time.sleep(max(0, due - time.perf_counter()))
        yield number, due


def latencies(station: Station, numbers: range, interval: float) -> list[float]:
    def timed_request(number: int, due: float) -> float:
        inspect(station, number)
        return time.perf_counter() - due

    with ThreadPoolExecutor(CLIENTS * 4) as pool:
        return [request.result() for request in [pool.submit(timed_request, *due) for due in paced(numbers, interval)]]


def latency(station: Station, model: Path) -> Iterator[Row]:
    """Blocks of requests take turns with blocks of inspection alone, so that both meet the same machine."""
    interval = 2 / saturate(station, range(300))
    served: list[float] = []
    alone: list[float] = []
    timer = subprocess.Popen([TIME_INSPECTIONS, model], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with timer:
        assert timer.stdin and timer.stdout
        for first in range(300, 1300, 50):
            block = range(first, first + 50)
            served += latencies(station, block, interval)
            for number, _ in paced(block, interval):
                print(IMAGES[number % len(IMAGES)], file=timer.stdin, flush=True)
                alone.append(float(timer.stdout.readline()))
    for name, index in (("Median", 49), ("99th percentile", 98)):
        over_http, by_itself = (1000 * statistics.quantiles(times, n=100)[index] for times in (served, alone))
        yield Row(f"{name} of HTTP latency at half load ({1 / interval:.0f} parts/s)",
                  f"{over_http:.1f} ms; inspection alone {by_itself:.1f} ms", "20 ms more", over_http < by_itself + 20)


def training(station: Station, _model: Path) -> Iterator[Row]:
    """Blocks of requests while the station trains take turns with blocks while it does not."""
    product = "teach/products/1"
    for image in TILES.glob("train/good/*.jpg"):
        station.call("POST", f"{product}/images", image.read_bytes())
    half_load = saturate(station, range(300)) / 2
    numbers = itertools.count(300, 1000)
    for rate, limited in ((LINE_RATE, True), (half_load, False)):
        times: dict[bool, list[float]] = {False: [], True: []}
        for block in range(32):
            if trains := block % 2 == 1:
                station.call("POST", f"{product}/training", {"by": "the benchmark"})
                # So that the blocks meet every stage of training.
                time.sleep(block / 20)
            first = next(numbers)
            times[trains] += latencies(station, range(first, first + round(rate)), 1 / rate)
            if trains:
                assert station.call("DELETE", f"{product}/training")["training"]["stage"] == "cancelled"
        usual, busy = (1000 * statistics.quantiles(times[trains], n=100)[98] for trains in (False, True))
        yield Row(f"99th percentile of latency at {rate:.0f} parts/s, while a model is trained",
                  f"{busy:.1f} ms; otherwise {usual:.1f} ms", "half as much again" if limited else "",
                  busy < 1.5 * usual or not limited)


def replies(station: Station, _model: Path) -> Iterator[Row]:
    """Two known stalls: 40 ms for a reply in pieces without TCP_NODELAY, and 500 ms for libmodbus's error replies."""
    web = http.client.HTTPConnection("127.0.0.1", station.port)
    plc = socket.create_connection(("127.0.0.1", station.modbus_port))

    def fetch_csv() -> None:
        web.request("GET", "/api/v1/inspections?format=csv")
        assert web.getresponse().read().startswith(b'"id"')

    def read_no_registers() -> None:
        plc.sendall(bytes.fromhex("0001 0000 0006 01 04 0000 0000"))
        assert plc.recv(9).endswith(b"\x84\x03")

    with contextlib.closing(web), plc:
        for name, request in (("A reply on a kept connection", fetch_csv), ("A Modbus error reply", read_no_registers)):
            median = 1000 * statistics.median(timeit.repeat(request, number=1, repeat=21))
            yield Row(name, f"{median:.1f} ms", "20 ms", median < 20)


def image_seconds(station: Station) -> tuple[float, int]:
    metrics = station.curl("/metrics")[1].decode()
    total, count = (re.findall(rf"^kilnsight_image_seconds_{name}\S* (\S+)", metrics, re.M)[0]
                    for name in ("sum", "count"))
    return float(total), round(float(count))


def station_seconds(model: Path, images: list[Path], way: str, side: int, folder: Path) -> float:
    """The median time from an image joining the queue to its result being on disk. Every image is kept."""
    (folder / "belt").mkdir(parents=True)
    features = {"PixelFormat": "RGB8", "Width": side, "Height": side}
    camera = {"cameras": {"top": {"simulated": str(folder / "belt"), "trigger": "Line0", "features": features}}}
    station = Station(KILNSIGHT, model, folder, watch=QUICK, storage={"audit_share": 1},
                      **camera if way == "camera" else {})
    try:
        totals = [0.0]
        for number, image in enumerate(images, 1):
            if way == "HTTP":
                station.inspect(image, image.stem)
            else:
                place = folder / "belt" if way == "camera" else station.hot
                Path(shutil.copyfile(image, folder / "next")).rename(place / image.name)
            until(lambda: image_seconds(station)[1] == number)
            totals.append(image_seconds(station)[0])
        assert all(result["score"] is not None for result in station.results())
        return statistics.median(later - earlier for earlier, later in itertools.pairwise(totals))
    finally:
        station.kill()


def interfaces(station: Station, _model: Path) -> Iterator[Row]:
    # The simulated camera has 2048 pixels a side.
    for side, count in ((256, 40), (2048, 12)):
        folder = station.data.parent / str(side)
        subprocess.run([WRITE_TILES, folder / "tiles", str(count), str(side), str(side)], check=True)
        model, images = folder / "tiles.ksm", sorted(folder.glob("tiles/good/*.jpg"))
        subprocess.run([KILNSIGHT, "train", folder / "tiles", "-o", model], stdout=sys.stderr, check=True)
        timed = subprocess.run([TIME_INSPECTIONS, model], input="".join(f"{image}\n" for image in images),
                               stdout=subprocess.PIPE, text=True, check=True)
        alone = 1000 * statistics.median(map(float, timed.stdout.split()))
        for way in ("HTTP", "hot folder", "camera"):
            served = 1000 * station_seconds(model, images, way, side, folder / way)
            yield Row(f"An image of {side} × {side} by {way}, until it is on disk with its result",
                      f"{served:.1f} ms; the library alone {alone:.1f} ms", "", True)


def grow_journal(file: Path, rows: int) -> None:
    """Repeats the journal's first results, a second apart, with new parts and a new lot every 10,000."""
    with contextlib.closing(sqlite3.connect(file)) as journal, journal:
        (first,) = journal.execute("SELECT max(id) FROM results").fetchone()
        journal.execute("""
            WITH RECURSIVE numbers(n) AS (SELECT ?1 + 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?2)
            INSERT INTO results SELECT n, time - (?2 - n) * 1000, kind, 'tile_' || n, product, 'L' || (n / 10000),
                model, attempt, route, reason, class, shadow, iif(n % 1000 = 0, 'open', NULL), NULL,
                grade, shade, calibre
            FROM numbers CROSS JOIN results ON id = n % ?1 + 1""", (first, rows))
        journal.execute("INSERT INTO records SELECT id, json FROM results CROSS JOIN records ON result = id % ?1 + 1 "
                        "WHERE id > ?1", (first,))


def history(station: Station, _model: Path) -> Iterator[Row]:
    saturate(station, range(len(IMAGES)))
    station.stop()
    grow_journal(station.data / "journal.sqlite", 1_000_000)
    station.start()
    searches: dict[str, tuple[dict[str, object], int]] = {
        "newest page": ({}, 100),
        "a page far back": ({"cursor": 5000}, 100),
        "one part": ({"part": "tile_777"}, 1),
        "review queue": ({"status": "open"}, 100),
        "an old lot's reviews": ({"lot": "L1", "route": "review"}, 100),
        "a piece of an id that no part has": ({"search": "none such"}, 0),
    }
    for name, (filters, expected) in searches.items():
        times = []
        for _ in range(5):
            began = time.perf_counter()
            assert len(station.call("GET", "inspections", **filters)["items"]) == expected
            times.append(1000 * (time.perf_counter() - began))
        median = statistics.median(times)
        yield Row(f"History of a million results: {name}", f"{median:.0f} ms", "500 ms", median < 500)
    for name, parts in (("all of them", 1_000_000), ("an old lot", 10_000)):
        lot = {"lot": "L1"} if name == "an old lot" else {}
        assert station.call("GET", "reports", **lot)["parts"] == parts
        median = statistics.median(timeit.repeat(partial(station.call, "GET", "reports", **lot), number=1, repeat=5))
        yield Row(f"A report over a million results: {name}", f"{1000 * median:.0f} ms", "1000 ms", median < 1)


def main() -> int:
    measures = {measure.__name__: measure
                for measure in (crashes, memory, latency, interfaces, training, replies, history)}
    parser = argparse.ArgumentParser("tests/benchmarks/station/run", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(measures)} (default: all)")
    parser.add_argument("--model", type=Path, help="one trained on samples/tiles/train (default: train it)")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(measures):
        parser.error(f"no such rows: {', '.join(unknown)}")

    passed = True
    with tempfile.TemporaryDirectory() as folder:
        model = arguments.model or Path(folder, "tiles.ksm")
        if not arguments.model:
            subprocess.run([KILNSIGHT, "train", TILES / "train", "-o", model], stdout=sys.stderr, check=True)
        print("| measure | result | limit |\n|---|---|---|")
        for name in arguments.rows or measures:
            # A few images are replayed, which would otherwise look like a frozen camera.
            station = Station(KILNSIGHT, model, Path(folder, name), watch={}, modbus={"port": 0},
                              queue={"recent_frames": 1})
            try:
                for row in measures[name](station, model):
                    limit = row.limit if row.passed else f"{row.limit} (missed)"
                    print(f"| {row.measure} | {row.result} | {limit} |", flush=True)
                    passed &= row.passed
            finally:
                station.kill()
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
