"""Teaching and versions through the API."""

import csv
import io
import shutil

import pytest

from station_rig import QUICK, until

PRODUCT = "teach/products/1"


def add_images(station, images, label="good"):
    return [station.call("POST", f"{PRODUCT}/images", image.read_bytes(), label=label)["new"] for image in images]


def train(station):
    station.call("POST", f"{PRODUCT}/training", {"by": "Ada"})
    return until(lambda: not (now := station.call("GET", PRODUCT))["training"]["running"] and now, seconds=300)


@pytest.fixture
def good(tiles):
    return sorted(tiles.glob("train/good/*.jpg"))[:12]


def test_with_no_product_nothing_is_judged_and_no_file_is_lost(serve, good):
    station = serve(model=None, watch=QUICK | {"remove": True})
    assert station.curl("/healthz")[0] == 503
    assert station.request("POST", "inspections", good[0].read_bytes(), part="a")[0] == 409
    station.call("POST", "teach/products", {"name": "../tile"})
    assert "no images yet" in train(station)["training"]["error"]
    station.call("PUT", f"{PRODUCT}/collection", {"count": len(good)})
    for image in good:
        shutil.copy(image, station.hot)
    until(lambda: station.call("GET", PRODUCT)["image_counts"] == {"good": len(good)})
    assert add_images(station, good[:1]) == [False]
    assert station.results() == [] and len(list(station.hot.iterdir())) == len(good)

    assert train(station)["training"]["stage"] == "done"
    assert station.status()["product"] == ""
    station.call("POST", f"{PRODUCT}/switches", {"version": 1, "shadow": True, "by": "Ada"})
    results = station.wait_for_results(len(good))
    assert {(result["product"], result["shadow"]) for result in results} == {("../tile", True)}
    station.stop()
    station.start()
    assert [(each["name"], each["number"]) for each in station.status()["products"]] == [("../tile", 101)]
    assert station.status()["product"] == "../tile" and station.status()["shadow"]


def test_a_kill_during_training_or_switching_loses_nothing(serve, good, images):
    station = serve()
    old = station.status()["model"]
    station.call("POST", f"inspections/{station.inspect(images.defect[0], 'a')['id']}/review",
                 {"reviewer": "Ada", "label": "crack"})
    add_images(station, good)
    station.call("POST", f"{PRODUCT}/training", {"by": "Ada"})
    until(lambda: station.call("GET", PRODUCT)["training"]["share"] > 0.2, seconds=300)
    station.kill()
    station.start()
    product = station.call("GET", PRODUCT)
    assert station.status()["model"] == old and len(station.results()) == 2
    assert (len(product["versions"]), product["image_counts"]) == (1, {"good": len(good)})

    models = {each["version"]: each["model"] for each in train(station)["versions"]}
    for delay in (0, 0.002, 0.005, 0.01, 0.02, 0.05):
        before = station.call("GET", PRODUCT)["switches"]
        station.kill_during("POST", f"{PRODUCT}/switches", {"version": 3 - before[-1]["version"], "by": "Ada"}, delay)
        station.start()
        after = station.call("GET", PRODUCT)["switches"]
        assert before in (after, after[:-1]) and station.status()["model"] == models[after[-1]["version"]]


def test_a_changed_model_file_is_a_version_that_can_be_left_again(serve, model, printed, tmp_path):
    file = shutil.copyfile(model, tmp_path / "tile.ksm")
    station = serve(model=file)
    old = station.status()["model"]
    shutil.copyfile(printed / "model.ksm", file)
    assert station.call("PUT", "setup", {"product": "tile"})["model"] != old
    station.call("POST", f"{PRODUCT}/switches", {"version": 1, "max_escape_rate": 0.005, "by": "Ada"})
    station.stop()
    station.start()
    assert station.status()["model"] == old
    assert station.call("GET", f"{PRODUCT}/versions/1")["max_escape_rate"] == 0.005


def test_the_sliders_figures_are_those_of_the_training_summary(serve, training):
    version = serve().call("GET", f"{PRODUCT}/versions/1")
    (usual,) = [each for each in version["thresholds"] if each["max_escape_rate"] == 0.02]
    for figure, kind in (("good_accepted", "good"), ("escapes", "defective")):
        assert f"{usual[figure]['events']} of {usual[figure]['images']} {kind} " in training[1]


def test_only_the_engineer_changes_models_and_thresholds(serve, images):
    operator, engineer = "the-operators-token", "the-engineers-token"
    station = serve(http={"token": operator, "engineer_token": engineer})
    changes = [("POST", f"{PRODUCT}/switches", {"version": 1, "max_escape_rate": 0.1, "by": "Ada"}),
               ("POST", "teach/products", {"name": "new"}), ("PUT", f"{PRODUCT}/recipe", {"region": None}),
               ("DELETE", f"{PRODUCT}/training", None), ("PUT", "setup", {"shadow": True})]
    assert {station.request(*change)[0] for change in changes} == {403}
    station.call("PUT", "setup", {"lot": "L1", "shadow": False})
    station.call("POST", f"inspections/{station.inspect(images.defect[0], 'a')['id']}/review",
                 {"reviewer": "Ada", "label": "crack"})
    station.token = engineer
    assert {station.request(*change)[0] for change in changes} == {200}


@pytest.mark.parametrize("method, path, body, status, words", [
    ("POST", "teach/products", {"name": " "}, 400, "name must be"),
    ("POST", "teach/products", {"name": "tiles"}, 409, "already"),
    ("POST", f"{PRODUCT}/images", b"not an image", 422, "image"),
    ("PUT", f"{PRODUCT}/collection", {"count": 1, "label": "shades/../.."}, 400, "plain folder name"),
    ("PUT", f"{PRODUCT}/recipe", {"recipe": "capture: {calibration: camera.yaml}"}, 400, "names a file"),
    ("PUT", f"{PRODUCT}/recipe", {"recipe": "stages: {backbone: a folder}"}, 400, "stages.backbone"),
    ("PUT", f"{PRODUCT}/recipe", {"recipe": "routing: {max_atempts: 2}"}, 422, "max_attempts"),
    ("PUT", f"{PRODUCT}/recipe", {"pixel_size_mm": -1}, 422, "pixel_size_mm"),
    ("POST", f"{PRODUCT}/switches", {"version": 9, "by": "Ada"}, 404, "no version 9"),
    ("POST", f"{PRODUCT}/switches", {"version": 1, "max_escape_rate": 2, "by": "Ada"}, 409, "max_escape_rate"),
    ("POST", f"{PRODUCT}/switches", {"version": 1}, 400, "by must be"),
])
def test_a_bad_request_is_refused_by_its_cause(serve, method, path, body, status, words):
    station = serve()
    before = station.call("GET", PRODUCT)
    refusal = station.request(method, path, body)
    assert refusal[0] == status and words in refusal[1]["error"], refusal
    assert station.call("GET", PRODUCT) == before


def test_the_station_and_a_batch_report_count_the_same_defects(serve, kilnsight, printed, tmp_path, browser):
    station = serve(model=printed / "model.ksm")
    results = [station.inspect(image, f"={image.stem}") for image in sorted(printed.glob("inspect/*.jpg"))]
    report = station.call("GET", "reports")
    kilnsight("inspect", printed / "model.ksm", printed / "inspect", "--report", tmp_path / "report")
    browser.get((tmp_path / "report/index.html").as_uri())
    texts = "return [...document.querySelectorAll(arguments[0])].map((element) => element.innerText)"
    causes = [row.split()[:2] for row in browser.execute_script(texts, ".columns tr")[1:]]
    assert causes == [[each["name"], str(each["parts"])] for each in report["defects"]] and len(causes) > 2
    assert [int(text or 0) for text in browser.execute_script(texts, ".map span")] == sum(report["map"], [])
    assert [each["name"] for each in report["grades"]] == station.status()["grades"]

    regions = list(csv.DictReader(io.StringIO(station.curl("/api/v1/reports/regions")[1].decode())))
    assert [(row["part"], float(row["length"])) for row in regions] == [
        ("'" + result["part"], region["length"]) for result in results for region in result["regions"]]
