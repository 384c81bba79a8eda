"""The HTTP API, as curl and other clients meet it."""

import contextlib
import csv
import gzip
import http.client
import io
import json
import socket
import subprocess
import threading

import jsonschema
import pytest
from prometheus_client.parser import text_string_to_metric_families

from station_rig import until

POST = "/api/v1/inspections?part=a"
TOKEN = "a-token-made-for-this-test"


def test_a_retry_gets_the_same_result_even_after_a_crash(serve, images):
    station = serve()
    upload = ("-H", "Idempotency-Key: k1", "--data-binary", f"@{images.good[0]}")
    first = station.curl(POST, *upload)
    assert json.loads(first[1])["route"] == "accept"
    station.kill()
    station.start()
    assert station.curl(POST, *upload) == first
    assert station.curl(POST + "2", *upload)[0] == 409
    assert len(station.results()) == 1


def test_views_wait_for_each_other_across_a_crash(serve, images):
    station = serve(parts={"views": 2})
    waiting = station.request("POST", "inspections", images.defect[0].read_bytes(), part="a", view="top")
    assert waiting == (202, {"part": "a", "views": 1, "views_needed": 2})
    station.kill()
    station.start()
    result = station.inspect(images.good[0], "a", view="side")
    assert (result["reason"], result["score"]) == ("defect", images.record[images.defect[0]]["score"])


def test_history_has_filters_pages_and_csv(serve, images):
    station = serve()
    station.call("PUT", "setup", {"lot": "L 7&8"})
    for part, image in {"=cmd()": images.defect[0], "b": images.good[0], 'é,"c"\n': images.good[1]}.items():
        station.inspect(image, part)
    first = station.call("GET", "inspections", limit=2)
    second = station.call("GET", "inspections", limit=2, cursor=first["next"])
    assert [[item["id"] for item in page["items"]] for page in (first, second)] == [[3, 2], [1]]
    assert second["next"] is None
    assert [item["id"] for item in station.results(route="accept", lot="L 7&8")] == [2, 3]
    assert station.request("GET", "inspections", rout="accept") == (400, {"error": "there is no filter 'rout'"})

    rows = list(csv.DictReader(io.StringIO(station.curl("/api/v1/inspections?format=csv")[1].decode())))
    assert [row["part"] for row in rows] == ['é,"c"\n', "b", "'=cmd()"]
    assert float(rows[2]["score"]) == images.record[images.defect[0]]["score"]


def test_bad_requests_are_refused_with_a_cause(serve, images):
    station = serve()
    image = images.good[0]
    assert station.curl("/api/v1/inspections", "--data-binary", f"@{image}")[0] == 400
    assert station.curl(POST, "-F", f"image=@{image}")[0] == 415
    assert station.curl(POST, "-X", "DELETE")[0] == 405
    assert station.curl("/api/v1/inspections/9")[0] == 404
    for body in ("{", "[]", '{"shadow": "yes"}', '{"produkt": "a"}', "[" * 5000):
        assert station.request("PUT", "setup", body)[0] == 400
    chunks = "Transfer-Encoding: chunked\r\n\r\n"
    for cut_off in ("Content-Length: 99999\r\n\r\nhalf", chunks + "9\r\nhalf", chunks + "4\r\nhalf\r\n"):
        with socket.create_connection(("127.0.0.1", station.port)) as client:
            client.sendall(f"POST {POST} HTTP/1.1\r\nHost: localhost\r\n{cut_off}".encode())
            client.shutdown(socket.SHUT_WR)
            assert client.recv(12) == b"HTTP/1.1 400", cut_off
    assert station.results() == []
    cut_short = station.call("POST", "inspections", image.read_bytes()[:4000], part="a")
    assert (cut_short["route"], cut_short["reason"]) == ("resample", "unreadable")


@pytest.mark.parametrize("framing", ["Content-Length: 9000000000\r\n\r\n",
                                     "Transfer-Encoding: chunked\r\n\r\nfffffff\r\n"])
def test_an_oversized_body_is_refused_before_it_ends(serve, framing):
    station = serve(queue={"max_image_mb": 0.05})
    with socket.create_connection(("127.0.0.1", station.port), timeout=10) as client:
        client.sendall(f"POST {POST} HTTP/1.1\r\nHost: localhost\r\n{framing}".encode() + bytes(70_000))
        assert client.makefile("rb").read().startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("status, headers", [(413, {}), (413, {"Transfer-Encoding": "chunked"}),
                                             (403, {"Origin": "http://other.example"})])
def test_a_client_that_sends_everything_first_still_hears_the_refusal(serve, status, headers):
    station = serve(queue={"max_image_mb": 0.05})
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", station.port, timeout=30)) as connection:
        connection.request("POST", POST, bytes(30_000_000), headers, encode_chunked="Transfer-Encoding" in headers)
        assert connection.getresponse().status == status


@contextlib.contextmanager
def dripping(station, beginnings):
    """A client for each beginning of a request, which then sends ten bytes a second."""
    finished = threading.Event()
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(socket.create_connection(("127.0.0.1", station.port), 30)) for _ in beginnings]
        for client, beginning in zip(clients, beginnings):
            client.sendall(f"POST {POST} HTTP/1.1\r\nHost: localhost\r\n{beginning}".encode())

        def drip():
            while not finished.wait(0.1):
                for client in clients:
                    with contextlib.suppress(OSError):
                        client.send(b"1")

        thread = threading.Thread(target=drip)
        thread.start()
        stack.callback(thread.join)
        stack.callback(finished.set)
        yield clients


@pytest.mark.parametrize("beginning", ["Content-Length: 999999\r\n\r\n", "Content-Length: 9000000000\r\n\r\n",
                                       "X-Slow: "], ids=["body", "refused body", "headers"])
def test_dripping_clients_block_nobody(serve, images, beginning):
    station = serve()
    with dripping(station, [beginning] * 100):
        assert station.curl("/healthz", "-m", 15)[0] == 200
        assert station.inspect(images.good[0], "a")["route"] == "accept"


def test_a_body_has_a_deadline_however_steadily_it_comes(serve):
    station = serve(http={"request_seconds": 0.5})
    with dripping(station, ["Content-Length: 999999\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\nffff\r\n"]) as clients:
        assert [client.recv(12) for client in clients] == [b"HTTP/1.1 408"] * 2
    assert station.results() == []


def test_csv_is_not_chunked_for_http_1_0(serve, images):
    station = serve()
    station.inspect(images.good[0], "a")
    path = "/api/v1/inspections?format=csv"
    assert station.curl(path, "--http1.0", "--raw", "-H", "Connection: keep-alive") == station.curl(path)


def test_chunked_bodies_are_read_and_compressed_ones_are_not(serve, images):
    station = serve()
    image = images.good[0]
    _, body = station.curl(POST, "-H", "Transfer-Encoding: chunked", "-H", "Expect: 100-continue",
                           "--expect100-timeout", 100, "--data-binary", f"@{image}")
    assert json.loads(body)["score"] == images.record[image]["score"]
    zipped = gzip.compress(image.read_bytes())
    assert station.request("POST", "inspections", zipped, {"Content-Encoding": "gzip"}, part="b")[0] == 415


def test_one_connection_serves_many_requests(serve, images):
    station = serve()
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", station.port, timeout=10)) as connection:
        ports = set()
        for image in images.good[:3]:
            connection.request("POST", POST, image.read_bytes())
            assert json.load(connection.getresponse())["route"] == "accept"
            ports.add(connection.sock.getsockname())
        assert len(ports) == 1


def test_two_stations_share_neither_port_nor_data(serve, kilnsight, model, tmp_path):
    station = serve(modbus={"port": 0})
    other = ("serve", model, "--data", tmp_path / "other")
    assert "cannot serve HTTP" in kilnsight(*other, "--port", station.port, status=1).stderr
    assert "cannot serve Modbus" in kilnsight(*other, "--set", f"modbus.port={station.modbus_port}", status=1).stderr
    assert "another station" in kilnsight("serve", model, "--data", station.data, status=2).stderr
    assert "is in the hot folder" in kilnsight(*other, "--watch", tmp_path, status=2).stderr


def test_it_listens_on_loopback_alone(serve):
    station = serve(modbus={"port": 0})
    with open("/proc/net/tcp") as table:
        listening = {fields[1] for fields in map(str.split, table) if fields[3] == "0A"}
    assert {f"0100007F:{port:04X}" for port in (station.port, station.modbus_port)} <= listening


def test_other_sites_cannot_drive_it(serve):
    station = serve()
    for header in ("Origin: http://other.example", "Origin: null", "Sec-Fetch-Site: cross-site", "Host: other.example"):
        assert station.curl("/api/v1/setup", "-X", "PUT", "-d", '{"shadow": true}', "-H", header)[0] == 403
    preflight = ("-iX", "OPTIONS", "-H", "Origin: http://other.example", "-H", "Access-Control-Request-Method: PUT")
    assert b"access-control" not in station.curl("/api/v1/setup", *preflight)[1].lower()
    assert b"frame-ancestors 'none'" in station.curl("/", "-i")[1]
    assert station.status()["shadow"] is False


def test_a_token_guards_all_data(serve):
    station = serve(http={"token": TOKEN})
    for path in ("/api/v1/inspections", "/metrics"):
        for wrong in ("", "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}{TOKEN}", TOKEN):
            assert station.curl(path, "-H", f"Authorization: {wrong}")[0] == 401
        assert station.curl(path, "--oauth2-bearer", TOKEN)[0] == 200
    assert station.curl("/healthz") == (200, b'{"state":"online"}')
    assert TOKEN not in station.log.read_text()


def test_a_changeover_is_echoed_recorded_and_outlives_a_restart(serve, model, images, tmp_path):
    copy = tmp_path / "copy.ksm"
    copy.write_bytes(model.read_bytes())
    (tmp_path / "scrap.yaml").write_text("routing: {confident_defect: reject}")
    station = serve(products={"strict": {"number": 7, "model": str(copy), "recipe": str(tmp_path / "scrap.yaml")}})
    assert station.request("PUT", "setup", {"product": "none such"})[0] == 404
    assert station.call("PUT", "setup", {"product": "strict", "lot": "L1"})["product"] == "strict"
    station.kill()
    station.start()
    copy.write_text("not a model")
    assert station.request("PUT", "setup", {"product": "strict", "lot": "L2"})[0] == 409
    result = station.inspect(images.defect[0], "a")
    assert (result["product"], result["lot"], result["route"]) == ("strict", "L1", "reject")


def test_prometheus_reads_the_metrics(serve, images):
    station = serve(alarms={"not_accepted": 2, "silent_seconds": 0.1})
    for part in "abc":
        station.inspect(images.good[0], part)
    until(lambda: station.alarms() == {"repeated_frames", "not_accepted", "silent_camera"})
    samples = {(sample.name, *sample.labels.values()): sample.value
               for family in text_string_to_metric_families(station.curl("/metrics")[1].decode())
               for sample in family.samples}
    assert samples["kilnsight_results_total", "resample", "repeated_frame"] == 2
    assert samples["kilnsight_image_seconds_bucket", "+Inf"] == 3
    assert (samples["kilnsight_alarm", "repeated_frames"], samples["kilnsight_alarm", "disk"]) == (1, 0)


def test_every_operation_answers_as_the_openapi_file_says(serve, images):
    station = serve()
    api = json.loads(station.curl("/openapi.json")[1])
    station.call("POST", "teach/products/1/images", images.good[0].read_bytes())
    image = station.call("GET", "teach/products/1")["images"][0]["id"]
    bodies = {"inspect": f"@{images.defect[0]}", "review": '{"reviewer": "Ada", "label": "crack"}',
              "undoReview": '{"reviewer": "Ada"}', "export": "{}", "changeSetup": "{}",
              "acknowledgeAlarms": '{"name": "lost_image"}', "addProduct": '{"name": "new"}', "changeRecipe": "{}",
              "collect": '{"count": 0}', "addImage": f"@{images.good[1]}", "train": '{"by": "Ada"}',
              "switchVersion": '{"version": 1, "by": "Ada"}'}
    operations = [(path, method, operation) for path, item in api["paths"].items()
                  for method, operation in item.items()]
    for path, method, operation in sorted(operations, key=lambda entry: entry[2]["operationId"] == "undoReview"):
        name = operation["operationId"]
        body = ("--data-binary", bodies[name]) if name in bodies else ()
        address = POST if name == "inspect" else path.format(id=1, shot=0, product=1, version=1, image=image)
        status, reply = station.curl(address, "-X", method.upper(), *body)
        assert status == 200, (name, reply)
        content = operation["responses"]["200"]["content"]
        if "application/json" in content:
            schema = content["application/json"]["schema"] | {"components": api["components"]}
            jsonschema.validate(json.loads(reply), schema)
        if "image/png" in content:
            assert subprocess.run(["identify", "-format", "%m", "-"], input=reply, capture_output=True).stdout == b"PNG"
