"""Aravis's simulated GigE camera comes, goes and returns. It binds the broadcast address, so this runs only in a
network namespace that has nothing but loopback."""

import contextlib
import socket
import subprocess
import sys
from pathlib import Path

from station_rig import Mbpoll, Station, until

CAMERA = """
import ctypes, time
ctypes.CDLL("libaravis-0.8.so.0").arv_gv_fake_camera_new(b"127.0.0.1", b"GV1")
time.sleep(120)
"""


@contextlib.contextmanager
def gige_camera():
    with subprocess.Popen([sys.executable, "-c", CAMERA]) as camera:
        try:
            yield
        finally:
            camera.kill()


def main(program, model, folder):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    subprocess.run(["/usr/sbin/ip", "link", "set", "lo", "up"], check=True)
    camera = {"address": "127.0.0.1", "trigger": "software", "features": {"Width": 64, "Height": 64}}
    station = Station(program, model, Path(folder), cameras={"top": camera}, modbus={"port": 0})
    try:
        for number in (1, 2):
            assert "answer" in station.alarm("camera")
            with gige_camera():
                until(lambda: "camera" not in station.alarms())
                Mbpoll(station).trigger(number)
                result = station.wait_for_results(number)[-1]
                assert (result["source"], result["part"]) == ("camera", str(number)), result
                assert station.call("GET", "teach/products/1/frame")["width"] == 64
    finally:
        station.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
