"""The hot folder, when files are lost, moved or of doubtful age, and when its share fails."""

import fcntl
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from station_rig import QUICK, Mbpoll, until

SEVERAL_SCANS = 0.5


def put(station, name, image):
    (station.hot / name).parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(image, station.hot / name)


def parts_up_to_now(station, image):
    """The parts that have results, once the station has had time to find more. Nothing may have raised an alarm."""
    time.sleep(SEVERAL_SCANS)
    put(station, "last.jpg", image)
    until(lambda: station.results(part="last"))
    assert station.alarms() == set()
    return sorted(result["part"] for result in station.results() if result["part"] != "last")


@pytest.mark.parametrize("renamed", [False, True])
def test_images_overwritten_while_the_station_is_busy_raise_an_alarm(serve, images, renamed):
    station = serve(watch=QUICK)
    with station.paused():
        for image in (images.defect[0], images.good[0]):
            put(station, "image.tmp" if renamed else "image.jpg", image).rename(station.hot / "image.jpg")
    assert station.alarm("lost_image") == "'image.jpg' was overwritten or removed before it was read."
    assert [result["route"] for result in station.wait_for_results(1)] == ["accept"]


@pytest.mark.parametrize("level", [0, 255])
def test_so_does_one_that_is_clipped_like_the_next(serve, level):
    station = serve(watch={"settle_seconds": 5, "poll_seconds": 0.05})
    for corner in (1, 2):
        (station.hot / "image.pgm").write_bytes(b"P5 96 96 255\n" + bytes([corner] + [level] * (96 * 96 - 1)))
        time.sleep(0.2)
    assert "image.pgm" in station.alarm("lost_image")


def test_so_do_those_that_are_overwritten_on_a_share_or_deleted_as_they_wait(serve, images, tmp_path):
    station = serve(watch=QUICK, storage={"stop_free_gb": 1e6})
    # A write through a link outside the folder raises no event in it, like one from another host.
    os.link(shutil.copyfile(images.defect[0], tmp_path / "outside"), station.hot / "shared.jpg")
    for name in ("deleted.jpg", "archived.jpg", "renamed.jpg", "top/a.jpg"):
        put(station, name, images.good[len(name) % 5])
        time.sleep(0.02)
    time.sleep(SEVERAL_SCANS)
    (station.hot / "renamed.jpg").rename(station.hot / "final.jpg")
    (station.hot / "top").rename(station.hot / "side")
    time.sleep(SEVERAL_SCANS)
    assert "lost_image" not in station.alarms()
    shutil.copyfile(images.good[0], tmp_path / "outside")
    (station.hot / "deleted.jpg").unlink()
    (station.hot / "archived.jpg").rename(tmp_path / "archived.jpg")
    until(lambda: all(name in station.alarm("lost_image") for name in ("shared.jpg", "deleted.jpg", "archived.jpg")))


def test_a_writer_that_opens_its_file_again_for_each_piece_loses_nothing(serve, images):
    station = serve(watch=QUICK)
    content = images.good[0].read_bytes()
    for start in range(0, len(content), 500):
        with (station.hot / "a.jpg").open("ab") as file:
            file.write(content[start:start + 500])
        time.sleep(0.1 if start == 5000 else 0)
    assert parts_up_to_now(station, images.good[1]) == ["a"]


def test_a_temporary_name_used_for_every_image_loses_none(serve, images):
    station = serve(watch={"poll_seconds": 0.05})
    for part in range(6):
        draft = put(station, "upload.jpg" if part % 2 else "upload", images.good[part])
        time.sleep(0.02 * (part % 3))
        draft.rename(station.hot / f"t{part}.jpg")
    assert parts_up_to_now(station, images.good[6]) == [f"t{part}" for part in range(6)]


def test_images_of_other_formats_or_with_no_extension_get_a_result(serve, images, convert):
    station = serve(watch=QUICK | {"patience_seconds": 0.3})
    put(station, "frame17", images.good[0])
    convert(images.good[1], station.hot / "a.webp")
    convert(images.good[2], f"webp:{station.hot}/b")
    (station.hot / "README").write_text("The cameras write here.")
    assert parts_up_to_now(station, images.good[3]) == ["a", "b", "frame17"]
    results = {result["part"]: result for result in station.results()}
    assert results["frame17"]["route"] == "accept"
    assert all("WebP images are not read" in results[part]["detail"] for part in "ab")


@pytest.mark.parametrize("running", [True, False])
def test_files_that_are_renamed_moved_or_touched_are_not_inspected_again(serve, images, running):
    station = serve(watch=QUICK)
    names = ["today/a", "today/deep/b", "top/c", "d", "side/e", "side/f", "side/g"]
    for count, (name, image) in enumerate(zip(names, images.good), 1):
        put(station, f"{name}.jpg", image)
        station.wait_for_results(count)
    if not running:
        station.stop()
    (station.hot / "today").rename(station.hot / "yesterday")
    (station.hot / "archive").mkdir()
    (station.hot / "top/c.jpg").rename(station.hot / "archive/c.jpg")
    (station.hot / "d.jpg").rename(station.hot / "archive/d-kept.jpg")
    subprocess.run(["touch", station.hot / "side/e.jpg", station.hot / "side/g.jpg"], check=True)
    subprocess.run(["touch", "-m", station.hot / "side/f.jpg"], check=True)
    if running:
        time.sleep(SEVERAL_SCANS)
        station.stop()
    station.start()
    assert parts_up_to_now(station, images.good[8]) == sorted(names)


def test_a_fixed_name_that_is_archived_after_each_image_gives_one_result_for_each(serve, images):
    station = serve(watch={})
    for count, image in enumerate(images.good[:4], 1):
        file = put(station, "image.jpg", image)
        station.wait_for_results(count)
        os.link(file, station.hot / f"{count}.jpg")
        file.unlink()
    time.sleep(1)
    assert parts_up_to_now(station, images.good[8]) == ["image"] * 4


def test_only_a_new_file_answers_a_trigger(serve, images, tmp_path):
    station = serve(watch=QUICK, modbus={"port": 0, "timeout_seconds": 1})
    plc = Mbpoll(station)
    (tmp_path / "batch").mkdir()
    for name, image in zip(("tile_30.jpg", "batch/tile_31.jpg"), images.good):
        os.utime(shutil.copyfile(image, tmp_path / name), (time.time() - 86_400,) * 2)
    inspected = [put(station, f"top/tile_{part}.jpg", images.good[part - 30]) for part in (32, 33, 34)]
    station.wait_for_results(3)
    time.sleep(1)
    for part in range(30, 36):
        plc.trigger(part)
    (station.hot / "archive").mkdir()
    (tmp_path / "tile_30.jpg").rename(station.hot / "archive/tile_30.jpg")
    (tmp_path / "batch").rename(station.hot / "batch")
    inspected[0].rename(station.hot / "archive/tile_32.jpg")
    put(station, "archive/tile_33.jpg", inspected[1])
    inspected[2].touch()
    put(station, "top/tile_35.jpg", images.good[5])
    routes = {result["part"]: result["route"] for result in (plc.take_result() for _ in range(6))}
    assert routes == dict.fromkeys(range(30, 35), "resample") | {35: "accept"}


def test_with_fixed_names_a_missed_shot_makes_no_accept_of_two_parts(serve, images):
    station = serve(watch=QUICK, parts={"pattern": r"/(image)", "views": 2})
    put(station, "side/image.jpg", images.good[0])
    time.sleep(1)
    put(station, "top/image.jpg", images.good[1])
    time.sleep(0.15)
    put(station, "side/image.jpg", images.defect[0])
    assert [result["reason"] for result in station.wait_for_results(2)] == ["missing_view", "defect"]


def test_a_share_that_is_late_raises_an_alarm_and_its_files_answer_no_trigger(serve, images):
    station = serve(watch=QUICK, modbus={"port": 0, "timeout_seconds": 1})
    station.stop()
    mount_point = station.hot.rename(station.hot.with_name("mount point"))
    station.start()
    assert "No such file" in station.alarm("hot_folder")
    station.hot.symlink_to(mount_point)
    until(lambda: not station.alarms())

    plc = Mbpoll(station)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as share:
        shutil.copyfile(images.good[0], Path(share, "tile_1.jpg"))
        plc.trigger(1)
        station.hot.with_name("mounted").symlink_to(share)
        station.hot.with_name("mounted").replace(station.hot)
        assert plc.take_result()["route"] == "resample"
        assert until(lambda: station.results(part="tile_1"))[0]["route"] == "accept"


@pytest.fixture
def hang(images, tmp_path):
    """Puts a file in a folder that blocks whoever opens it, as a dead share does, until it is closed here."""
    handler = signal.signal(signal.SIGIO, signal.SIG_IGN)
    with shutil.copyfile(images.good[0], tmp_path / "leased.jpg").open("rb") as file:
        def start(folder):
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            (tmp_path / "leased.jpg").rename(folder / "leased.jpg")
            return file

        yield start
    signal.signal(signal.SIGIO, handler)


def test_a_folder_that_hangs_raises_an_alarm_until_it_answers(serve, images, hang):
    station = serve(watch=QUICK)
    with hang(station.hot):
        assert "does not answer" in station.alarm("hot_folder")
    until(lambda: not station.alarms())
    assert parts_up_to_now(station, images.good[1]) == ["leased"]


def test_a_folder_that_hangs_holds_up_neither_the_start_nor_the_stop(serve, images, hang):
    station = serve(watch=QUICK)
    station.stop()
    hang(station.hot)
    station.start()
    assert "does not answer" in station.alarm("hot_folder")
    assert station.inspect(images.good[1], "a")["route"] == "accept"
    station.stop()
