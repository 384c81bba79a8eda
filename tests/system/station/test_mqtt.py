"""MQTT, against Debian's mosquitto and mosquitto_sub."""

import contextlib
import json
import select
import signal
import socket
import subprocess
import threading

from station_rig import free_port, until


def on(broker, **settings):
    return {"host": "127.0.0.1", "port": broker.port, **settings}


class Relay(contextlib.ExitStack):
    """A link to the broker that can break so that only the station notices."""

    def __init__(self, broker):
        super().__init__()
        self.listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.port, self.broker, self.links, self.running = self.listener.getsockname()[1], broker, [], True
        thread = threading.Thread(target=self.run)
        self.callback(thread.join)
        self.callback(setattr, self, "running", False)
        thread.start()

    def run(self):
        peers = {}
        while self.running:
            for ready in select.select([self.listener, *peers], [], [], 0.05)[0]:
                if ready is self.listener:
                    near, far = ready.accept()[0], socket.create_connection(("127.0.0.1", self.broker.port))
                    peers |= {near: far, far: near}
                    self.links.append((near, far))
                elif ready in peers:
                    with contextlib.suppress(OSError):
                        if data := ready.recv(65536):
                            peers[ready].sendall(data)
                            continue
                    del peers[peers.pop(ready)]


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

    mistakes = {"Not authorized": {"password": "other"}, "not authorised": {"password": "other", "version": "3.1.1"},
                "certificate verify failed": {"ca_file": str(tmp_path / "stranger.pem")},
                "host name verification failed": {"host": "localhost"},
                "Unable to load CA certificates": {"ca_file": str(tmp_path / "users")}}
    for cause, wrong in mistakes.items():
        refused = serve(name="wrong", mqtt=right | wrong)
        refused.inspect(images.good[0], "unheard")
        # The alarm first says only that results are waiting.
        assert until(lambda: any(cause in alarm["message"] for alarm in refused.status()["alarms"]))
    made = serve(name="right", mqtt=right).inspect(images.good[0], "a")
    assert results(1) == [made]


def test_an_old_sessions_will_does_not_outlast_a_reconnect(serve, start_broker, images):
    broker = start_broker()
    results = broker.subscribe("kilnsight/one/results")
    with Relay(broker) as relay:
        station = serve(name="one", mqtt=on(relay))
        assert broker.status("one")["state"] == "online"
        near, far = relay.links[0]
        near.shutdown(socket.SHUT_RDWR)
        until(lambda: len(relay.links) == 2 and not station.alarms())
        far.close()
        made = station.inspect(images.good[0], "a")
        assert results(1) == [made]
        assert broker.status("one")["state"] == "online"


def test_a_denied_result_raises_an_alarm_and_is_sent_once_it_is_allowed(serve, start_broker, images, tmp_path):
    rights = tmp_path / "rights"
    rights.write_text("topic read #\ntopic write kilnsight/one/status\ntopic write kilnsight/one/shadow\n")
    broker = start_broker("allow_anonymous true", f"acl_file {rights}", "max_queued_messages 1000")
    results = broker.subscribe("kilnsight/one/results")
    station = serve(name="one", mqtt=on(broker))
    made = [station.inspect(images.good[part], str(part)) for part in range(3)]
    station.call("PUT", "setup", {"shadow": True})
    station.inspect(images.good[3], "allowed")
    until(lambda: "refuses 'kilnsight/one/results': Not authorized" in station.alarm("broker"))
    until(lambda: [alarm["name"] for alarm in broker.status("one")["alarms"]] == ["broker"])
    rights.write_text("topic readwrite #\n")
    broker.process.send_signal(signal.SIGHUP)
    assert results(3) == made
    until(lambda: not station.alarms())


def test_a_start_without_mqtt_says_so_and_gives_up_no_result(serve, start_broker, images):
    broker = start_broker()
    results = broker.subscribe("kilnsight/one/results")
    station = serve(name="one", mqtt={"host": "127.0.0.1", "port": free_port()})
    settings = station.data.with_name("station.yaml")

    def restart(**changes):
        station.stop()
        settings.write_text(json.dumps({"name": "one", "storage": {"warn_free_gb": 0}, **changes}))
        station.start()

    made = [station.inspect(images.good[0], "waits")]
    restart()
    assert "mqtt.host is no longer set" in station.alarm("broker")
    made.append(station.inspect(images.good[1], "meanwhile"))
    restart()
    restart(mqtt=on(broker, version="3.1.1"))
    assert results(2) == made
    until(lambda: not station.alarms())


def test_a_broker_that_lacks_mqtt_5_is_named_as_such(serve):
    with socket.create_server(("127.0.0.1", 0)) as old:
        station = serve(name="one", mqtt={"host": "127.0.0.1", "port": old.getsockname()[1]})
        with old.accept()[0] as session:
            session.recv(1000)
            session.sendall(bytes.fromhex("20 02 00 01"))  # Unacceptable protocol version, as MQTT 3.1.1 says it.
            until(lambda: "set mqtt.version to 3.1.1" in station.alarm("broker"))
