"""What holds whichever way a part comes in."""

import contextlib
import json
import re
import resource
import select
import shutil
import signal
import socket
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor

from crashes import survive_crashes
from station_rig import QUICK, Mbpoll, until


def test_one_image_gives_one_verdict_by_every_way(serve, start_broker, images):
    broker = start_broker()
    published = broker.subscribe("kilnsight/line/results")
    station = serve(name="line", watch=QUICK, modbus={"port": 0, "timeout_seconds": 30},
                    mqtt={"host": "127.0.0.1", "port": broker.port})
    plc = Mbpoll(station)
    for image in (images.good[0], images.defect[0]):
        record = images.record[image]
        plc.trigger(int(image.name[1:4]))
        shutil.copyfile(image, station.hot / image.name)
        registers = plc.take_result()
        by_folder = station.call("GET", f"inspections/{registers['result']}")
        by_http = json.loads(station.curl(f"/api/v1/inspections?name={image.name}", "--data-binary", f"@{image}")[1])

        assert (by_folder["source"], by_http["source"]) == ("folder", "http")
        assert record.items() <= by_folder.items() and record.items() <= by_http.items()
        assert registers["route"] == record["route"]
        assert station.status()["classes"][registers["class"] - 1] == record["class"]
        assert abs(registers["good"] - 10_000 * record["memberships"]["good"]) < 0.51
        assert abs(registers["membership"] - 10_000 * record["memberships"][record["class"]]) < 0.51
    assert published(4) == station.results()


def test_crashes_lose_no_result_and_repeat_no_file(serve, images):
    uploads, files = survive_crashes(serve(watch=QUICK), images.good + images.defect, rounds=4, file_interval=0.05)
    assert uploads > 0 and files > 0


def test_a_full_queue_refuses_and_sigterm_drains_it(serve, images):
    station = serve(queue={"limit": 2})
    with ThreadPoolExecutor() as pool, contextlib.closing(sqlite3.connect(station.data / "journal.sqlite")) as journal:
        journal.execute("BEGIN IMMEDIATE")  # Holds the station up.
        queued = [pool.submit(station.inspect, image, image.stem) for image in images.good[:2]]
        until(lambda: station.status()["queued"] == 2)
        status, reply = station.curl("/api/v1/inspections?part=c", "-i", "--data-binary", f"@{images.good[2]}")
        assert status == 503 and b"Retry-After" in reply and b"queue is full" in reply
        station.process.send_signal(signal.SIGTERM)
        until(lambda: station.curl("/healthz") == (503, b'{"state":"stopping"}'))
        journal.rollback()
        assert [upload.result()["route"] for upload in queued] == ["accept", "accept"]
    assert station.process.wait(30) == 0
    station.start()
    assert len(station.results()) == 2


def test_nothing_is_accepted_while_writes_fail_and_nothing_is_lost(serve, images):
    station = serve(watch=QUICK, modbus={"port": 0})
    plc = Mbpoll(station)
    station.inspect(images.good[0], "before")
    resource.prlimit(station.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))

    assert station.request("POST", "inspections", images.good[1].read_bytes(), part="refused")[0] == 507
    shutil.copyfile(images.good[2], station.hot / "waits.jpg")
    assert station.curl("/healthz") == (503, b'{"state":"fault"}')
    assert "disk" in station.alarms()
    assert plc.read()["bits"] == {"online", "fault", "alarm"}
    plc.trigger(1)
    assert plc.take_result()["route"] == "no verdict"

    resource.prlimit(station.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert [result["part"] for result in station.wait_for_results(2)] == ["before", "waits"]
    until(lambda: not station.alarms())


def test_a_start_on_a_full_disk_is_worth_another_try_and_a_damaged_journal_is_not(serve, kilnsight):
    station = serve()
    station.stop()
    full = kilnsight(*station.command[1:], status=1,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert str(station.data) in full.stderr
    (station.data / "journal.sqlite").write_text("not a journal")
    assert "not a database" in kilnsight(*station.command[1:], status=2).stderr


def test_the_disk_alarm_comes_before_the_stop(serve, images):
    warned = serve(storage={"warn_free_gb": 1e6})
    assert warned.alarms() == {"disk"} and warned.inspect(images.good[0], "a")["route"] == "accept"
    stopped = serve(storage={"stop_free_gb": 1e6})
    status, reply = stopped.request("POST", "inspections", images.good[0].read_bytes(), part="a")
    assert status == 507 and "disk is full" in reply["error"]


def test_dimming_lamps_raise_the_drift_alarm(serve, images):
    station = serve(alarms={"drift_frames": 3})
    for image in images.good[:3]:
        station.inspect(image, image.stem)
    assert station.alarms() == set()
    for image in images.good[:3]:
        dim = subprocess.run(["convert", image, "-evaluate", "multiply", "0.75", "png:-"], capture_output=True).stdout
        station.call("POST", "inspections", dim, part=image.stem)
    assert "exposure_drift" in station.alarms()


def test_systemd_hears_of_the_start_the_stop_and_a_hang(serve, images, tmp_path):
    station = serve()
    station.stop()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(30)
        station.start(NOTIFY_SOCKET=systemd.getsockname())
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]

        def falls_silent():
            return not (select.select([systemd], [], [], 1)[0] and systemd.recv(99))

        with ThreadPoolExecutor() as pool, contextlib.closing(sqlite3.connect(station.data / "journal.sqlite")) as lock:
            lock.execute("BEGIN IMMEDIATE")  # Holds the station up.
            pool.submit(station.inspect, images.good[0], "a")
            until(falls_silent)
            lock.rollback()
        assert systemd.recv(99) == b"WATCHDOG=1"
        station.process.send_signal(signal.SIGTERM)
        until(lambda: systemd.recv(99) == b"STOPPING=1")


def test_a_model_from_yolo_boxes_alone_raises_the_texture_alarm(serve, kilnsight, convert, tiles, images, tmp_path):
    data = tmp_path / "yolo"
    for folder in ("images", "labels"):
        (data / folder).mkdir(parents=True)
    (data / "data.yaml").write_text("names: [defect]")
    for mask in sorted((tiles / "train/masks").glob("*/*.png"))[::2]:
        shutil.copy(tiles / "train" / mask.parent.name / f"{mask.stem}.jpg", data / "images")
        box = convert(mask, "-bordercolor", "black", "-border", 1, "-format", "%@", "info:")
        width, height, x, y = (int(pixels) / 256 for pixels in re.findall(r"\d+", box))
        centre = (x - 1 / 256 + width / 2, y - 1 / 256 + height / 2)
        (data / "labels" / f"{mask.stem}.txt").write_text(f"0 {centre[0]} {centre[1]} {width} {height}")
    kilnsight("train", data, "-o", tmp_path / "yolo.ksm")
    station = serve(model=tmp_path / "yolo.ksm", alarms={"drift_frames": 3})
    for image in images.good[:3]:
        station.inspect(image, image.stem)
    assert station.alarms() == set()
    for image in images.good[:3]:
        convert(image, "-seed", 1, "-attenuate", 0.5, "+noise", "Gaussian", tmp_path / "rough.png")
        station.inspect(tmp_path / "rough.png", image.stem)
    assert "texture_drift" in station.alarms()
