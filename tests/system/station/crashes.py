"""Kills a busy station again and again, then checks its journal. The benchmark runs many more rounds of it."""

import collections
import http.client
import itertools
import random
import shutil
import threading
import time

from station_rig import until


def survive_crashes(station, images, rounds, file_interval=0.02):
    """Gives the numbers of uploads and files. `station` must have a hot folder."""
    finished = threading.Event()
    reported = {}
    written = []

    def upload(client):
        for number in itertools.takewhile(lambda _: not finished.is_set(), itertools.count()):
            part = f"upload-{client}-{number}"
            while part not in reported:
                try:
                    reported[part] = station.inspect(images[number % len(images)], part, camera=client,
                                                     headers={"Idempotency-Key": part})
                except (OSError, http.client.HTTPException, ValueError):
                    time.sleep(0.02)

    def write_files():
        while not finished.wait(file_interval):
            written.append(f"file-{len(written)}")
            shutil.copyfile(images[len(written) % len(images)], station.hot / f"{written[-1]}.jpg")

    threads = [threading.Thread(target=upload, args=(client,), daemon=True) for client in "ab"]
    threads.append(threading.Thread(target=write_files, daemon=True))
    for thread in threads:
        thread.start()
    moments = random.Random(1)
    seen = {}
    try:
        for _ in range(rounds):
            time.sleep(moments.uniform(0.05, 0.6))
            seen |= {result["id"]: result for result in station.call("GET", "inspections")["items"]}
            station.kill()
            station.start()
    finally:
        finished.set()
    for thread in threads:
        thread.join(60)
    expected = collections.Counter([*reported, *written])
    until(lambda: station.status()["last_result"] >= len(expected), 300)
    station.stop()
    station.start()

    results = {result["id"]: result for result in station.results()}
    assert collections.Counter(result["part"] for result in results.values()) == expected
    assert all(results[result["id"]] == result for result in [*reported.values(), *seen.values()])
    assert not any(result["reason"] == "unreadable" for result in results.values())
    return len(reported), len(written)
