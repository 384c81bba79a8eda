"""A running station, and the clients that talk to it. Everything is on loopback."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
from urllib.parse import urlencode

PATIENCE = 30
QUICK = {"settle_seconds": 0.05, "poll_seconds": 0.05}


def until(condition, seconds=PATIENCE):
    """Waits for `condition` to give something true, and returns that."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Station:
    """`kilnsight serve` in `folder`, with these settings. With watch=..., its hot folder is `hot`."""

    def __init__(self, program, model, folder, **settings):
        self.data, self.hot, self.log = folder / "data", folder / "hot", folder / "log"
        self.hot.mkdir(parents=True, exist_ok=True)
        self.token = settings.get("http", {}).get("token")
        (folder / "station.yaml").write_text(json.dumps(settings))
        self.command = [program, "serve", "--data", self.data, "-c", folder / "station.yaml", "--port", "0"]
        if model:
            self.command.append(model)
        if "watch" in settings:
            self.command += ["--watch", self.hot]
        self.start()

    def start(self, **environment):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command, stderr=log, env=os.environ | environment)

        def listening():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"http://127.0.0.1:(\d+)/", self.log.read_text())

        self.port = int(until(listening)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        modbus = re.search(r"Modbus on 127.0.0.1:(\d+)", self.log.read_text())
        self.modbus_port = int(modbus[1]) if modbus else 0

    def kill(self):
        self.process.kill()
        self.process.wait()

    def kill_during(self, method, path, body, delay):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, f"/api/v1/{path}", json.dumps(body))
            time.sleep(delay)
            self.kill()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0

    @contextlib.contextmanager
    def paused(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)
        yield
        self.process.send_signal(signal.SIGCONT)

    def request(self, method, path, body=None, headers=None, **parameters):
        """The status and the JSON of a call to the API."""
        token = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            content = json.dumps(body) if isinstance(body, dict) else body
            connection.request(method, f"/api/v1/{path}?{urlencode(parameters)}", content, token | (headers or {}))
            response = connection.getresponse()
            return response.status, json.load(response)

    def call(self, method, path, body=None, **options):
        status, reply = self.request(method, path, body, **options)
        assert status in (200, 202), reply
        return reply

    def inspect(self, image, part, **options):
        return self.call("POST", "inspections", image.read_bytes(), part=part, **options)

    def status(self):
        return self.call("GET", "status")

    def alarms(self):
        return {alarm["name"] for alarm in self.status()["alarms"]}

    def alarm(self, name):
        """Waits for the alarm, and gives its message."""
        return until(lambda: [alarm for alarm in self.status()["alarms"] if alarm["name"] == name])[0]["message"]

    def results(self, **filters):
        """All of them, oldest first."""
        results, cursor = [], 0
        while cursor is not None:
            page = self.call("GET", "inspections", order="oldest", cursor=cursor, limit=1000, **filters)
            results += page["items"]
            cursor = page["next"]
        return results

    def wait_for_results(self, count):
        until(lambda: self.status()["last_result"] >= count)
        return self.results()

    def curl(self, path, *arguments):
        """The status and the body, by curl."""
        command = ["curl", "-sS", "--noproxy", "*", "-m", PATIENCE, "-w", "%{http_code}", *arguments, self.url + path]
        output = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout
        return int(output[-3:]), output[:-3]


class Broker:
    """Debian's mosquitto, which keeps its subscribers' messages through a restart."""

    def __init__(self, folder, *configuration):
        self.port = free_port()
        self.configuration = folder / "mosquitto.conf"
        self.configuration.write_text("\n".join([
            "user root", "persistence true", f"persistence_location {folder}/", "max_queued_messages 0",
            f"listener {self.port} 127.0.0.1", *(configuration or ["allow_anonymous true"]), ""]))
        self.start()

    def start(self):
        self.process = subprocess.Popen(["/usr/sbin/mosquitto", "-c", self.configuration], stderr=subprocess.DEVNULL)

        def listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        until(listening)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def subscriber(self, *arguments):
        command = ["mosquitto_sub", "-h", "127.0.0.1", "-p", self.port, "-q", 1, "-W", PATIENCE, *arguments]
        return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True).stdout

    def subscribe(self, topic, *login):
        """Has the broker keep the topic's messages, and gives a function, to be called once, that takes them."""
        session = ["-c", "-i", f"reader {topic}", "-t", topic, *login]
        self.subscriber(*session, "-E")
        return lambda count: [json.loads(line) for line in self.subscriber(*session, "-C", count).splitlines()]

    def status(self, station):
        return json.loads(self.subscriber("-t", f"kilnsight/{station}/status", "-C", 1))


class Mbpoll:
    """A PLC made of mbpoll, with the register map typed from docs/connecting.md."""

    REGISTERS = ("status heartbeat alarms product in_flight part_high part route_code reason class good "
                 "membership attempt result_product result_high result grade shade calibre face length_high length "
                 "width_high width delta_e").split()
    BITS = "online ready trigger_seen busy valid overrun fault shadow alarm changed refused".split()
    ROUTES = ["none", "accept", "review", "resample", "reject", "shadow", "no verdict"]

    def __init__(self, station):
        self.command = ["mbpoll", "-1", "-0", "-q", "-o", "10", "-p", str(station.modbus_port)]

    def run(self, *arguments):
        return subprocess.run([*self.command, *map(str, arguments)], capture_output=True, text=True)

    def read(self):
        values = re.findall(r"\]:\s+(\d+)", self.run("-t", 3, "-r", 0, "-c", 25, "127.0.0.1").stdout)
        inputs = dict(zip(self.REGISTERS, map(int, values), strict=True))
        bits = {name for bit, name in enumerate(self.BITS) if inputs["status"] >> bit & 1}
        return inputs | {"bits": bits, "route": self.ROUTES[inputs["route_code"]]}

    def write(self, control, part=0, product=0):
        self.run("-t", 4, "-r", 0, "127.0.0.1", control, part >> 16, part & 0xFFFF, product).check_returncode()

    def trigger(self, part):
        self.write(1, part)
        self.write(0)

    def take_result(self):
        inputs = until(lambda: "valid" in (now := self.read())["bits"] and now)
        self.write(2)
        self.write(0)
        return inputs
