"""The camera adapter, on Aravis's simulated cameras."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from station_rig import Mbpoll, until


def simulated(folder, trigger, **features):
    folder.mkdir()
    return {"simulated": str(folder), "trigger": trigger,
            "features": {"PixelFormat": "RGB8", "Width": 256, "Height": 256} | features}


def place(image, folder):
    shutil.copyfile(image, folder / "next.part").rename(folder / image.name)


def wait_for_cameras(station, count):
    until(lambda: station.log.read_text().count("is streaming") == count)


def test_the_plc_fires_two_cameras_and_gets_the_worse_view(serve, images, tmp_path):
    top, side = tmp_path / "top", tmp_path / "side"
    station = serve(cameras={"top": simulated(top, "software"), "side": simulated(side, "software")},
                    modbus={"port": 0, "timeout_seconds": 20})
    wait_for_cameras(station, 2)
    plc = Mbpoll(station)
    for number, views, route in ((17, images.good[:2], "accept"), (18, [images.good[2], images.defect[0]], "review")):
        place(views[0], top)
        place(views[1], side)
        plc.trigger(number)
        answer = plc.take_result()
        assert (answer["part"], answer["route"]) == (number, route)
    plc.trigger(19)
    assert plc.take_result()["route"] == "resample"
    first = station.results()[0]
    assert (first["source"], sorted(first["files"])) == ("camera", ["17 side", "17 top"])
    station.stop()


def test_many_cameras_open_at_once(serve, tmp_path):
    station = serve(cameras={name: simulated(tmp_path / name, "Line0") for name in "abcdefghijklmnop"})
    wait_for_cameras(station, 16)
    assert "CRITICAL" not in station.log.read_text() and "alarm camera" not in station.log.read_text()


@pytest.mark.parametrize("pixel_format", ["Mono8", "Mono16", "BayerRG8"])
def test_a_hardware_trigger_gives_one_frame_in_any_format(serve, images, tmp_path, pixel_format):
    camera = simulated(tmp_path / "top", "Line0", PixelFormat=pixel_format)
    station = serve(cameras={"top": camera | {"exposure_us": 5000}})
    place(images.good[0], tmp_path / "top")
    (result,) = station.wait_for_results(1)
    assert (result["route"], result["reason"]) == ("resample", "exposure")
    assert 0.2 < station.call("GET", "teach/products/1/frame")["brightness"] < 0.4


def test_a_setting_that_the_camera_refuses_is_an_alarm(serve, tmp_path):
    station = serve(cameras={"top": simulated(tmp_path / "top", "none", Sharpnes=3)})
    assert station.alarm("camera") == "Camera 'top': it has no feature 'Sharpnes'."


def test_a_format_that_the_camera_lacks_is_answered_with_those_it_has(serve, tmp_path):
    message = serve(cameras={"top": simulated(tmp_path / "top", "none", PixelFormat="BayerRG12")}).alarm("camera")
    assert "its PixelFormat cannot be 'BayerRG12', only " in message and "RGB8" in message


def test_a_simulated_camera_needs_its_folder(serve, tmp_path):
    assert "there is no folder" in serve(cameras={"top": {"simulated": str(tmp_path / "gone")}}).alarm("camera")


def test_a_gige_camera_is_opened_by_its_address_and_again_when_it_returns(program, model, tmp_path):
    isolated = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*isolated, "true"]).returncode != 0:
        pytest.skip("the simulated GigE camera needs a network namespace of its own")
    subprocess.run([*isolated, sys.executable, Path(__file__).with_name("gige.py"), program, model, tmp_path],
                   check=True, timeout=120)
