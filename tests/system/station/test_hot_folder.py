"""The hot folder, written to as cameras do."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from station_rig import QUICK, until


def outcomes(results):
    return [(result["part"], result["reason"]) for result in results]


def test_a_slow_upload_is_inspected_once_it_is_whole(serve, images):
    station = serve(watch=QUICK)
    content = images.good[0].read_bytes()
    for piece in (b"", content[:5000], content[5000:]):
        assert station.results() == []
        with (station.hot / "a.jpg").open("ab") as file:
            file.write(piece)
        time.sleep(0.2)
    assert outcomes(station.wait_for_results(1)) == [("a", "good")]
    assert station.alarms() == set()


def test_a_file_sized_first_and_filled_later_is_not_read_early(serve, images):
    station = serve(watch=QUICK)
    bitmap = subprocess.run(["convert", images.good[0], "bmp3:-"], capture_output=True, check=True).stdout
    with (station.hot / "a.bmp").open("wb", buffering=0) as file:
        file.truncate(len(bitmap))
        file.write(bitmap[:100_000])
        time.sleep(0.4)
        file.write(bitmap[100_000:])
    assert outcomes(station.wait_for_results(1)) == [("a", "good")]


def test_an_abandoned_or_oversized_file_is_unreadable(serve, images):
    station = serve(watch=QUICK | {"patience_seconds": 0.3}, queue={"max_image_mb": 0.1})
    (station.hot / "half.jpg").write_bytes(images.good[0].read_bytes()[:5000])
    (station.hot / "huge.jpg").write_bytes(bytes(200_000))
    (station.hot / "empty.jpg").touch()
    assert sorted(outcomes(station.wait_for_results(3))) == [(part, "unreadable") for part in ("empty", "half", "huge")]


def test_temporary_names_and_changed_dates_give_no_result(serve, images):
    station = serve(watch=QUICK)
    for name in ("a.jpg.part", ".b.jpg"):
        shutil.copyfile(images.good[0], station.hot / name)
    time.sleep(0.2)
    (station.hot / "a.jpg.part").rename(station.hot / "a.jpg")
    station.wait_for_results(1)
    (station.hot / "a.jpg").chmod(0o600)
    os.utime(station.hot / "a.jpg", (1e9, 1e9))
    time.sleep(0.3)
    shutil.copyfile(images.good[1], station.hot / "last.jpg")
    assert outcomes(station.wait_for_results(2)) == [("a", "good"), ("last", "good")]


def test_one_name_used_again_is_a_new_part_unless_the_camera_is_frozen(serve, images):
    station = serve(watch=QUICK)
    for count, image in enumerate([images.defect[0], images.good[0], images.good[0], images.good[1]], 1):
        shutil.copyfile(image, station.hot / "image.jpg")
        results = station.wait_for_results(count)
    assert [(result["route"], result["reason"], result["attempt"]) for result in results] == [
        ("review", "defect", 1), ("accept", "good", 1), ("resample", "repeated_frame", 1), ("accept", "good", 2)]


def test_a_frozen_frame_with_a_new_time_stamp_is_still_repeated(serve, images):
    station = serve(watch=QUICK)
    content = images.good[0].read_bytes()
    for count, stamp in enumerate([b"10:00", b"10:01"], 1):
        (station.hot / f"{count}.jpg").write_bytes(content[:2] + b"\xff\xfe\x00\x07" + stamp + content[2:])
        results = station.wait_for_results(count)
    assert outcomes(results) == [("1", "good"), ("2", "repeated_frame")]


def test_a_folder_for_each_part_does_not_hide_a_frozen_camera(serve, images):
    station = serve(watch=QUICK, parts={"pattern": r"^(t\d+)/"})
    for count in (1, 2):
        (station.hot / f"t{count}").mkdir()
        shutil.copyfile(images.good[0], station.hot / f"t{count}/image.jpg")
        results = station.wait_for_results(count)
    assert outcomes(results) == [("t1", "good"), ("t2", "repeated_frame")]


def test_polling_finds_a_write_that_inotify_does_not_report(serve, images, tmp_path):
    """A write through a link outside the folder raises no event in it, like one from another host to a share."""
    station = serve(watch=QUICK)
    outside = tmp_path / "outside"
    outside.touch()
    os.link(outside, station.hot / "a.jpg")
    outside.write_bytes(images.good[0].read_bytes())
    assert outcomes(station.wait_for_results(1)) == [("a", "good")]


def test_a_burst_longer_than_the_queue_is_inspected_and_removed(serve, images):
    station = serve(watch=QUICK | {"remove": True}, queue={"limit": 2})
    (station.hot / "notes.txt").touch()
    names = [f"camera{number}/t.jpg" for number in range(12)]
    for name in names:
        (station.hot / name).parent.mkdir()
        shutil.copyfile(images.good[0], station.hot / name)
    assert sorted(result["files"][0] for result in station.wait_for_results(12)) == sorted(names)
    until(lambda: [path.name for path in station.hot.rglob("*.*")] == ["notes.txt"])


def test_a_retake_replaces_its_own_view(serve, images):
    station = serve(watch=QUICK | {"view_pattern": "_(top|side)"}, parts={"pattern": r"(t\d+)_", "views": 2},
                    queue={"view_seconds": 1})
    shutil.copyfile(images.good[0], station.hot / "t1_top_1.jpg")
    shutil.copyfile(images.exposure[0], station.hot / "t1_side_1.jpg")
    station.wait_for_results(1)
    shutil.copyfile(images.good[1], station.hot / "t1_side_2.jpg")
    assert outcomes(station.wait_for_results(2)) == [("t1", "exposure"), ("t1", "good")]


def test_a_folder_that_goes_away_raises_an_alarm_and_is_not_inspected_again(serve, images):
    station = serve(watch=QUICK)
    shutil.copyfile(images.good[0], station.hot / "a.jpg")
    station.wait_for_results(1)
    away = station.hot.rename(station.hot.with_name("away"))
    until(lambda: station.alarms() == {"hot_folder"})
    station.hot.mkdir()
    until(lambda: not station.alarms())
    away.rename(station.hot)
    shutil.copyfile(images.good[1], station.hot / "b.jpg")
    assert outcomes(station.wait_for_results(2)) == [("a", "good"), ("b", "good")]


def test_one_cameras_share_that_goes_away_is_not_inspected_again(serve, images, tmp_path):
    station = serve(watch=QUICK)
    for camera, image in zip(("top", "side"), images.good):
        (station.hot / camera).mkdir()
        shutil.copyfile(image, station.hot / camera / "a.jpg")
    station.wait_for_results(2)
    station.stop()
    away = (station.hot / "side").rename(tmp_path / "away")
    (station.hot / "side").mkdir()  # What a share looks like when it is not mounted.
    station.start()
    away.rename(station.hot / "side")
    time.sleep(0.3)
    shutil.copyfile(images.good[2], station.hot / "last.jpg")
    assert outcomes(station.wait_for_results(3))[2:] == [("last", "good")]


def test_a_file_that_the_journal_has_no_copy_of_is_not_removed(serve, images):
    station = serve(watch=QUICK | {"remove": True, "patience_seconds": 0.1}, queue={"max_image_mb": 0.1})
    (station.hot / "huge.jpg").write_bytes(bytes(200_000))
    station.wait_for_results(1)
    shutil.copyfile(images.good[0], station.hot / "a.jpg")
    until(lambda: not (station.hot / "a.jpg").exists())
    assert (station.hot / "huge.jpg").exists()
    assert outcomes(station.results()) == [("huge", "unreadable"), ("a", "good")]


def test_a_file_whose_events_overflow_inotify_is_found(serve, images):
    station = serve(watch=QUICK)
    with station.paused():
        # Equal events in a row would be merged.
        for count in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
            (station.hot / f"{count % 2}.txt").write_bytes(b"")
        shutil.copyfile(images.good[0], station.hot / "a.jpg")
    assert outcomes(station.wait_for_results(1)) == [("a", "good")]
