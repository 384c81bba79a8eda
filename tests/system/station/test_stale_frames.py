"""Frames that are left, whole or in part, from earlier ones; and a model that lacks checks."""

import shutil

from station_rig import until

QUICK = {"settle_seconds": 0.05, "poll_seconds": 0.05}


def test_rows_left_from_an_earlier_frame_are_not_accepted(serve, images, convert, tmp_path):
    station = serve()
    first, second, third = images.good[:3]
    convert(first, tmp_path / "first.png")
    convert(third, "(", first, "-crop", "256x40+0+120", ")", "-flatten", tmp_path / "torn.png")
    assert station.inspect(tmp_path / "first.png", "a")["route"] == station.inspect(second, "b")["route"] == "accept"
    result = station.inspect(tmp_path / "torn.png", "c")
    assert (result["route"], result["reason"]) == ("resample", "damaged_frame")
    assert result["detail"] == "rows 120 to 159 are left from an earlier frame"


def test_a_frozen_ring_of_buffers_with_a_stamped_counter_is_not_accepted(serve, images, convert, tmp_path):
    station = serve()
    reasons = []
    for count in range(8):
        counter = f"rectangle 2,2 {3 + count},9"
        convert(images.good[count % 4], "-fill", "white", "-draw", counter, tmp_path / "stamped.png")
        reasons.append(station.inspect(tmp_path / "stamped.png", f"p{count}")["reason"])
    assert reasons == ["good"] * 4 + ["repeated_frame"] * 4


def test_dated_folders_do_not_hide_a_frozen_camera(serve, images):
    station = serve(watch=QUICK)
    for count, folder in enumerate(["2027-01-01_0800", "top/0801", "top/0802"], 1):
        (station.hot / folder).mkdir(parents=True)
        shutil.copyfile(images.good[0], station.hot / folder / f"{count}.jpg")
        results = station.wait_for_results(count)
    assert [result["reason"] for result in results] == ["good", "repeated_frame", "repeated_frame"]


def test_a_model_that_lacks_checks_raises_an_alarm(serve, tiles):
    station = serve(model=tiles.parents[1] / "tests/pipeline/data/format-1.ksm")
    until(lambda: station.alarms() == {"missing_checks"})
