"""Modbus TCP, against mbpoll, and the simulated line, whose PLC is made with pymodbus."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import time

from station_rig import QUICK, Mbpoll, free_port, until

READ_STATUS, ONLINE = "04 0000 0001", "04 02 0003"


def frame(request, protocol=0):
    body = bytes.fromhex("01" + request)
    return b"\0\1" + protocol.to_bytes(2) + len(body).to_bytes(2) + body


def connect(station):
    return socket.create_connection(("127.0.0.1", station.modbus_port), 10)


def receive(client, size):
    with client.makefile("rb") as stream:
        return stream.read(size)


def exchange(client, sent, *replies):
    client.sendall(sent)
    expected = b"".join(map(frame, replies))
    assert receive(client, len(expected)) == expected


def test_parts_in_flight_get_their_own_verdicts(serve, images):
    station = serve(watch=QUICK, modbus={"port": 0, "timeout_seconds": 30})
    plc = Mbpoll(station)
    start = plc.read()
    assert (start["bits"], start["route"]) == ({"online", "ready"}, "none")

    shots = {70001: images.good[0], 2: images.defect[0], 3: images.exposure[0]}
    shutil.copyfile(shots[3], station.hot / "tile_3.jpg")
    station.wait_for_results(1)
    for part in shots:
        plc.trigger(part)
    assert plc.read()["in_flight"] == 3 and "busy" in plc.read()["bits"]
    for count, part in enumerate((2, 70001), 2):
        shutil.copyfile(shots[part], station.hot / f"tile_{part:06}.jpg")
        station.wait_for_results(count)

    results = [plc.take_result() for _ in shots]
    assert [(result["part_high"] << 16 | result["part"], result["route"], result["reason"]) for result in results] == [
        (3, "resample", 9), (2, "review", 2), (70001, "accept", 1)]
    assert (plc.read()["bits"], plc.read()["route"]) == ({"online", "ready"}, "none")
    until(lambda: plc.read()["heartbeat"] != start["heartbeat"])


def test_no_image_by_the_deadline_is_a_resample_and_an_alarm(serve):
    station = serve(modbus={"port": 0, "timeout_seconds": 0.1})
    plc = Mbpoll(station)
    plc.trigger(5)
    result = plc.take_result()
    assert (result["part"], result["route"], result["reason"], result["class"]) == (5, "resample", 11, 0)
    assert station.call("GET", f"inspections/{result['result']}")["reason"] == "missing_view"
    until(lambda: plc.read()["alarms"] == 1)
    assert station.alarms() == {"silent_camera"}


def test_the_plc_changes_the_product_and_shadow_mode_tells_it_nothing(serve, model, images, tmp_path):
    other = shutil.copyfile(model, tmp_path / "other.ksm")
    station = serve(modbus={"port": 0}, shadow=True, products={"grey": {"number": 40, "model": str(other)}})
    plc = Mbpoll(station)
    plc.write(4 | 1, part=8, product=41)
    assert "refused" in until(lambda: plc.read()["bits"] & {"changed", "refused"}) and plc.read()["product"] == 1
    assert plc.take_result()["route"] == "no verdict"

    plc.write(4, product=40)
    assert until(lambda: plc.read()["bits"] & {"changed", "refused"}) == {"changed"}
    plc.trigger(9)
    recorded = station.inspect(images.good[0], "9")
    assert (recorded["product"], recorded["route"], recorded["shadow"]) == ("grey", "accept", True)
    result = plc.take_result()
    assert (result["route"], result["good"], result["result_product"]) == ("shadow", 0, 40)


def test_silent_and_broken_clients_stall_nobody(serve):
    station = serve(modbus={"port": 0})
    plc = Mbpoll(station)
    with contextlib.ExitStack() as stack:
        for count in range(20):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", station.modbus_port)))
            client.sendall(b"\0\1\0" * (count % 2))
        assert "online" in plc.read()["bits"]
        assert "Illegal data address" in plc.run("-t", 3, "-r", 25, "127.0.0.1").stderr
        assert "Illegal function" in plc.run("-t", 0, "-r", 0, "127.0.0.1").stderr
        station.stop()


def test_error_replies_do_not_sleep(serve):
    """With libmodbus's own pause of half a second before each, these would outlast `until`."""
    station = serve(modbus={"port": 0})
    with socket.create_connection(("127.0.0.1", station.modbus_port), 10) as client:
        replies = []

        def all_answered():
            client.sendall(bytes.fromhex("0001 0000 0006 01 04 0000 0000"))
            replies.append(client.recv(9))
            return len(replies) == 80

        until(all_answered)
    assert set(replies) == {bytes.fromhex("0001 0000 0003 01 84 03")}


def test_requests_behind_a_refused_one_are_served(serve):
    refused = {"08 0000 1234": "88 01", "2b 0e 01 00": "ab 01", "04 0000 0000": "84 03", "03 0000 00ff": "83 03",
               "06 0003": "86 03", "10 0000 0002 02 0001": "90 03", "10 0000 0002 04 0001": "90 03",
               "04 0000 0001 00": "84 03", "06 0009 0001": "86 02"}
    with connect(serve(modbus={"port": 0})) as client:
        for number, (request, refusal) in enumerate(refused.items()):
            write = f"06 0003 {number:04x}"
            exchange(client, frame(request) + frame(write) + frame("03 0000 0004"),
                     refusal, write, f"03 08 0000 0000 0000 {number:04x}")


def test_a_frame_of_another_protocol_is_neither_answered_nor_obeyed(serve):
    with connect(serve(modbus={"port": 0})) as client:
        exchange(client, frame("06 0000 0001", protocol=7) + frame(READ_STATUS), ONLINE)
        client.sendall(b"GET / ")
        assert client.recv(1) == b""


def test_a_frame_may_come_in_slow_pieces(serve):
    request = frame(READ_STATUS)
    with connect(serve(modbus={"port": 0})) as client:
        for piece in (request[:3], request[3:9]):
            client.sendall(piece)
            time.sleep(1.1)
        exchange(client, request[9:], ONLINE)


def test_dead_connections_evict_neither_the_plc_nor_a_client_that_polls(serve):
    station = serve(modbus={"port": 0})
    with contextlib.ExitStack() as stack, connect(station) as plc, connect(station) as panel:
        exchange(plc, frame("06 0000 0000"), "06 0000 0000")
        exchange(panel, frame(READ_STATUS) * 2, ONLINE, ONLINE)
        for _ in range(40):
            exchange(stack.enter_context(connect(station)), frame(READ_STATUS), ONLINE)
        exchange(panel, frame(READ_STATUS), ONLINE)
        for _ in range(40):
            exchange(stack.enter_context(connect(station)), frame(READ_STATUS) * 2, ONLINE, ONLINE)
        exchange(plc, frame(READ_STATUS), ONLINE)


def test_only_listed_clients_are_served(serve):
    station = serve(modbus={"port": 0, "clients": ["127.0.0.2"]})
    assert Mbpoll(station).run("-t", 3, "-r", 0, "127.0.0.1").returncode != 0
    with socket.create_connection(("127.0.0.1", station.modbus_port), 10, ("127.0.0.2", 0)) as listed:
        listed.sendall(bytes.fromhex("0001 0000 0006 01 04 0000 0001"))
        assert listed.recv(11) == bytes.fromhex("0001 0000 0005 01 04 02 0003")


def test_the_simulated_line_is_taught_sorts_every_part_and_is_improved(program, tiles):
    variables = {"KILNSIGHT": str(program), "HTTP_PORT": str(free_port()), "MODBUS_PORT": str(free_port())}
    output = subprocess.run([tiles.parent / "line/run", "--parts", "30", "--interval", "0"], check=True, timeout=600,
                            env=os.environ | variables, stdout=subprocess.PIPE, text=True).stdout
    lines = re.findall(r"part \d+ +attempt \d +(accept|review) .*\((.*)\)", output)
    assert len(lines) == 30 and {truth for route, truth in lines if route == "accept"} == {"good"}, output
    assert "Retrained. " in output and f"Final yield: {sum(truth == 'good' for _, truth in lines)} of " in output


def test_a_worse_result_replaces_an_unread_accept_or_raises_an_alarm(serve, images):
    station = serve(modbus={"port": 0, "timeout_seconds": 30})
    plc = Mbpoll(station)
    plc.trigger(17)
    station.inspect(images.good[0], "17", camera="top")
    plc.run("-t", 3, "-r", 0, "-c", 5, "127.0.0.1")
    cracked = station.inspect(images.defect[0], "17", camera="bottom")
    result = plc.take_result()
    assert (result["route"], result["result"], result["alarms"]) == ("review", cracked["id"], 0)

    plc.trigger(18)
    station.inspect(images.good[1], "18", camera="top")
    assert plc.read()["route"] == "accept"
    station.inspect(images.defect[1], "18", camera="bottom")
    assert station.alarm("withdrawn_accept") == (
        "The PLC read accept for part 18, but result 4 for '18' is review (defect).")
    result = plc.take_result()
    assert (result["route"], result["alarms"]) == ("review", 1 << 9)
