"""The backbone's weights, from a stand-in for the hub on loopback. They are those of a small, random network."""

import array
import hashlib
import json
import os
import random
import shutil
import struct
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

COMMIT = "c0ffee" + "0" * 34
WIDTH = 64


def random_network(seed):
    sizes = {"embeddings.cls_token": WIDTH, "embeddings.position_embeddings": 5 * WIDTH}
    layers = {"embeddings.patch_embeddings.projection": (WIDTH, 588)}
    for block in (f"encoder.layer.{index}." for index in range(9)):
        layers |= {f"{block}attention.{name}": (WIDTH, WIDTH)
                   for name in ("attention.query", "attention.key", "attention.value", "output.dense")}
        layers |= {block + "mlp.fc1": (4 * WIDTH, WIDTH), block + "mlp.fc2": (WIDTH, 4 * WIDTH),
                   block + "norm1": (WIDTH, 1), block + "norm2": (WIDTH, 1)}
        sizes |= {f"{block}layer_scale{index}.lambda1": WIDTH for index in (1, 2)}
    for name, (outputs, inputs) in layers.items():
        sizes |= {name + ".weight": outputs * inputs, name + ".bias": outputs}
    header, end = {}, 0
    for name, size in sizes.items():
        header[name] = {"dtype": "F32", "shape": [size], "data_offsets": [end, end := end + 4 * size]}
    draw, text = random.Random(seed).gauss, json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + array.array("f", (draw(0, 0.05) for _ in range(end // 4))).tobytes()


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """Redirects to its storage, as the real one does. `requests` has each one's method, path and token."""
    weights, requests = random_network(1), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.command, self.path, self.headers["Authorization"]))
            stored = self.path.startswith("/storage")
            self.send_response(200 if stored else 404 if "nobody" in self.path else 302)
            if not stored:
                self.send_header("Location", "/storage" + self.path)
                self.send_header("X-Repo-Commit", COMMIT)
                self.send_header("X-Linked-Etag", f'"{hashlib.sha256(weights).hexdigest()}"')
            self.end_headers()
            if stored and self.command == "GET":
                self.wfile.write(weights[:-4] if "damaged" in self.path else weights)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        home = tmp_path_factory.mktemp("hub")
        plain = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "HUGGINGFACE"))}
        yield SimpleNamespace(weights=weights, requests=requests, home=home, env=plain | {
            "HF_HOME": str(home), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_TOKEN": "made-up",
            "no_proxy": "*"})
        server.shutdown()


@pytest.fixture(scope="module")
def train(kilnsight, tiles, hub, tmp_path_factory):
    few = tmp_path_factory.mktemp("few")
    (few / "good").mkdir()
    for image in sorted(tiles.glob("train/good/*.jpg"))[:12]:
        shutil.copy(image, few / "good")
    return lambda model, backbone, variables={}, **options: kilnsight(
        "train", few, "-o", model, "--set", f"stages.backbone={backbone}", env=hub.env | variables, **options)


def test_training_downloads_once_and_inspection_never(kilnsight, train, hub, tiles, tmp_path):
    hub.requests.clear()
    train(tmp_path / "a.ksm", "plant/network")
    assert hub.requests[0] == ("HEAD", "/plant/network/resolve/main/model.safetensors", "Bearer made-up")
    cache = hub.home / "hub/models--plant--network"
    assert (cache / "refs/main").read_text() == COMMIT
    assert (cache / f"snapshots/{COMMIT}/model.safetensors").read_bytes() == hub.weights

    hub.requests.clear()
    train(tmp_path / "b.ksm", "plant/network")
    assert (tmp_path / "a.ksm").read_bytes() == (tmp_path / "b.ksm").read_bytes()
    inspect = "inspect", tmp_path / "a.ksm", tiles / "inspect", "--format", "jsonl"
    records = [json.loads(line) for line in kilnsight(*inspect, env=hub.env).stdout.splitlines()]
    assert {record["part"].split("-")[1] for record in records if record["route"] == "accept"} == {"good"}
    assert "crack" in kilnsight("explain", tmp_path / "a.ksm", tiles / "inspect/t111-crack.jpg", env=hub.env).stdout
    shutil.rmtree(cache)
    assert "weights of the backbone 'plant/network' are missing" in kilnsight(*inspect, env=hub.env, status=2).stderr
    assert hub.requests == []


def test_weights_in_a_folder_must_stay_the_same(kilnsight, train, hub, tiles, tmp_path):
    (tmp_path / "weights").mkdir()
    (tmp_path / "weights/model.safetensors").write_bytes(hub.weights)
    train(tmp_path / "a.ksm", "weights", cwd=tmp_path)
    inspect = "inspect", tmp_path / "a.ksm", tiles / "inspect/t101-good.jpg"
    kilnsight(*inspect)
    (tmp_path / "weights/model.safetensors").write_bytes(random_network(2))
    assert hashlib.sha256(hub.weights).hexdigest() in kilnsight(*inspect, status=2).stderr


@pytest.mark.parametrize("name, variables, words", [
    ("nobody/nothing", {}, "404"),
    ("plant/damaged", {}, "damaged on the way"),
    ("plant/other", {"HF_HUB_OFFLINE": "1"}, "HF_HUB_OFFLINE"),
    ("no such folder", {}, "neither a folder nor a name"),
])
def test_weights_that_cannot_be_had_stop_training(train, hub, tmp_path, name, variables, words):
    assert words in train(tmp_path / "a.ksm", name, variables, status=2).stderr
    assert not (tmp_path / "a.ksm").exists() and not list(hub.home.glob(f"hub/*{name.split('/')[-1]}/blobs/*"))


def test_a_model_without_a_backbone_loads_no_onednn(kilnsight, model, tiles):
    loaded = kilnsight("inspect", model, tiles / "inspect/t101-good.jpg", env=os.environ | {"LD_DEBUG": "files"}).stderr
    assert "libtbb" in loaded and "libdnnl" not in loaded
