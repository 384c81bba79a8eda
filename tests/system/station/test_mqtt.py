"""MQTT, against Debian's mosquitto and mosquitto_sub."""

import socket
import subprocess

from station_rig import until


def on(broker, **settings):
    return {"host": "127.0.0.1", "port": broker.port, **settings}


def test_stations_share_a_broker_and_leave_a_last_will(serve, start_broker, images):
    broker = start_broker()
    results, shadows = broker.subscribe("kilnsight/+/results"), broker.subscribe("kilnsight/+/shadow")
    first, second = serve(name="one", mqtt=on(broker)), serve(name="two", mqtt=on(broker), shadow=True)
    in_shadow = second.inspect(images.good[0], "b")
    inspected = first.inspect(images.defect[0], "a")
    reviewed = first.call("POST", "inspections/1/review", {"reviewer": "Ada", "label": "good"})
    assert results(2) == [inspected, reviewed]
    assert shadows(1) == [in_shadow]

    for part in "cd":
        first.inspect(images.defect[0], part)
    until(lambda: [alarm["name"] for alarm in broker.status("one")["alarms"]] == ["repeated_frames"])
    first.kill()
    until(lambda: broker.status("one") == {"station": "one", "state": "offline"})
    assert broker.status("two")["state"] == "online"
    second.stop()
    until(lambda: broker.status("two")["state"] == "offline")


def test_results_wait_for_the_broker_even_through_a_crash(serve, start_broker, images):
    broker = start_broker()
    results = broker.subscribe("kilnsight/one/results")
    station = serve(name="one", mqtt=on(broker))
    assert broker.status("one")["state"] == "online"
    broker.stop()
    until(lambda: station.alarms() == {"broker"})
    made = [station.inspect(images.good[part % 2], str(part)) for part in range(25)]
    station.kill()
    station.start()
    broker.start()
    assert results(25) == made
    until(lambda: not station.alarms())


def test_a_broker_that_never_answers_holds_up_neither_parts_nor_the_stop(serve, images):
    # With its one place taken, the listener leaves further connections hanging, as a host that is down does.
    with socket.create_server(("127.0.0.1", 0), backlog=0) as deaf, socket.create_connection(deaf.getsockname()):
        station = serve(name="one", mqtt={"host": "127.0.0.1", "port": deaf.getsockname()[1]})
        assert station.inspect(images.good[0], "a")["route"] == "accept"
        assert station.alarms() == {"broker"}
        station.stop()


def test_tls_and_credentials(serve, start_broker, images, tmp_path):
    for name in ("broker", "stranger"):
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", f"{name}.key",
                        "-out", f"{name}.pem"], cwd=tmp_path, check=True, capture_output=True)
    subprocess.run(["mosquitto_passwd", "-c", "-b", tmp_path / "users", "line", "made-up"], check=True)
    trusted = str(tmp_path / "broker.pem")
    broker = start_broker(f"certfile {trusted}", f"keyfile {tmp_path}/broker.key", f"password_file {tmp_path}/users")
    results = broker.subscribe("kilnsight/+/results", "--cafile", trusted, "-u", "line", "-P", "made-up")
    right = on(broker, tls=True, ca_file=trusted, username="line", password="made-up")

    mistakes = {"not authorised": {"password": "other"}, "TLS": {"ca_file": str(tmp_path / "stranger.pem")}}
    for cause, wrong in mistakes.items():
        refused = serve(name="wrong", mqtt=right | wrong)
        refused.inspect(images.good[0], "unheard")
        # The alarm first says only that results are waiting.
        assert until(lambda: any(cause in alarm["message"] for alarm in refused.status()["alarms"]))
    made = serve(name="right", mqtt=right).inspect(images.good[0], "a")
    assert results(1) == [made]
